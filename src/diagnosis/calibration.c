#include "diagnosis/calibration.h"

#include <stdlib.h>

#include "sampling/ticker.h"

#define COST_READS 5
#define ENERGY_POLL_NS (MILLISECOND / 2)
#define OTHER_POLL_NS (10 * MILLISECOND)
#define KEPT_INTERVALS 63

struct watched {
    struct reading last;
    int64_t changed_ns; /* 0 until it has changed */
    int64_t looks;
    size_t count;
    int64_t intervals_ns[KEPT_INTERVALS]; /* the newest */
};

struct device_watch {
    struct watched sensors[METRIC_COUNT];
    struct energy_account account;
};

struct bench {
    struct gpuwatt_sample *sample;
    const struct inventory *inventory;
    struct device_watch *watches;
    struct device_calibration *results;
};

static void read_wanted(struct gpuwatt_sample *sample)
{
    sample_request(sample, ALL_READERS);
    sample_await(sample);
    sample_collect(sample);
}

/* Alone in its pass, a sensor cannot ride on a call that was made for another. */
static void time_read(const struct bench *bench, size_t device, enum metric metric)
{
    struct sensor_timing *timing = &bench->results[device].timings[metric];
    const struct reading *reading = &bench->sample->readings[device].now[metric];

    sample_want(bench->sample, 0);
    bench->sample->wanted[device] = METRIC_BIT(metric);
    for (int i = 0; i < COST_READS; i++) {
        read_wanted(bench->sample);
        if (reading->state != GPUWATT_OK && reading->state != GPUWATT_PENDING)
            continue;
        timing->read_ns = timing->works ? MIN(timing->read_ns, reading->cost_ns) : reading->cost_ns;
        timing->works = true;
    }
}

static void observe(struct watched *watched, struct reading reading)
{
    if (reading.state != GPUWATT_OK)
        return;
    if (watched->looks++ > 0 && reading.raw != watched->last.raw) {
        if (watched->changed_ns)
            watched->intervals_ns[watched->count++ % KEPT_INTERVALS] =
                reading.time_ns - watched->changed_ns;
        watched->changed_ns = reading.time_ns;
    }
    watched->last = reading;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static void conclude(struct watched *watched, int64_t window_ns, struct sensor_timing *timing)
{
    size_t count = MIN(watched->count, KEPT_INTERVALS);

    qsort(watched->intervals_ns, count, sizeof(int64_t), compare_times);
    timing->update_ns = watched->intervals_ns[count / 2];
    timing->poll_ns = watched->looks ? window_ns / watched->looks : 0;
}

static void watch(const struct bench *bench, metric_set set, int64_t poll_ns, int64_t window_ns)
{
    struct cadence cadence = {monotonic_ns(), poll_ns};

    sample_want(bench->sample, set);
    for (bool is_last = false; !is_last; cadence_sleep(&cadence)) {
        is_last = monotonic_ns() - cadence.origin_ns > window_ns + poll_ns;
        read_wanted(bench->sample);
        for (size_t i = 0; i < bench->inventory->count; i++) {
            const struct device_readings *readings = &bench->sample->readings[i];

            FOR_EACH_METRIC (metric, readings->fresh & set) {
                observe(&bench->watches[i].sensors[metric], readings->now[metric]);
                energy_add(&bench->watches[i].account, metric, readings->now[metric]);
            }
        }
    }
    for (size_t i = 0; i < bench->inventory->count; i++) {
        FOR_EACH_METRIC (metric, set)
            conclude(&bench->watches[i].sensors[metric], window_ns,
                     &bench->results[i].timings[metric]);
    }
}

static void run_bench(const struct bench *bench, int64_t window_ns)
{
    metric_set lively = 0;

    for (size_t i = 0; i < bench->inventory->count; i++) {
        energy_start(&bench->watches[i].account, bench->inventory->devices[i]);
        FOR_EACH_METRIC (metric, bench->inventory->devices[i]->readable)
            time_read(bench, i, metric);
    }
    /* Limits, sizes and error counts hardly ever change, and some are dear to read. */
    FOR_EACH_METRIC (metric, ~ENERGY_METRICS) {
        if (metrics[metric].pace != EVERY_10_SECONDS)
            lively |= METRIC_BIT(metric);
    }
    watch(bench, ENERGY_METRICS, ENERGY_POLL_NS, window_ns);
    watch(bench, lively, OTHER_POLL_NS, window_ns / 2);
    for (size_t i = 0; i < bench->inventory->count; i++)
        bench->results[i].energy = energy_settle(&bench->watches[i].account, window_ns);
}

struct device_calibration *calibrate(struct gpuwatt_machine *machine, int64_t window_ns)
{
    size_t count = machine->inventory.count + 1;
    struct bench bench = {
        .sample = gpuwatt_sample_new(machine),
        .inventory = &machine->inventory,
        .watches = calloc(count, sizeof(*bench.watches)),
    };

    if (bench.sample && bench.watches)
        bench.results = calloc(count, sizeof(*bench.results));
    if (bench.results)
        run_bench(&bench, window_ns);
    gpuwatt_sample_free(bench.sample);
    free(bench.watches);
    return bench.results;
}
