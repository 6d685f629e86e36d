#include "jobs/findings.h"

#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "jobs/totals.h"
#include "render/units.h"

/* Loads and throttle reasons lag by up to a second, so a shorter run shows nothing about them. */
#define SHORTEST_TELLING_RUN_NS (2 * SECOND)
#define NOTABLE_THROTTLE_SHARE 0.05

struct finder {
    const struct host_account *host;
    const char *prefix;
    struct findings *findings;
};

PRINTF_LIKE(3)
static void say(const struct finder *finder, struct strings *list, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;

    buffer_put(&text, finder->prefix);
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    if (!strings_contain(list, buffer_text(&text)))
        strings_add(list, "%s", buffer_text(&text));
    buffer_free(&text);
}

static void say_each(const struct finder *finder, struct strings *list, const struct strings *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        say(finder, list, "%s", texts->items[i]);
}

static void check_recording(const struct finder *finder)
{
    const struct host_account *host = finder->host;
    struct strings *warnings = &finder->findings->warnings;

    if (!host->has_ending)
        say(finder, warnings,
            "the recording has no end: the run was killed or is still going, or the file was cut. "
            "The figures cover its first %s.",
            show_seconds(to_seconds(host->duration_ns)).text);
    if (host->lost_frames > 0 || host->damaged_bytes > 0)
        say(finder, warnings,
            "the recording is damaged: %zu bytes are unreadable, and %" PRIu64
            " %s missing before its last whole one. Counters bridge such a gap.",
            host->damaged_bytes, host->lost_frames,
            host->lost_frames == 1 ? "frame is" : "frames are");
    finder->findings->is_incomplete |=
        !host->has_ending || host->lost_frames > 0 || host->description.misses_gpus;

    int64_t due = host->duration_ns / MAX(host->description.period_ns, 1);

    if (host->ending.missed_samples > MAX(due / 20, 1))
        say(finder, warnings, "%" PRId64 " samples were missed: the host or a driver was too slow.",
            host->ending.missed_samples);
}

static void check_counter(const struct finder *finder, const struct device_account *account)
{
    const struct energy_figure *energy = &account->energy;
    struct findings *findings = finder->findings;
    const char *id = account->device->id;
    bool used_power = has_energy(account) && energy->method == BY_INTEGRAL;
    const char *outcome = used_power ? "; power was integrated instead" : "";

    if (energy->breaks > 0)
        say(finder, &findings->warnings,
            "%s's energy counter was reset or jumped %u time%s, leaving a gap of %s that is not in "
            "its figure.",
            id, energy->breaks, energy->breaks == 1 ? "" : "s",
            show_seconds(to_seconds(MAX(finder->host->duration_ns - energy->covered_ns, 0))).text);
    if (energy->verdict == COUNTER_FROZEN)
        say(finder, &findings->warnings, "%s's energy counter did not move%s.", id, outcome);
    if (energy->verdict == COUNTER_DIFFERS || energy->verdict == COUNTER_FAR_OFF)
        say(finder, &findings->warnings,
            "%s's energy counter gives %s, but its power adds up to %s%s.", id,
            show_joules(energy->counter_j).text, show_joules(energy->integral_j).text,
            used_power ? outcome : "; the counter was used");
    if (energy->verdict == COUNTER_UNPROVEN)
        say(finder, &findings->notes,
            "%s's energy counter has no known unit and has not agreed with its power%s.", id,
            outcome);
}

static const char *describe_absence(gpuwatt_state state)
{
    switch (state) {
    case GPUWATT_UNSUPPORTED:
        return "it has no energy or power sensor";
    case GPUWATT_DENIED:
        return "permission to read it was denied";
    case GPUWATT_LOST:
        return "the device was lost";
    case GPUWATT_SHARED:
        return "its sensor is on a device that cannot be seen from here";
    case GPUWATT_ASLEEP:
        return "it was asleep";
    default:
        return "its sensor gave no usable readings";
    }
}

static void check_coverage(const struct finder *finder, const struct device_account *account)
{
    const struct energy_figure *energy = &account->energy;
    struct findings *findings = finder->findings;
    int64_t duration_ns = finder->host->duration_ns;
    /* A recording without an end may stop up to a second after a sensor's last reading. */
    int64_t slack_ns = MAX(duration_ns / 20, finder->host->has_ending ? 0 : SECOND);
    bool slept = account->account.power.state == GPUWATT_ASLEEP;
    bool is_gpu = account->device->kind == GPUWATT_KIND_GPU;

    if (energy->state == GPUWATT_SHARED && device_is_from(account->device, "intel")) {
        say(finder, &findings->notes, "%s is integrated: its energy is part of the CPU's.",
            account->device->id);
    } else if (!has_energy(account)) {
        say(finder, slept ? &findings->notes : &findings->warnings, "%s is not in the total: %s.",
            account->device->id, describe_absence(energy->state));
        findings->is_incomplete |= is_gpu && !slept;
    } else if (energy->breaks == 0 && duration_ns - energy->covered_ns > slack_ns) {
        say(finder, &findings->warnings, "%s was measured for only %s of the run%s.",
            account->device->id, show_seconds(to_seconds(energy->covered_ns)).text,
            slept ? ", and slept" : "");
        findings->is_incomplete |= is_gpu && energy->ends_early && !slept;
    }
}

