#include "jobs/host_account.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "jobs/totals.h"

int host_account_describe(struct host_account *host, const struct frame *description)
{
    const struct inventory *inventory = &host->description.inventory;
    int result = description_decode(description, &host->description);

    if (result == 0)
        result = row_codec_init(&host->codec, &host->description);
    if (result < 0)
        return result;
    host->devices = calloc(inventory->count + 1, sizeof(*host->devices));
    if (!host->devices)
        return fail_no_memory();
    for (size_t i = 0; i < inventory->count; i++) {
        host->devices[i].device = inventory->devices[i];
        energy_start(&host->devices[i].account, inventory->devices[i]);
    }
    host->has_description = true;
    return 0;
}

static void add_throttled_time(struct device_account *account, int64_t bits, int64_t span_ns)
{
    for (size_t i = 0; bits && i < THROTTLE_REASON_COUNT; i++) {
        if (bits & throttle_reasons[i].bit)
            account->throttled_ns[i] += span_ns;
    }
}

static void add_span(struct device_account *account, enum metric metric, struct reading reading)
{
    struct series *series = &account->series[metric];
    int64_t span_ns = reading.time_ns - series->last.time_ns;
    uint64_t counts;

    if (metrics[metric].type == COUNTER) {
        if (!counter_gain(&account->device->sensors[metric], series->last, reading, &counts))
            return;
        series->total += (double)counts;
    } else if (series->state != GPUWATT_OK) {
        return;
    } else if (metrics[metric].type == FLAGS) {
        add_throttled_time(account, reading.raw, span_ns);
    } else {
        series->total += ((double)series->last.raw + (double)reading.raw) / 2 * to_seconds(span_ns);
    }
    series->covered_ns += span_ns;
}

static void add_reading(void *context, size_t device, enum metric metric, struct reading reading)
{
    struct host_account *host = context;
    struct device_account *account = &host->devices[device];
    struct series *series = &account->series[metric];

    if (series->has_value && reading.time_ns < series->last.time_ns)
        return;
    energy_add(&account->account, metric, reading);
    if (reading.state == GPUWATT_OK) {
        if (series->has_value)
            add_span(account, metric, reading);
        if (!series->has_value || reading.raw > series->highest)
            series->highest = reading.raw;
        series->last = reading;
        series->has_value = true;
    }
    series->state = reading.state;
}

void host_account_feed(struct host_account *host, const struct frame *frame)
{
    /* Two files joined end to end, or a block copied twice, must not count twice. */
    if (frame->sequence < host->next_sequence || host->has_ending)
        return;
    host->lost_frames += frame->sequence - host->next_sequence;
    host->next_sequence = frame->sequence + 1;
    if (frame->type == FRAME_END) {
        ending_decode(frame, &host->ending, &host->description.warnings);
        host->has_ending = true;
    } else if (frame->type == FRAME_SAMPLES) {
        int64_t time_ns;

        host->lost_frames += !rows_decode(&host->codec, frame, &time_ns, add_reading, host);
        host->last_frame_ns = MAX(host->last_frame_ns, time_ns);
    }
}

void host_account_settle(struct host_account *host)
{
    host->duration_ns = host->has_ending ? host->ending.duration_ns : host->last_frame_ns;
    for (size_t i = 0; i < host->description.inventory.count; i++)
        host->devices[i].energy = energy_settle(&host->devices[i].account, host->duration_ns);
    add_up_host(host);
}

void host_account_free(struct host_account *host)
{
    row_codec_free(&host->codec);
    description_free(&host->description);
    free(host->devices);
    *host = (struct host_account){0};
}

double device_growth(const struct device_account *account, enum metric metric)
{
    const struct series *series = &account->series[metric];

    return series->covered_ns > 0 ? series->total * account->device->sensors[metric].scale : NAN;
}

double device_mean(const struct device_account *account, enum metric metric)
{
    const struct derivation *rule = metric_derivation(metric);
    const struct series *series = &account->series[metric];

    if (series->covered_ns > 0)
        return device_growth(account, metric) / to_seconds(series->covered_ns);
    if (!rule || rule->operation != RATE_OF)
        return series->has_value ? device_peak(account, metric) : NAN;

    int64_t span_ns = account->series[rule->first].covered_ns;

    if (span_ns <= account->device->sensors[rule->first].update_ns)
        return NAN;

    double rate = rule->factor * device_growth(account, rule->first) / to_seconds(span_ns);

    return MIN(rate, metrics[metric].unit->highest);
}

double device_peak(const struct device_account *account, enum metric metric)
{
    const struct series *series = &account->series[metric];

    return series->has_value ? (double)series->highest * account->device->sensors[metric].scale
                             : NAN;
}

bool has_estimated_load(const struct device_account *account)
{
    return account->device->sensors[METRIC_BUSY_TIME].flags & SENSOR_ESTIMATE;
}
