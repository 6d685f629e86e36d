#include "jobs/recorder.h"

#include <errno.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/file.h"

/* With the tick that a threaded reading waits to be collected, this stays under a second. */
#define FRAME_INTERVAL_NS (800 * MILLISECOND)
#define LARGEST_ROWS (256 << 10)
#define EDGE_TRIES 3

enum devices {
    JOB_DEVICES = 1,
    OTHER_DEVICES = 2,
    ALL_DEVICES = JOB_DEVICES | OTHER_DEVICES
};

struct device_plan {
    bool is_the_jobs;
    metric_set has_worked;
    metric_set resting; /* sensors that have only ever said "unsupported" */
    metric_set held;    /* read before the job's start, and not yet recorded */
};

static void write_frame(struct recorder *recorder, enum frame_type type)
{
    struct frame frame = {type, recorder->sequence++, recorder->payload.data,
                          recorder->payload.length};
    int result = -ENOMEM;

    buffer_truncate(&recorder->encoded, 0);
    frame_encode(&frame, &recorder->encoded);
    if (!recorder->payload.failed && !recorder->encoded.failed) {
        if (recorder->account->has_description)
            host_account_feed(recorder->account, &frame);
        /* Writing goes on after a failure: room may come free, and readers step over a torn frame.
         */
        result = recorder->fd < 0
                     ? 0
                     : write_fully(recorder->fd, recorder->encoded.data, recorder->encoded.length);
    }
    if (!recorder->write_error)
        recorder->write_error = -result;
    recorder->payload.failed = recorder->encoded.failed = false;
    buffer_truncate(&recorder->payload, 0);
}

static void write_rows(struct recorder *recorder, int64_t now_ns)
{
    rows_take(&recorder->codec, now_ns - recorder->origin_ns, &recorder->payload);
    write_frame(recorder, FRAME_SAMPLES);
    recorder->last_frame_ns = now_ns;
}

static size_t device_count(const struct recorder *recorder)
{
    return recorder->description->inventory.count;
}

static void plan_devices(struct recorder *recorder)
{
    const struct description *description = recorder->description;

    for (size_t i = 0; i < device_count(recorder); i++) {
        const struct gpuwatt_device *card = device_card(description->inventory.devices[i]);

        if (card->kind == GPUWATT_KIND_GPU && !description->layout[i].is_chosen)
            continue;
        recorder->plans[i].is_the_jobs = true;
        recorder->plans[card->index].is_the_jobs = true;
        if (card->measured_by)
            recorder->plans[card->measured_by->index].is_the_jobs = true;
    }
}

int recorder_open(struct recorder *recorder, struct gpuwatt_machine *machine,
                  const struct description *description, int fd, struct host_account *account)
{
    *recorder = (struct recorder){.description = description, .account = account, .fd = fd};
    recorder->sample = gpuwatt_sample_new(machine);
    recorder->plans = calloc(device_count(recorder) + 1, sizeof(*recorder->plans));
    description_encode(description, &recorder->payload);
    if (!recorder->sample || !recorder->plans || recorder->payload.failed ||
        row_codec_init(&recorder->codec, description) < 0)
        return fail_no_memory();
    plan_devices(recorder);
    schedule_init(&recorder->schedule, &description->inventory, description->period_ns);

    struct frame frame = {FRAME_DESCRIPTION, 0, recorder->payload.data, recorder->payload.length};
    int result = host_account_describe(account, &frame);

    write_frame(recorder, FRAME_DESCRIPTION);
    return result;
}

/* Collects new readings, and adds them to each plan's `held`. */
static void hold_news(struct recorder *recorder)
{
    sample_collect(recorder->sample);
    for (size_t i = 0; i < device_count(recorder); i++) {
        const struct device_readings *readings = &recorder->sample->readings[i];
        struct device_plan *plan = &recorder->plans[i];

        plan->held |= readings->fresh;
        FOR_EACH_METRIC (metric, readings->fresh & ~plan->has_worked) {
            if (readings->now[metric].state == GPUWATT_OK)
                plan->has_worked |= METRIC_BIT(metric);
            else if (readings->now[metric].state == GPUWATT_UNSUPPORTED)
                plan->resting |= METRIC_BIT(metric);
        }
        /* NVML can say "unsupported" in passing, and energy is too dear to miss for that. */
        plan->resting &= ~(plan->has_worked | ENERGY_METRICS);
    }
}

static void record_news(struct recorder *recorder)
{
    hold_news(recorder);
    for (size_t i = 0; i < device_count(recorder); i++) {
        rows_add(&recorder->codec, i, recorder->plans[i].held, recorder->sample->readings[i].now,
                 recorder->origin_ns);
        recorder->plans[i].held = 0;
    }
}

/* Narrows the sample's wants to the sensors whose reading just failed. False if none did. */
static bool want_failures(struct recorder *recorder)
{
    struct gpuwatt_sample *sample = recorder->sample;
    metric_set any = 0;

    for (size_t i = 0; i < device_count(recorder); i++) {
        FOR_EACH_METRIC (metric, sample->wanted[i]) {
            gpuwatt_state state = sample->readings[i].now[metric].state;

            if (state != GPUWATT_FAILED && state != GPUWATT_UNSUPPORTED)
                sample->wanted[i] &= ~METRIC_BIT(metric);
        }
        any |= sample->wanted[i];
    }
    return any != 0;
}

