#include "sampling/energy.h"

#include <math.h>

#include "base/clock.h"

/* A counter may publish this late, on top of the time between two readings. */
#define PUBLISHING_LAG_NS (100 * MILLISECOND)
/* A rise is garbled only if it exceeds this much extra time at full power. */
#define RISE_ALLOWANCE_NS (10 * SECOND)
/* A counter that returns to its old course within this time had only strayed. */
#define LONGEST_STRAY_NS (2 * SECOND)
/* Power is read at least once a second. Across a longer silence it is not guessed. */
#define LONGEST_POWER_SILENCE_NS (3 * SECOND)

#define SHORTEST_COMPARISON_NS SECOND
#define AGREEMENT 0.10
#define SHORTEST_REJECTION_NS (10 * SECOND)
#define REJECTION_FACTOR 3

static bool is_good(struct reading reading)
{
    return reading.state == GPUWATT_OK;
}

static bool is_believable(const struct gpuwatt_sensor *counter, uint64_t counts, int64_t span_ns)
{
    return counter->metric != METRIC_ENERGY || counter->flags & SENSOR_ESTIMATE ||
           (double)counts * counter->scale <=
               device_believable_watts(counter->device) * to_seconds(span_ns);
}

bool counter_gain(const struct gpuwatt_sensor *counter, struct reading earlier,
                  struct reading later, uint64_t *counts)
{
    int64_t span_ns = later.time_ns - earlier.time_ns;

    *counts = (uint64_t)later.raw - (uint64_t)earlier.raw;
    if (later.raw >= earlier.raw)
        return is_believable(counter, *counts, span_ns + RISE_ALLOWANCE_NS);
    if (counter->wrap < earlier.raw)
        return false;
    *counts += (uint64_t)counter->wrap;
    return is_believable(counter, *counts, span_ns + PUBLISHING_LAG_NS);
}

static double shortest_lap_s(const struct gpuwatt_sensor *counter)
{
    return (double)counter->wrap * counter->scale / device_believable_watts(counter->device);
}

int64_t counter_safe_interval_ns(const struct gpuwatt_sensor *counter)
{
    double interval_s = shortest_lap_s(counter) / 4;

    return counter->wrap > 0 && interval_s < 1e6 ? (int64_t)(interval_s * 1e9) : INT64_MAX;
}

static void start_track(struct energy_track *track, const struct gpuwatt_device *device,
                        enum metric metric)
{
    const struct gpuwatt_sensor *sensor = device_sensor(device, metric);

    track->sensor = sensor && !sensor->derivation ? sensor : NULL;
    track->last.state = GPUWATT_PENDING;
    if (!track->sensor)
        track->state = device->state == GPUWATT_OK ? GPUWATT_UNSUPPORTED : device->state;
    else
        track->state = sensor->absence == GPUWATT_OK ? GPUWATT_PENDING : sensor->absence;
}

void energy_start(struct energy_account *account, const struct gpuwatt_device *device)
{
    *account = (struct energy_account){.before_last.reading.state = GPUWATT_PENDING,
                                       .before_break.reading.state = GPUWATT_PENDING};
    start_track(&account->counter, device, METRIC_ENERGY);
    start_track(&account->power, device, METRIC_POWER);
}

static bool count_from(struct energy_account *account, struct reading earlier, struct reading later)
{
    const struct gpuwatt_sensor *sensor = account->counter.sensor;
    int64_t span_ns = later.time_ns - earlier.time_ns;
    uint64_t counts;

    if (!counter_gain(sensor, earlier, later, &counts))
        return false;
    account->counts += counts;
    /* After so long a silence whole laps may have gone unseen: what was seen is a lower bound. */
    if (sensor->wrap > 0 && to_seconds(span_ns) > MAX(shortest_lap_s(sensor), 1))
        account->breaks++;
    else
        account->counter.covered_ns += span_ns;
    return true;
}

