/* Measuring the sensors themselves: what a read costs, and how often a value changes. */
#ifndef GPUWATT_DIAGNOSIS_CALIBRATION_H
#define GPUWATT_DIAGNOSIS_CALIBRATION_H

#include "sampling/sample.h"

struct sensor_timing {
    bool works;
    int64_t read_ns;   /* the quickest of a few reads made on their own */
    int64_t poll_ns;   /* between our looks; 0 if it was not watched */
    int64_t update_ns; /* the median time between changes; 0 if it changed less than twice */
};

struct device_calibration {
    struct sensor_timing timings[METRIC_COUNT];
    struct energy_figure energy;
};

/*
 * Watches energy and power for `window_ns`, and then the other sensors for half as long. The result
 * follows the machine's inventory, and is the caller's to free. NULL without memory.
 */
struct device_calibration *calibrate(struct gpuwatt_machine *machine, int64_t window_ns);

#endif
