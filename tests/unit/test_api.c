/* The shared library, through its public header alone. */
#include "check.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include <gpuwatt.h>

static int open_simulated(void **state)
{
    gpuwatt_options *options = gpuwatt_options_new();
    int result = gpuwatt_options_set(options, "simulate", "yes");

    if (result == 0)
        result = gpuwatt_machine_open(options, (gpuwatt_machine **)state);
    gpuwatt_options_free(options);
    return result;
}

static int close_machine(void **state)
{
    return gpuwatt_machine_close(*state);
}

static const gpuwatt_sensor *gpu_power(const gpuwatt_machine *machine)
{
    return gpuwatt_device_find_sensor(gpuwatt_machine_find_device(machine, "gpu0"), "power_w");
}

TEST(devices_and_sensors_can_be_listed)
{
    const gpuwatt_device *gpu = gpuwatt_machine_device(*state, 0);
    const gpuwatt_sensor *energy = gpuwatt_device_sensor(gpu, 0);

    assert_true(gpuwatt_machine_is_simulated(*state));
    assert_string_equal(gpuwatt_source_name(gpuwatt_machine_source(*state, 0)), "simulated");
    assert_string_equal(gpuwatt_device_id(gpu), "gpu0");
    assert_string_equal(gpuwatt_kind_name(gpuwatt_device_kind(gpu)), "gpu");
    assert_string_equal(gpuwatt_device_property(gpu, "name"), "Simulated GPU");
    assert_null(gpuwatt_device_property(gpu, "colour"));
    assert_string_equal(gpuwatt_sensor_metric(energy), "energy_j");
    assert_string_equal(gpuwatt_sensor_unit(energy), "J");
    assert_true(gpuwatt_sensor_is_counter(energy));
    assert_ptr_equal(gpuwatt_sensor_device(energy), gpu);
    assert_null(gpuwatt_machine_device(*state, 99));
    assert_null(gpuwatt_device_sensor(gpu, 99));
}

TEST(a_reading_without_a_value_is_nan_and_says_why)
{
    gpuwatt_sample *sample = gpuwatt_sample_new(*state);
    double watts;

    assert_int_equal(gpuwatt_sample_value(sample, gpu_power(*state), &watts), GPUWATT_PENDING);
    assert_true(isnan(watts));
    gpuwatt_sample_update(sample);
    assert_int_equal(gpuwatt_sample_value(sample, gpu_power(*state), &watts), GPUWATT_OK);
    assert_in_range(watts, 380, 460);
    assert_int_equal(gpuwatt_sample_value(sample, NULL, &watts), GPUWATT_UNSUPPORTED);
    assert_true(isnan(watts));
    gpuwatt_sample_free(sample);
}

/* Returns the machine if every reading was good. */
static void *sample_often(void *machine)
{
    gpuwatt_sample *sample = gpuwatt_sample_new(machine);
    bool all_good = true;
    double watts;

    for (int i = 0; i < 2000; i++) {
        gpuwatt_sample_update(sample);
        all_good &= gpuwatt_sample_value(sample, gpu_power(machine), &watts) == GPUWATT_OK;
    }
    gpuwatt_sample_free(sample);
    return all_good ? machine : NULL;
}

TEST(threads_can_share_a_machine)
{
    pthread_t threads[4];
    void *result;

    for (size_t i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, sample_often, *state), 0);
    for (size_t i = 0; i < 4; i++) {
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
}

TEST(processes_are_listed_on_request)
{
    const gpuwatt_device *gpu = gpuwatt_machine_device(*state, 0);
    gpuwatt_sample *sample = gpuwatt_sample_new(*state);
    double bytes;

    gpuwatt_sample_update(sample);
    assert_int_equal(gpuwatt_sample_process_state(sample, gpu), GPUWATT_PENDING);
    gpuwatt_sample_list_processes(sample, true);
    gpuwatt_sample_update(sample);

    const gpuwatt_process *process = gpuwatt_sample_process(sample, gpu, 0);

    assert_int_equal(gpuwatt_process_pid(process), 4242);
    assert_string_equal(gpuwatt_process_property(process, "command"), "simulated-train");
    assert_string_equal(gpuwatt_process_argument(process, 1), "--epochs=3");
    assert_null(gpuwatt_process_argument(process, 2));
    assert_int_equal(gpuwatt_process_value(process, "memory_bytes", &bytes), GPUWATT_OK);
    assert_near(bytes, 59.5 * 0x1p30);
    assert_null(gpuwatt_sample_process(sample, gpu, 1));
    gpuwatt_sample_free(sample);
}