static uint64_t distance_between(struct reading a, struct reading b)
{
    return (uint64_t)MAX(a.raw, b.raw) - (uint64_t)MIN(a.raw, b.raw);
}

/* Forgets what came after the mark, if the reading follows on from it. */
static bool resume_from(struct energy_account *account, struct energy_mark mark,
                        struct reading reading)
{
    uint64_t counts;

    if (!is_good(mark.reading) || reading.raw < mark.reading.raw ||
        !counter_gain(account->counter.sensor, mark.reading, reading, &counts))
        return false;
    account->counts = mark.counts;
    account->counter.covered_ns = mark.covered_ns;
    account->before_last = mark;
    account->before_break.reading.state = GPUWATT_PENDING;
    return count_from(account, mark.reading, reading);
}

static void add_count(struct energy_account *account, struct reading reading)
{
    struct reading last = account->counter.last;
    struct energy_mark mark = {last, account->counts, account->counter.covered_ns};
    struct energy_mark before_last = account->before_last;
    bool jumps_back = distance_between(last, reading) >= account->break_size / 2 &&
                      last.time_ns - account->before_break.reading.time_ns <= LONGEST_STRAY_NS;

    if (!is_good(last) || (jumps_back && resume_from(account, account->before_break, reading)))
        return;
    account->before_last = mark;
    if (count_from(account, last, reading))
        return;
    account->breaks++;
    /* A fall that stays above the reading before last says that the last was too high. */
    if (reading.raw < last.raw && resume_from(account, before_last, reading))
        return;
    account->before_break = mark;
    account->break_size = distance_between(last, reading);
}

static void add_power(struct energy_account *account, struct reading reading)
{
    struct energy_track *power = &account->power;
    int64_t span_ns = reading.time_ns - power->last.time_ns;
    double watts = (double)reading.raw * power->sensor->scale;
    double last_watts = (double)power->last.raw * power->sensor->scale;

    account->peak_w = MAX(account->peak_w, watts);
    if (!is_good(power->last) || power->state == GPUWATT_ASLEEP ||
        span_ns > LONGEST_POWER_SILENCE_NS)
        return;
    account->integral_j += (last_watts + watts) / 2 * to_seconds(span_ns);
    power->covered_ns += span_ns;

    /* A step could have come at either end of the span, and is taken to be in its middle. */
    double step_j = fabs(watts - last_watts) / 2 * to_seconds(span_ns);

    account->worst_step_j = MAX(account->worst_step_j, step_j);
}

void energy_add(struct energy_account *account, enum metric metric, struct reading reading)
{
    struct energy_track *track = metric == METRIC_ENERGY ? &account->counter : &account->power;

    if (!(ENERGY_METRICS & METRIC_BIT(metric)) || !track->sensor)
        return;
    if (is_good(reading) && is_good(track->last) && reading.time_ns < track->last.time_ns)
        return;
    if (is_good(reading)) {
        (metric == METRIC_ENERGY ? add_count : add_power)(account, reading);
        track->last = reading;
    }
    track->state = reading.state;
}

static double mean_watts(double joules, const struct energy_track *track)
{
    return joules / to_seconds(track->covered_ns);
}

/* The share by which a sensor's lag alone can move its mean. */
static double lag_share(const struct energy_track *track)
{
    return to_seconds(track->sensor->update_ns) / to_seconds(track->covered_ns);
}

static enum counter_verdict judge_counter(const struct energy_account *account, double counter_j)
{
    const struct energy_track *counter = &account->counter;
    const struct energy_track *power = &account->power;
    bool is_unproven = counter->sensor->flags & SENSOR_UNPROVEN;
    int64_t span_ns = MIN(counter->covered_ns, power->covered_ns);

    if (account->counts == 0 && counter->sensor->device->kind != GPUWATT_KIND_RAIL)
        return COUNTER_FROZEN;
    if (span_ns < SHORTEST_COMPARISON_NS || account->integral_j <= 0)
        return is_unproven ? COUNTER_UNPROVEN : COUNTER_UNCHECKED;

