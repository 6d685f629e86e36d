/* The integral of a power sensor's readings, moved back to the time that they describe. */
#ifndef GPUWATT_SAMPLING_POWER_INTEGRAL_H
#define GPUWATT_SAMPLING_POWER_INTEGRAL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/clock.h"
#include "model/device.h"

/* A bound that comes from scatter spans this many standard errors. */
#define STANDARD_ERRORS 3

/* Power is read at least every 2 s. Across a longer silence than this it is not guessed. */
#define LONGEST_POWER_SILENCE_NS (3 * SECOND)

/*
 * Estimates how much an integral suffers from sampling a power that moves between the readings. A
 * change that reverses the one before is taken for such movement, and a lone step is not.
 */
struct sampling_noise {
    double last_change_w;
};

/* The variance, in square joules, that a change over `span_ns` adds to the integral. */
double sampling_noise_add(struct sampling_noise *noise, const struct gpuwatt_sensor *sensor,
                          double change_w, int64_t span_ns);
/* The bound that goes with a sum of such variances. */
double sampling_error_j(double variance);

/* Start from a zeroed one, with its sensor set. */
struct power_integral {
    const struct gpuwatt_sensor *sensor; /* NULL if the device has no power sensor */
    bool has_reading;
    int64_t last_ns;
    double first_w;
    double last_w;
    double lowest_w;
    double peak_w;
    double trapezoids_j; /* between the readings, at the times at which they were taken */
    int64_t covered_ns;
    double worst_step_j; /* the most that not knowing the moment of one step can matter */
    double unseen_s;     /* of the covered time, what lay in no window */
    struct sampling_noise noise;
    double variance;
};

/* Takes good readings, in order of time. With `follows_gap`, the time before it is left out. */
void power_integral_add(struct power_integral *integral, int64_t time_ns, double watts,
                        bool follows_gap);

/* The energy in `covered_ns`. */
double power_integral_joules(const struct power_integral *integral);

#endif
