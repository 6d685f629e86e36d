/* A run's summary for programs. */
#include <math.h>

#include "base/clock.h"
#include "jobs/totals.h"
#include "views/device_json.h"
#include "views/report.h"

static const struct {
    const char *key;
    double (*figure)(const struct device_account *account, enum metric metric);
    enum metric metric;
} device_figures[] = {
    {"mean_utilization_pct", device_mean, METRIC_UTILIZATION},
    {"peak_power_w", device_peak, METRIC_POWER},
    {"peak_memory_bytes", device_peak, METRIC_MEMORY_USED},
    {"peak_temperature_c", device_peak, METRIC_TEMPERATURE},
    {"mean_clock_graphics_mhz", device_mean, METRIC_CLOCK_GRAPHICS},
    {"mean_clock_cpu_mhz", device_mean, METRIC_CLOCK_CPU},
    {"disk_read_bytes", device_growth, METRIC_DISK_READ},
    {"disk_written_bytes", device_growth, METRIC_DISK_WRITTEN},
    {"network_received_bytes", device_growth, METRIC_NETWORK_RECEIVED},
    {"network_sent_bytes", device_growth, METRIC_NETWORK_SENT},
    {"mean_sm_active_pct", device_mean, METRIC_SM_ACTIVE},
    {"mean_tensor_active_pct", device_mean, METRIC_TENSOR_ACTIVE},
    {"throttled_power_s", device_growth, METRIC_THROTTLED_POWER},
    {"ecc_uncorrected_errors", device_growth, METRIC_ECC_UNCORRECTED},
    {"xid_errors", device_peak, METRIC_XID_ERRORS},
};

static void put_energy(const struct device_account *account, struct json *json)
{
    const struct energy_figure *energy = &account->energy;

    json_number(json, "energy_j", energy->joules);
    json_string(json, "method", has_energy(account) ? energy_method_name(energy->method) : NULL);
    json_bool(json, "counted", account->is_counted);
    json_string(json, "state", gpuwatt_state_name(energy->state));
    if (account->inside)
        json_string(json, "inside", account->inside->id);
    if (!has_energy(account))
        return;
    json_number(json, "energy_error_j", energy->error_j);
    json_number(json, "mean_power_w", energy->mean_w);
    json_number(json, "measured_s", to_seconds(energy->covered_ns));
    json_number(json, "counter_j", energy->counter_j);
    json_number(json, "integral_j", energy->integral_j);
    json_integer(json, "gaps", energy->breaks);
}

static void put_device(const struct device_account *account, struct json *json)
{
    device_begin_json(account->device, json);
    put_energy(account, json);
    if (has_estimated_load(account))
        json_bool(json, "utilization_is_estimate", true);
    for (size_t i = 0; i < ARRAY_LENGTH(device_figures); i++) {
        double value = device_figures[i].figure(account, device_figures[i].metric);

        if (!isnan(value))
            json_number(json, device_figures[i].key, value);
    }
    json_end_object(json);
}

static void put_job(const struct ending *ending, struct json *json)
{
    json_begin_object(json, "job");
    json_number(json, "cpu_user_s", to_seconds(ending->user_ns));
    json_number(json, "cpu_system_s", to_seconds(ending->system_ns));
    json_integer(json, "peak_resident_bytes", ending->peak_resident_bytes);
    json_integer(json, "disk_read_bytes", ending->disk_read_bytes);
    json_integer(json, "disk_written_bytes", ending->disk_written_bytes);
    json_end_object(json);
}

static void put_host(const struct host_account *host, struct json *json)
{
    json_begin_object(json, NULL);
    json_string(json, "hostname", host->description.hostname);
    json_number(json, "duration_s", to_seconds(host->duration_ns));
    json_number(json, "energy_j", host->joules);
    json_number(json, "energy_error_j", host->error_j);
    json_number(json, "missed_samples",
                host->has_ending ? (double)host->ending.missed_samples : NAN);
    if (host->has_ending)
        put_job(&host->ending, json);
    else
        json_null(json, "job");
    json_begin_array(json, "devices");
    for (size_t i = 0; i < host->description.inventory.count; i++)
        put_device(&host->devices[i], json);
    json_end_array(json);
    json_end_object(json);
}

static void put_run(const struct summary *summary, struct json *json)
{
    const struct ending *ending = summary->ending;

    json_string(json, "name", summary->run->name);
    json_string(json, "run_id", summary->run->run_id);
    json_strings(json, "command", &summary->run->command);
    json_string(json, "started", iso_timestamp(summary->run->started_ns).text);
    json_number(json, "period_s", to_seconds(summary->run->period_ns));
    if (summary->is_simulated)
        json_bool(json, "simulated", true);
    json_bool(json, "complete", !summary->findings.is_incomplete);
    json_number(json, "exit_status", ending ? (double)ending->exit_status : NAN);
    json_number(json, "signal", ending && ending->signal ? (double)ending->signal : NAN);
    json_number(json, "duration_s", to_seconds(summary->duration_ns));
}

void report_json(const struct summary *summary, struct json *json)
{
    json_begin_object(json, NULL);
    json_integer(json, "schema", JSON_SCHEMA);
    put_run(summary, json);
    json_number(json, "energy_j", summary->joules);
    json_number(json, "energy_error_j", summary->error_j);
    json_bool(json, "has_estimate", summary->has_estimate);
    json_number(json, "co2_g", summary->co2_g);
    json_number(json, "co2_g_per_kwh", DEFAULT_CO2_G_PER_KWH);
    json_number(json, "cost", summary->cost);
    json_number(json, "price_per_kwh", DEFAULT_PRICE_PER_KWH);
    json_string(json, "currency", DEFAULT_CURRENCY);
    json_strings(json, "warnings", &summary->findings.warnings);
    json_strings(json, "findings", &summary->findings.insights);
    json_strings(json, "notes", &summary->findings.notes);
    json_begin_array(json, "hosts");
    for (size_t i = 0; i < summary->host_count; i++)
        put_host(summary->hosts[i], json);
    json_end_array(json);
    json_begin_array(json, "regions");
    json_end_array(json);
    json_end_object(json);
}
