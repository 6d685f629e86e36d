/*
 * What `doctor --measure` concludes about simulated cards whose truth is known. Time is injected,
 * and the seeds are fixed. No conclusion may be wrong, and enough of them must be of use.
 */
#include "check.h"

#include <stdlib.h>

#include "diagnosis/sensor_watch.h"
#include "model/sensor_model.h"

#define LENGTH_MS 30000
#define START_MS 4000
#define SEEDS 12

enum load {
    STEADY,
    RANDOM_LEVELS, /* each holds for 0.1 to 1.5 s */
    SQUARE_WAVE,   /* with a half period of 20 to 700 ms */
    SLOW_STEPS,    /* each level holds for 2.3 s */
    SLOW_RAMPS,    /* the same, but the load takes 0.8 s to change */
};

struct card {
    enum load load;
    int window_ms; /* of the power reading, which updates every 100 ms */
    int lag_ms;
    enum sensor_family model; /* what gpuwatt assumes of it */
    bool has_instant;
    bool lacks_counter;
    double counter_loss_ms;
    double instant_loss_ms;
    int call_ms;   /* what each read takes */
    int reset_ms;  /* when the counter starts again from 0, if ever */
    int silent_ms; /* when power reads begin to fail for 2 s, if ever */
};

struct simulation {
    struct card card;
    unsigned seed;
    double joules[LENGTH_MS]; /* the truth, cumulative */
    int phases_ms[METRIC_COUNT];
    double counter_scale;
    double lost_j;
    double published_j;
    int published_ms;
};

struct conclusions {
    struct sensor_behaviour counter;
    struct sensor_behaviour power;
    struct sensor_behaviour instant;
};

static double uniform(struct simulation *simulation, double low, double high)
{
    return low + (high - low) * rand_r(&simulation->seed) / RAND_MAX;
}

static void make_load(struct simulation *simulation)
{
    enum load load = simulation->card.load;
    int hold_ms = load == SQUARE_WAVE ? (int)uniform(simulation, 20, 700) : 2330;
    double most_change_w = load == SLOW_RAMPS ? 300.0 / 800 : INFINITY;
    double target_w = 400;
    double watts = 400;

    for (int ms = 1, next_ms = (int)uniform(simulation, 1, 2000); ms < LENGTH_MS; ms++) {
        if (ms == next_ms && load == RANDOM_LEVELS) {
            target_w = uniform(simulation, 100, 400);
            next_ms += (int)uniform(simulation, 100, 1500);
        } else if (ms == next_ms && load != STEADY) {
            target_w = 500 - target_w;
            next_ms += hold_ms;
        }
        watts += fmax(fmin(target_w - watts, most_change_w), -most_change_w);
        simulation->joules[ms] = simulation->joules[ms - 1] + watts / 1000;
    }
}

static double mean_watts(const struct simulation *simulation, int end_ms, int window_ms)
{
    return (simulation->joules[end_ms] - simulation->joules[end_ms - window_ms]) * 1000 / window_ms;
}

static double read_counter(struct simulation *simulation, int now_ms, int updated_ms)
{
    const struct card *card = &simulation->card;

    if (updated_ms != simulation->published_ms)
        simulation->published_j =
            fmax(simulation->published_j, simulation->joules[updated_ms] - simulation->lost_j);
    simulation->published_ms = updated_ms;
    simulation->lost_j += mean_watts(simulation, now_ms, 1) * card->counter_loss_ms / 1000;
    return simulation->published_j * simulation->counter_scale +
           (card->reset_ms && now_ms >= card->reset_ms ? 0 : 1e6);
}

static struct reading read_sensor(struct simulation *simulation, enum metric metric, int64_t now_ns)
{
    const struct card *card = &simulation->card;
    int now_ms = (int)(now_ns / MILLISECOND);
    int updated_ms = now_ms - (now_ms + simulation->phases_ms[metric]) % 100;
    /* Up to a watt of noise, which holds from one update to the next. */
    unsigned noise_seed = (unsigned)updated_ms * 2654435761U;
    double value = rand_r(&noise_seed) % 1000 / 1000.0;
    bool fails = card->silent_ms && now_ms >= card->silent_ms && now_ms < card->silent_ms + 2000;

    if (metric == METRIC_ENERGY) {
        value = read_counter(simulation, now_ms, updated_ms);
    } else if (metric == METRIC_POWER) {
        value += mean_watts(simulation, updated_ms - card->lag_ms, card->window_ms);
    } else {
        value += mean_watts(simulation, updated_ms, 100);
        simulation->lost_j += mean_watts(simulation, now_ms, 1) * card->instant_loss_ms / 1000;
    }
    return (struct reading){(int64_t)(value * 1000), now_ns,
                            fails && metric == METRIC_POWER ? GPUWATT_FAILED : GPUWATT_OK};
}

static struct gpuwatt_device *make_device(const struct card *card)
{
    struct gpuwatt_device *device = device_new(GPUWATT_KIND_GPU);