/* A reading that is lost at an edge cannot be bridged later, so it is tried again. */
static void read_edge(struct recorder *recorder, metric_set set, enum readers readers,
                      enum devices devices)
{
    for (size_t i = 0; i < device_count(recorder); i++)
        recorder->sample->wanted[i] =
            devices & (recorder->plans[i].is_the_jobs ? JOB_DEVICES : OTHER_DEVICES) ? set : 0;
    for (int attempt = 0; attempt < EDGE_TRIES; attempt++) {
        sample_request(recorder->sample, readers);
        sample_await(recorder->sample);
        hold_news(recorder);
        if (set != ENERGY_METRICS || !want_failures(recorder))
            break;
    }
}

bool recorder_sample_start(struct recorder *recorder)
{
    /* The job's energy is read last, and the quick sensors last of all, to lie close to its start.
     */
    read_edge(recorder, ~ENERGY_METRICS, ALL_READERS, ALL_DEVICES);
    read_edge(recorder, ENERGY_METRICS, ALL_READERS, OTHER_DEVICES);

    int64_t began_ns = monotonic_ns();

    read_edge(recorder, ENERGY_METRICS, THREADED_READERS, JOB_DEVICES);
    /* While one driver was being given up on, the others' readings grew stale. */
    if (monotonic_ns() - began_ns >= STALL_NS)
        read_edge(recorder, ENERGY_METRICS, THREADED_READERS, JOB_DEVICES);
    read_edge(recorder, ENERGY_METRICS, IN_PLACE_READERS, JOB_DEVICES);
    for (size_t i = 0; i < device_count(recorder); i++) {
        if (recorder->plans[i].is_the_jobs && recorder->plans[i].has_worked & ENERGY_METRICS)
            return true;
    }
    return false;
}

static void request_due(struct recorder *recorder, int64_t last_tick)
{
    const struct schedule *schedule = &recorder->schedule;
    int64_t tick = recorder->cadence.tick;
    metric_set due[] = {schedule_due(schedule, last_tick, tick, false),
                        schedule_due(schedule, last_tick, tick, true)};
    bool retries = schedule_retries(schedule, last_tick, tick);

    for (size_t i = 0; i < device_count(recorder); i++) {
        const struct device_plan *plan = &recorder->plans[i];

        recorder->sample->wanted[i] =
            due[plan->is_the_jobs] & (retries ? ALL_METRICS : ~plan->resting);
    }
    recorder->cadence.missed += !sample_request(recorder->sample, ALL_READERS);
}

/* It never waits for a driver: what a thread reads is collected at the next step. */
static int64_t step(void *context)
{
    struct recorder *recorder = context;
    int64_t now_ns = monotonic_ns();
    int64_t last_tick = recorder->cadence.tick;

    record_news(recorder);
    if (cadence_advance(&recorder->cadence, now_ns)) {
        request_due(recorder, last_tick);
        record_news(recorder);
    }

    /* A frame that falls due just after this tick is written now, to save waking up for it. */
    int64_t early_ns = MIN(recorder->schedule.tick_ns, FRAME_INTERVAL_NS / 4) / 2;

    if (now_ns + early_ns >= recorder->last_frame_ns + FRAME_INTERVAL_NS ||
        recorder->codec.rows.length > LARGEST_ROWS)
        write_rows(recorder, now_ns);

    int64_t next_tick_ns = cadence_next_ns(&recorder->cadence);
    int64_t next_frame_ns = recorder->last_frame_ns + FRAME_INTERVAL_NS;

    return next_tick_ns <= next_frame_ns + early_ns ? next_tick_ns : next_frame_ns;
}

int recorder_follow(struct recorder *recorder, int64_t job_started_ns)
{
    recorder->origin_ns = recorder->last_frame_ns = job_started_ns;
    recorder->cadence =
        (struct cadence){.origin_ns = job_started_ns, .period_ns = recorder->schedule.tick_ns};
    record_news(recorder);
    return ticker_start(&recorder->ticker, step, recorder);
}

static void list_stalls(const struct gpuwatt_machine *machine, struct strings *warnings)
{
    for (size_t i = 0; i < machine->source_count; i++) {
        if (machine->sources[i].reader && reader_has_stalled(machine->sources[i].reader))
            strings_add(warnings, "%s: a driver call hung, and its readings have a gap.",
                        machine->sources[i].outcome.name);
    }
}

/* The last reading of energy must not queue behind a slow driver's routine ones. */
static void withdraw_requests(const struct gpuwatt_machine *machine)
{
    for (size_t i = 0; i < machine->source_count; i++) {
        if (machine->sources[i].reader)
            reader_withdraw(machine->sources[i].reader);
    }
}

void recorder_finish(struct recorder *recorder, struct ending *ending)
{
    struct strings warnings = {0};

    ticker_stop(&recorder->ticker);
    withdraw_requests(recorder->sample->machine);
    record_news(recorder);
    read_edge(recorder, ENERGY_METRICS, ALL_READERS, JOB_DEVICES);
    read_edge(recorder, ENERGY_METRICS, ALL_READERS, OTHER_DEVICES);
    read_edge(recorder, ~ENERGY_METRICS, ALL_READERS, ALL_DEVICES);
    record_news(recorder);
    write_rows(recorder, recorder->origin_ns + ending->duration_ns);

    description_encode(recorder->description, &recorder->payload);
    write_frame(recorder, FRAME_DESCRIPTION);

    ending->missed_samples = (int64_t)recorder->cadence.missed;
    list_stalls(recorder->sample->machine, &warnings);
    ending_encode(ending, &warnings, &recorder->payload);
    write_frame(recorder, FRAME_END);
    strings_free(&warnings);
}

void recorder_close(struct recorder *recorder)
{
    ticker_stop(&recorder->ticker);
    gpuwatt_sample_free(recorder->sample);
    row_codec_free(&recorder->codec);
    buffer_free(&recorder->payload);
    buffer_free(&recorder->encoded);
    free(recorder->plans);
}
