/* Watches gpu0's power in the background for a second. Try it with GPUWATT_SIMULATE=1. */
#include <stdio.h>
#include <unistd.h>

#include <gpuwatt.h>

static int watch(gpuwatt_monitor *monitor, const gpuwatt_sensor *power)
{
    if (gpuwatt_monitor_set_period_ns(monitor, 50000000) < 0 ||
        gpuwatt_monitor_set_warmup(monitor, 2) < 0 || gpuwatt_monitor_start(monitor) < 0)
        return 1;
    sleep(1); /* your work goes here */
    gpuwatt_monitor_stop(monitor);
    printf("%.1f W on average and %.1f W at most, over %.0f readings\n",
           gpuwatt_monitor_statistic(monitor, power, GPUWATT_MEAN),
           gpuwatt_monitor_statistic(monitor, power, GPUWATT_MAXIMUM),
           gpuwatt_monitor_statistic(monitor, power, GPUWATT_COUNT));
    return 0;
}

int main(void)
{
    gpuwatt_machine *machine;
    gpuwatt_monitor *monitor = NULL;
    int status = 1;

    if (gpuwatt_machine_open(NULL, &machine) == 0 && (monitor = gpuwatt_monitor_new(machine))) {
        const gpuwatt_device *gpu = gpuwatt_machine_find_device(machine, "gpu0");

        status = watch(monitor, gpuwatt_device_find_sensor(gpu, "power_w"));
    }
    if (status != 0)
        fprintf(stderr, "%s\n", gpuwatt_last_error());
    gpuwatt_monitor_free(monitor);
    gpuwatt_machine_close(machine);
    return status;
}