    sensor_set_family(device_add_sensor(device, METRIC_POWER, 1e-3), card->model);
    if (!card->lacks_counter)
        sensor_set_family(device_add_sensor(device, METRIC_ENERGY, 1e-3), NVIDIA_COUNTER)->flags =
            SENSOR_DRAINS;
    if (card->has_instant)
        sensor_set_family(device_add_sensor(device, METRIC_POWER_INSTANT, 1e-3),
                          NVIDIA_TURING_TO_ADA)
            ->flags = SENSOR_DRAINS;
    return device;
}

static void follow_plan(struct simulation *simulation, struct sensor_watch *watch,
                        const struct gpuwatt_device *device)
{
    int64_t now_ns = START_MS * MILLISECOND;
    metric_set wanted;

    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        for (watch_begin_phase(watch, phase, now_ns); !watch->is_phase_over;) {
            watch_take_due(watch, now_ns, &wanted);
            FOR_EACH_METRIC (metric, wanted) {
                now_ns += simulation->card.call_ms * MILLISECOND + MICROSECOND;
                watch_add(watch, &device->sensors[metric], read_sensor(simulation, metric, now_ns));
            }
            now_ns += (int64_t)(uniform(simulation, 0.5, 2) * MILLISECOND);
        }
    }
}

static struct conclusions measure_for(struct card card, unsigned seed, int64_t watch_ns)
{
    static struct simulation simulation;
    struct gpuwatt_device *device = make_device(&card);
    struct inventory inventory = {&device, 1};
    struct conclusions found = {0};
    struct sensor_watch watch;

    simulation = (struct simulation){card, seed * 7919 + 1};
    make_load(&simulation);
    simulation.counter_scale = uniform(&simulation, 0.96, 1.04);
    FOR_EACH_METRIC (metric, device->readable)
        simulation.phases_ms[metric] = (int)uniform(&simulation, 0, 99);
    watch_start(&watch, &inventory, watch_ns);
    follow_plan(&simulation, &watch, device);
    found.power = watch_conclude(&watch, &device->sensors[METRIC_POWER]);
    if (!card.lacks_counter)
        found.counter = watch_conclude(&watch, &device->sensors[METRIC_ENERGY]);
    if (card.has_instant)
        found.instant = watch_conclude(&watch, &device->sensors[METRIC_POWER_INSTANT]);
    watch_free(&watch);
    device_free(device);
    return found;
}

static struct conclusions measure(struct card card, unsigned seed)
{
    return measure_for(card, seed, 5 * SECOND);
}

static void assert_window_holds(struct power_window window, int true_ms)
{
    if (window.result == WINDOW_MEASURED)
        assert_in_range(true_ms * MILLISECOND, window.window_ns - window.error_ns,
                        window.window_ns + window.error_ns);
    if (window.result == WINDOW_AT_MOST)
        assert_in_range(true_ms * MILLISECOND, 0, window.window_ns);
}

static void assert_drain_holds(struct counter_drain drain, double true_ms)
{
    if (drain.result < DRAIN_UNCERTAIN)
        return;

    double miss_s = fabs(drain.loss_s - true_ms / 1000);

    assert_in_range(miss_s * SECOND, 0, drain.error_s * SECOND);
}

static const struct card averaging = {
    .window_ms = 1000, .model = NVIDIA_AVERAGE, .has_instant = true};

TEST(a_steady_load_gives_the_update_period_and_no_window)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct card card = averaging;

        card.call_ms = (int)(seed % 4 * 10);

        struct conclusions found = measure(card, seed);

        assert_in_range(found.counter.update_ns, 97 * MILLISECOND, 103 * MILLISECOND);
        assert_in_range(found.power.update_ns, 97 * MILLISECOND, 103 * MILLISECOND);
        assert_in_range(found.instant.update_ns, 97 * MILLISECOND, 103 * MILLISECOND);
        assert_int_equal(found.power.window.result, WINDOW_STEADY);
        assert_int_equal(found.instant.window.result, WINDOW_STEADY);
    }
}

TEST(under_a_steady_load_each_sensor_s_drain_is_told_from_none)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct card card = averaging;

        card.counter_loss_ms = seed & 1 ? 10.5 : 0;
        card.instant_loss_ms = seed & 2 ? 9 : 0;
        card.call_ms = seed & 4 ? 5 : 0;

        struct conclusions found = measure(card, seed);

        assert_int_equal(found.counter.drain.result, seed & 1 ? DRAIN_FOUND : DRAIN_NONE_FOUND);
        assert_int_equal(found.instant.drain.result, seed & 2 ? DRAIN_FOUND : DRAIN_NONE_FOUND);
        assert_drain_holds(found.counter.drain, card.counter_loss_ms);
        assert_drain_holds(found.instant.drain, card.instant_loss_ms);
        assert_true(found.counter.drain.error_s < 0.0015);
    }
}