static void check_load(const struct finder *finder, const struct device_account *account)
{
    const struct series *throttle = &account->series[METRIC_THROTTLE];
    struct strings *insights = &finder->findings->insights;
    const char *id = account->device->id;

    if (finder->host->duration_ns < SHORTEST_TELLING_RUN_NS)
        return;
    if (device_peak(account, METRIC_UTILIZATION) == 0 && account->is_counted &&
        account->energy.joules > 0 && !account->device->covered_kinds)
        say(finder, insights, "%s was idle for the whole run and used %s of the energy.", id,
            show_percent(100 * account->energy.joules / finder->host->joules).text);
    for (size_t i = 0; throttle->covered_ns > 0 && i < THROTTLE_REASON_COUNT; i++) {
        double share = (double)account->throttled_ns[i] / (double)throttle->covered_ns;

        if (throttle_reasons[i].culprit && share >= NOTABLE_THROTTLE_SHARE)
            say(finder, insights, "%s was held back by %s for %s of the run.", id,
                throttle_reasons[i].culprit, show_percent(100 * share).text);
    }
}

/* Where a sensor sees more than the job. */
static void explain_scope(const struct finder *finder, const struct device_account *account)
{
    const struct gpuwatt_device *device = account->device;
    struct strings *notes = &finder->findings->notes;
    bool counts = account->is_counted && has_energy(account);

    if (counts && account->energy.method == BY_ESTIMATE)
        say(finder, notes,
            "CPU energy is an estimate from the whole host's load, not a measurement.");
    else if (counts && device->kind == GPUWATT_KIND_CPU)
        say(finder, notes, "CPU figures cover the whole socket, which other jobs may share.");
    if (counts && device->covered_kinds)
        say(finder, notes, "%s's figure includes %s, which other jobs may share.", device->id,
            device->kind == GPUWATT_KIND_GPU ? "the CPU" : "everything within it");
    if (account->is_the_jobs && device->kind == GPUWATT_KIND_PARTITION && device->parent)
        say(finder, notes, "Partitions have no power sensor, so all of %s was counted.",
            device->parent->id);
    if (account->is_the_jobs && device->measured_by)
        say(finder, notes, "%s and %s share one sensor, so their whole board was counted, once.",
            device->measured_by->id, device->id);
    if (account->is_too_low)
        say(finder, &finder->findings->warnings,
            "%s reads less than the devices within it, or saw too little of the run, so they were "
            "counted instead.",
            device->id);
    finder->findings->is_incomplete |= account->is_too_low && device->kind == GPUWATT_KIND_GPU;
}

static void explain_no_energy(const struct finder *finder)
{
    const struct strings *unavailable = &finder->host->description.unavailable;
    struct buffer reasons = {0};

    for (size_t i = 0; i < unavailable->count; i++)
        buffer_join(&reasons, "; ", unavailable->items[i]);
    say(finder, &finder->findings->warnings,
        "no energy could be measured%s%s%s. `gpuwatt doctor` says what to do.",
        reasons.length ? " (" : "", buffer_text(&reasons), reasons.length ? ")" : "");
    buffer_free(&reasons);
}

static bool has_cpu_sensor(const struct host_account *host)
{
    for (size_t i = 0; i < host->description.inventory.count; i++) {
        const struct gpuwatt_device *device = host->devices[i].device;

        if (device->kind == GPUWATT_KIND_CPU ||
            (host->devices[i].is_counted && device->covered_kinds & KIND_BIT(GPUWATT_KIND_CPU)))
            return true;
    }
    return false;
}

void find_for_host(const struct host_account *host, const char *prefix, struct findings *findings)
{
    const struct finder finder = {host, prefix, findings};

    check_recording(&finder);
    say_each(&finder, &findings->warnings, &host->description.warnings);
    say_each(&finder, &findings->notes, &host->description.notes);
    for (size_t i = 0; i < host->description.inventory.count; i++) {
        const struct device_account *account = &host->devices[i];

        if (account->is_counted) {
            check_counter(&finder, account);
            check_coverage(&finder, account);
        }
        if (account->is_the_jobs && account->device->kind == GPUWATT_KIND_GPU)
            check_load(&finder, account);
        explain_scope(&finder, account);
    }
    if (isnan(host->joules))
        explain_no_energy(&finder);
    else if (!has_cpu_sensor(host))
        say(&finder, &findings->notes,
            "The CPU was not measured and is not in the total: see `gpuwatt doctor`.");
}

void findings_free(struct findings *findings)
{
    strings_free(&findings->warnings);
    strings_free(&findings->insights);
    strings_free(&findings->notes);
}
