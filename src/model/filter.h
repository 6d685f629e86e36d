/*
 * --include and --exclude: comma-separated patterns such as power_w, temperature_*, gpu0.*, cpu1.
 */
#ifndef GPUWATT_MODEL_FILTER_H
#define GPUWATT_MODEL_FILTER_H

#include "model/device.h"

/* Fails for a pattern that could fit no sensor of any machine, which is a slip. */
int filter_check(const char *patterns);

/* Hides sensors. What a remaining one is derived from is still read. */
void filter_sensors(struct gpuwatt_device *device, const char *include, const char *exclude);

#endif