TEST(a_long_window_is_measured_whatever_the_model_says)
{
    int measured = 0;

    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct card card = {RANDOM_LEVELS,
                            seed & 1 ? 1000 : 500,
                            .model = NVIDIA_TURING_TO_ADA,
                            .has_instant = seed % 3 == 0,
                            .lacks_counter = seed % 3 == 0,
                            .counter_loss_ms = seed & 2 ? 10.5 : 0};
        struct power_window window = measure(card, seed).power.window;

        assert_window_holds(window, card.window_ms);
        if (window.result == WINDOW_MEASURED)
            assert_int_equal(window.basis, card.has_instant ? BASIS_INSTANT_POWER : BASIS_COUNTER);
        measured += window.result == WINDOW_MEASURED;
    }
    assert_in_range(measured, SEEDS * 3 / 4, SEEDS);
}

TEST(a_window_below_the_update_period_is_only_bounded)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct card card = {SLOW_STEPS, 25, .model = NVIDIA_AVERAGE, .lacks_counter = seed & 1};
        struct power_window window = measure(card, seed).power.window;

        assert_int_equal(window.result, WINDOW_AT_MOST);
        assert_in_range(window.window_ns, 25 * MILLISECOND, 275 * MILLISECOND);
    }
}

TEST(a_slow_load_is_not_taken_for_a_long_window)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct card card = {SLOW_RAMPS, 100, .model = NVIDIA_AVERAGE, .lacks_counter = seed & 1};

        assert_int_equal(measure(card, seed).power.window.result, WINDOW_AT_MOST);
    }
}

TEST(no_card_and_no_load_gives_a_wrong_figure)
{
    static const struct card cards[] = {
        {.window_ms = 1000, .model = NVIDIA_AVERAGE, .has_instant = true},
        {.window_ms = 1000, .model = NVIDIA_AVERAGE},
        {.window_ms = 100, .model = NVIDIA_TURING_TO_ADA},
        {.window_ms = 100, .lag_ms = 100, .model = NVIDIA_MAXWELL},
        {.window_ms = 25, .model = NVIDIA_GA100_HOPPER},
        {.window_ms = 1000, .model = NVIDIA_TURING_TO_ADA},
        {.window_ms = 25, .model = NVIDIA_AVERAGE, .has_instant = true},
    };

    for (unsigned seed = 0; seed < 7 * SEEDS; seed++) {
        struct card card = cards[seed % ARRAY_LENGTH(cards)];

        card.load = RANDOM_LEVELS + seed % 4;
        card.counter_loss_ms = card.instant_loss_ms = seed % 3 * 5.25;
        card.call_ms = seed % 5 == 0 ? 20 : (int)(seed % 5);

        struct conclusions found = measure(card, seed);

        assert_window_holds(found.power.window, card.window_ms);
        assert_window_holds(found.instant.window, 100);
        assert_drain_holds(found.counter.drain, card.counter_loss_ms);
        assert_drain_holds(found.instant.drain, card.instant_loss_ms);
    }
}

TEST(a_short_watch_measures_no_window)
{
    struct card card = {SQUARE_WAVE, 1000, .model = NVIDIA_AVERAGE};

    for (int64_t watch_ns = MILLISECOND; watch_ns < 4 * SECOND; watch_ns *= 3) {
        struct conclusions found = measure_for(card, 1, watch_ns);

        assert_true(found.power.window.result < WINDOW_AT_MOST);
        assert_drain_holds(found.counter.drain, 0);
    }
}

TEST(a_reset_a_standstill_or_failing_reads_give_no_drain)
{
    struct card cards[] = {averaging, averaging, averaging};

    cards[0].reset_ms = START_MS + 2000;
    cards[1].silent_ms = START_MS + 2000;
    cards[2].counter_loss_ms = 200;
    for (size_t i = 0; i < ARRAY_LENGTH(cards); i++) {
        struct conclusions found = measure(cards[i], 1);

        assert_int_equal(found.counter.drain.result, DRAIN_NO_DATA);
        assert_int_equal(found.instant.drain.result, DRAIN_NO_DATA);
    }
}

TEST(a_long_watch_does_not_prolong_dense_reading)
{
    struct gpuwatt_device *device = make_device(&averaging);
    struct measurement_plan plan = plan_measurement(&(struct inventory){&device, 1}, 600 * SECOND);

    assert_int_equal(plan.durations_ns[PHASE_SPARSE], 600 * SECOND);
    assert_int_equal(plan.durations_ns[PHASE_DENSE_COUNTER], 10 * SECOND);
    assert_int_equal(plan.durations_ns[PHASE_DENSE_INSTANT], 10 * SECOND);
    device_free(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_load_gives_the_update_period_and_no_window),
        cmocka_unit_test(under_a_steady_load_each_sensor_s_drain_is_told_from_none),
        cmocka_unit_test(a_long_window_is_measured_whatever_the_model_says),
        cmocka_unit_test(a_window_below_the_update_period_is_only_bounded),
        cmocka_unit_test(a_slow_load_is_not_taken_for_a_long_window),
        cmocka_unit_test(no_card_and_no_load_gives_a_wrong_figure),
        cmocka_unit_test(a_short_watch_measures_no_window),
        cmocka_unit_test(a_reset_a_standstill_or_failing_reads_give_no_drain),
        cmocka_unit_test(a_long_watch_does_not_prolong_dense_reading),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
