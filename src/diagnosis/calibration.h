/* Measuring the sensors themselves: what a read costs, and how each behaves in time. */
#ifndef GPUWATT_DIAGNOSIS_CALIBRATION_H
#define GPUWATT_DIAGNOSIS_CALIBRATION_H

#include "diagnosis/sensor_watch.h"
#include "sampling/energy.h"
#include "sampling/sample.h"

struct time_spread {
    int64_t least_ns;
    int64_t median_ns;
    int64_t worst_ns;
};

/* Of a few reads of one sensor, each made on its own. */
struct read_cost {
    size_t reads; /* that gave a value; the rest holds only if there were any */
    struct time_spread wall;
    struct time_spread cpu;
};

struct sensor_calibration {
    struct read_cost cost;
    struct sensor_behaviour behaviour;
};

struct device_calibration {
    struct sensor_calibration sensors[METRIC_COUNT];
    /* Only in a source's first GPU, since the processes of all its GPUs are listed at once. */
    struct read_cost process_list;
    struct energy_figure energy; /* over the phase in which the counter was left alone */
};

/*
 * Times each sensor's call, and then follows plan_measurement(). The result follows the machine's
 * inventory, and is the caller's to free.
 */
struct device_calibration *calibrate(struct gpuwatt_machine *machine, int64_t watch_ns);

#endif