    double ratio = mean_watts(counter_j, counter) / mean_watts(account->integral_j, power);
    double distance = fabs(ratio - 1);

    if (distance <= AGREEMENT)
        return COUNTER_AGREES;
    if (is_unproven)
        return COUNTER_UNPROVEN;
    if (span_ns >= SHORTEST_REJECTION_NS &&
        (ratio > REJECTION_FACTOR || ratio * REJECTION_FACTOR < 1))
        return COUNTER_FAR_OFF;
    return distance <= AGREEMENT + lag_share(counter) + lag_share(power) ? COUNTER_UNCHECKED
                                                                         : COUNTER_DIFFERS;
}

static bool counter_serves(const struct energy_account *account, enum counter_verdict verdict)
{
    int64_t counter_ns = account->counter.covered_ns;
    int64_t power_ns = account->power.covered_ns;

    if (counter_ns == 0 || verdict == COUNTER_FAR_OFF || verdict == COUNTER_UNPROVEN)
        return false;
    /* Within a second a working counter may stand still. After that, 0 J would be a lie. */
    if (verdict == COUNTER_FROZEN)
        return power_ns == 0 && counter_ns < SECOND &&
               !(account->counter.sensor->flags & SENSOR_UNPROVEN);
    /* A counter that gave out part of the way yields to power readings that went on. */
    return account->counter.state == GPUWATT_OK || counter_ns >= power_ns - power_ns / 10;
}

static gpuwatt_state why_nothing(const struct energy_account *account)
{
    gpuwatt_state state = account->counter.state;

    if (state == GPUWATT_UNSUPPORTED || (state == GPUWATT_OK && account->power.sensor))
        state = account->power.state;
    return state == GPUWATT_OK || state == GPUWATT_PENDING ? GPUWATT_FAILED : state;
}

static void take_from(struct energy_figure *figure, const struct energy_account *account,
                      const struct energy_track *track, int64_t duration_ns)
{
    bool is_counter = track == &account->counter;

    figure->is_from_counter = is_counter;
    figure->method = is_counter ? BY_COUNTER : BY_INTEGRAL;
    if (track->sensor->flags & SENSOR_ESTIMATE)
        figure->method = BY_ESTIMATE;
    figure->joules = is_counter ? figure->counter_j : figure->integral_j;
    figure->mean_w = mean_watts(figure->joules, track);
    figure->covered_ns = track->covered_ns;
    figure->update_ns = track->sensor->update_ns;
    figure->ends_early = track->state != GPUWATT_OK;
    figure->breaks = is_counter ? account->breaks : 0;

    /* Each edge lags by up to one update, and the two lags pull in opposite directions. */
    double doubtful_s =
        to_seconds(figure->update_ns) + fabs(to_seconds(duration_ns - track->covered_ns));

    figure->error_j = doubtful_s * MAX(figure->mean_w, account->peak_w);
    if (!is_counter)
        figure->error_j += account->worst_step_j;
}

struct energy_figure energy_settle(const struct energy_account *account, int64_t duration_ns)
{
    struct energy_figure figure = {.joules = NAN, .counter_j = NAN, .integral_j = NAN};

    figure.ends_asleep = account->power.state == GPUWATT_ASLEEP;
    if (account->power.covered_ns > 0)
        figure.integral_j = account->integral_j;
    if (account->counter.covered_ns > 0) {
        figure.counter_j = (double)account->counts * account->counter.sensor->scale;
        figure.verdict = judge_counter(account, figure.counter_j);
    }
    if (counter_serves(account, figure.verdict))
        take_from(&figure, account, &account->counter, duration_ns);
    else if (account->power.covered_ns > 0)
        take_from(&figure, account, &account->power, duration_ns);
    else
        figure.state = why_nothing(account);
    return figure;
}

const char *energy_method_name(enum energy_method method)
{
    static const char *const names[] = {"counter", "integral", "estimate"};

    return names[method];
}
