/* A run's summary for people: the answer, then each device, then what to make of it. */
#include <math.h>

#include "base/clock.h"
#include "jobs/totals.h"
#include "render/units.h"
#include "views/report.h"

static struct shown show_energy(double joules, double error_j)
{
    if (error_j <= NOTABLE_ERROR * joules || joules <= 0)
        return show_joules(joules);
    if (error_j >= joules)
        return show("%s +-%s", show_joules(joules).text, show_joules(error_j).text);
    return show("%s +-%.0f %%", show_joules(joules).text, 100 * error_j / joules);
}

static struct shown show_outcome(const struct ending *ending)
{
    if (!ending)
        return show("no end recorded");
    if (ending->signal)
        return show("killed by signal %d", (int)ending->signal);
    return show("exit %d", (int)ending->exit_status);
}

static void add_headline(const struct summary *summary, struct document *document)
{
    document_add(document, BLOCK_HEADING, "%s: %s, %s%s", summary->run->name,
                 show_seconds(to_seconds(summary->duration_ns)).text,
                 show_outcome(summary->ending).text, summary->is_simulated ? " (simulated)" : "");
    if (isnan(summary->joules)) {
        document_add(document, BLOCK_HEADING, "Energy was not measured.");
        return;
    }
    document_add(document, BLOCK_HEADING, "%s (%s kWh)%s%s",
                 show_energy(summary->joules, summary->error_j).text,
                 show_rounded(summary->kwh).text, summary->has_estimate ? ", with an estimate" : "",
                 summary->findings.is_incomplete ? ", incomplete" : "");
    document_add(document, BLOCK_PARAGRAPH,
                 "%s g CO2e and %s %s, by the defaults %.0f g and %.2f %s a kWh",
                 show_rounded(summary->co2_g).text, show_rounded(summary->cost).text,
                 DEFAULT_CURRENCY, DEFAULT_CO2_G_PER_KWH, DEFAULT_PRICE_PER_KWH, DEFAULT_CURRENCY);
}

static struct shown show_if_known(struct shown (*shower)(double), double value)
{
    return isnan(value) ? (struct shown){""} : shower(value);
}

static bool has_energy_sensor(const struct device_account *account)
{
    return account->device->kind == GPUWATT_KIND_GPU || account->device->present & ENERGY_METRICS;
}

static struct shown show_method(const struct device_account *account)
{
    if (!has_energy_sensor(account))
        return (struct shown){""};
    if (account->inside)
        return show("within %s", account->inside->id);
    if (!has_energy(account))
        return show("%s", gpuwatt_state_name(account->energy.state));
    return show("%s",
                account->is_counted ? energy_method_name(account->energy.method) : "not counted");
}

static void add_device(const struct device_account *account, struct document *document)
{
    const struct energy_figure *energy = &account->energy;
    struct shown busy = show_if_known(show_percent, device_mean(account, METRIC_UTILIZATION));
    struct shown joules = show("%s", has_energy_sensor(account) ? "-" : "");

    if (has_energy(account))
        joules = show_energy(energy->joules, energy->error_j);
    document_cell(document, account->device->id);
    document_cell(document, device_get(account->device, PROPERTY_NAME, ""));
    document_cell(document, joules.text);
    document_cell(document, has_energy(account) ? show_watts(energy->mean_w).text : "");
    document_cell(
        document,
        show("%s%s", *busy.text && has_estimated_load(account) ? "~" : "", busy.text).text);
    document_cell(document,
                  show_if_known(show_bytes, device_peak(account, METRIC_MEMORY_USED)).text);
    document_cell(document, show_method(account).text);
}

static void add_usage(const struct host_account *host, struct document *document)
{
    const struct ending *job = &host->ending;
    const struct gpuwatt_device *device = inventory_find(&host->description.inventory, "host");

    if (host->has_ending)
        document_add(document, BLOCK_PARAGRAPH,
                     "Job: %s of CPU, %s peak memory, %s read, %s written.",
                     show_seconds(to_seconds(job->user_ns + job->system_ns)).text,
                     show_bytes((double)job->peak_resident_bytes).text,
                     show_bytes((double)job->disk_read_bytes).text,
                     show_bytes((double)job->disk_written_bytes).text);
    if (!device)
        return;

    double received = device_growth(&host->devices[device->index], METRIC_NETWORK_RECEIVED);
    double sent = device_growth(&host->devices[device->index], METRIC_NETWORK_SENT);

    if (received + sent > 0)
        document_add(document, BLOCK_PARAGRAPH, "Host's network: %s received, %s sent.",
                     show_bytes(received).text, show_bytes(sent).text);
}

static void add_host(const struct host_account *host, struct document *document)
{
    static const struct column columns[] = {
        {"device"},
        {"name", COLUMN_SHRINKS},
        {"energy", COLUMN_RIGHT | COLUMN_OPTIONAL},
        {"mean", COLUMN_RIGHT | COLUMN_OPTIONAL},
        {"busy", COLUMN_RIGHT | COLUMN_OPTIONAL},
        {"peak mem", COLUMN_RIGHT | COLUMN_OPTIONAL},
        {"measured by", COLUMN_OPTIONAL},
    };
    size_t count = host->description.inventory.count;

    if (count > 0)
        document_table(document, columns, ARRAY_LENGTH(columns));
    for (const struct device_account *account = host->devices; account < host->devices + count;
         account++) {
        if (account->device->kind != GPUWATT_KIND_PARTITION || account->is_the_jobs)
            add_device(account, document);
    }
    document_gap(document);
    add_usage(host, document);
}

static void add_each(const struct strings *texts, enum block_kind kind, struct document *document)
{
    for (size_t i = 0; i < texts->count; i++)
        document_add(document, kind, "%s", texts->items[i]);
}

void report_document(const struct summary *summary, struct document *document)
{
    add_headline(summary, document);
    for (size_t i = 0; i < summary->host_count; i++) {
        const struct host_account *host = summary->hosts[i];

        document_gap(document);
        if (summary->host_count > 1)
            document_add(document, BLOCK_HEADING, "%s  %s", host->description.hostname,
                         show_if_known(show_joules, host->joules).text);
        add_host(host, document);
    }
    add_each(&summary->findings.insights, BLOCK_PARAGRAPH, document);
    add_each(&summary->findings.notes, BLOCK_PARAGRAPH, document);
    add_each(&summary->findings.warnings, BLOCK_WARNING, document);
}