struct listener {
    gpuwatt_monitor *monitor;
    const gpuwatt_sensor *power;
    sem_t called;
    useconds_t delay_us;
    uint64_t calls;
    double sum;
    int64_t first_ns;
    int stop_result;
};

static void listen_to(const gpuwatt_sample *sample, void *context)
{
    struct listener *listener = context;
    double watts;

    gpuwatt_sample_value(sample, listener->power, &watts);
    if (listener->calls++ == 0)
        listener->first_ns = gpuwatt_sample_time_ns(sample);
    listener->sum += watts;
    listener->stop_result = gpuwatt_monitor_stop(listener->monitor);
    usleep(listener->delay_us);
    sem_post(&listener->called);
}

/* Runs a monitor at 1 kHz until it has called back five times. */
static void run_monitor(gpuwatt_machine *machine, struct listener *listener, uint64_t warmup)
{
    listener->monitor = gpuwatt_monitor_new(machine);
    listener->power = gpu_power(machine);
    sem_init(&listener->called, 0, 0);
    assert_int_equal(gpuwatt_monitor_set_period_ns(listener->monitor, 999999), -EINVAL);
    assert_int_equal(gpuwatt_monitor_set_period_ns(listener->monitor, 1000000), 0);
    assert_int_equal(gpuwatt_monitor_set_warmup(listener->monitor, warmup), 0);
    assert_int_equal(gpuwatt_monitor_set_callback(listener->monitor, listen_to, listener), 0);
    assert_int_equal(gpuwatt_monitor_start(listener->monitor), 0);
    assert_int_equal(gpuwatt_monitor_start(listener->monitor), -EBUSY);
    for (int i = 0; i < 5; i++)
        sem_wait(&listener->called);
    assert_int_equal(gpuwatt_monitor_stop(listener->monitor), 0);
}

TEST(a_monitors_statistics_are_those_of_its_callbacks_after_the_warmup)
{
    struct listener listener = {0};
    struct timespec before;

    clock_gettime(CLOCK_MONOTONIC, &before);
    run_monitor(*state, &listener, 20);
    assert_true(listener.first_ns - (before.tv_sec * 1000000000 + before.tv_nsec) >= 20000000);
    assert_int_equal(gpuwatt_monitor_samples(listener.monitor), listener.calls);
    assert_near(gpuwatt_monitor_statistic(listener.monitor, listener.power, GPUWATT_MEAN),
                listener.sum / (double)listener.calls);
    assert_int_equal(listener.stop_result, -EDEADLK);
    gpuwatt_monitor_free(listener.monitor);
}

TEST(a_slow_callback_shows_as_missed_samples)
{
    struct listener listener = {.delay_us = 5000};

    run_monitor(*state, &listener, 0);
    assert_true(gpuwatt_monitor_missed(listener.monitor) >= 12);
    gpuwatt_monitor_free(listener.monitor);
}

TEST(failures_come_with_a_sentence)
{
    gpuwatt_options *options = gpuwatt_options_new();
    gpuwatt_machine *machine;

    assert_int_equal(gpuwatt_options_set(options, "colour", "red"), -ENOENT);
    assert_int_equal(gpuwatt_options_set(options, "simulate", "perhaps"), -EINVAL);
    assert_int_equal(gpuwatt_options_set(options, "sysroot", "/no/such/tree"), 0);
    assert_int_equal(gpuwatt_machine_open(options, &machine), -ENOENT);
    assert_null(machine);
    assert_non_null(strstr(gpuwatt_last_error(), "/no/such/tree"));
    gpuwatt_options_free(options);
}

TEST(the_callers_signal_mask_is_left_alone)
{
    gpuwatt_machine *machine;
    sigset_t mask;

    assert_int_equal(gpuwatt_machine_open(NULL, &machine), 0);
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    assert_false(sigismember(&mask, SIGTERM));
    assert_int_equal(gpuwatt_machine_close(machine), 0);
}

#define MACHINE_TEST(name) cmocka_unit_test_setup_teardown(name, open_simulated, close_machine)

int main(void)
{
    const struct CMUnitTest tests[] = {
        MACHINE_TEST(devices_and_sensors_can_be_listed),
        MACHINE_TEST(a_reading_without_a_value_is_nan_and_says_why),
        MACHINE_TEST(threads_can_share_a_machine),
        MACHINE_TEST(processes_are_listed_on_request),
        MACHINE_TEST(a_monitors_statistics_are_those_of_its_callbacks_after_the_warmup),
        MACHINE_TEST(a_slow_callback_shows_as_missed_samples),
        cmocka_unit_test(failures_come_with_a_sentence),
        cmocka_unit_test(the_callers_signal_mask_is_left_alone),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
