/* Measures half a second of its own life, without `gpuwatt run`. */
#include <gpuwatt.h>
#include <poll.h>
#include <stdio.h>

static void print_energy(const gpuwatt_meter *meter, const gpuwatt_device *device)
{
    const char *label = device ? gpuwatt_device_id(device) : "total";
    double joules;
    gpuwatt_state state = gpuwatt_meter_energy(meter, device, &joules);

    if (state == GPUWATT_OK)
        printf("%s: %.1f +- %.1f J\n", label, joules, gpuwatt_meter_error_j(meter, device));
    else
        printf("%s: %s\n", label, gpuwatt_state_name(state));
}

int main(void)
{
    gpuwatt_machine *machine;
    const gpuwatt_device *device;

    if (gpuwatt_machine_open(NULL, &machine) < 0) {
        fprintf(stderr, "%s\n", gpuwatt_last_error());
        return 1;
    }

    gpuwatt_meter *meter = gpuwatt_meter_new(machine);
    bool has_started = meter && gpuwatt_meter_start(meter) == 0;

    if (has_started) {
        poll(NULL, 0, 500);
        gpuwatt_meter_stop(meter);
        if (gpuwatt_machine_is_simulated(machine))
            puts("simulated");
        for (size_t i = 0; (device = gpuwatt_machine_device(machine, i)); i++) {
            if (gpuwatt_meter_counts(meter, device))
                print_energy(meter, device);
        }
        print_energy(meter, NULL);
    }
    gpuwatt_meter_free(meter);
    gpuwatt_machine_close(machine);
    return !has_started;
}
