/*
 * How much accumulation an energy counter loses at each read. The counter's gain is divided by
 * integrated power once while it is read densely and once while it is not, so that an error of
 * scale in either sensor cancels.
 */
#ifndef GPUWATT_DIAGNOSIS_COUNTER_DRAIN_H
#define GPUWATT_DIAGNOSIS_COUNTER_DRAIN_H

#include "diagnosis/measurement_plan.h"
#include "diagnosis/sensor_trace.h"

enum drain_result {
    DRAIN_NOT_MEASURED, /* there is no counter with a power reading to compare it with */
    DRAIN_NO_DATA,      /* the counter stood still or was reset, or readings failed */
    DRAIN_UNCERTAIN,    /* the error is too large to tell a drain from none */
    DRAIN_NONE_FOUND,
    DRAIN_FOUND,
};

struct counter_drain {
    enum drain_result result;
    /* From DRAIN_UNCERTAIN on: seconds of the device's power for each read, which noise can make
     * negative, and a bound on their error. */
    double loss_s;
    double error_s;
};

struct drain_input {
    const struct sensor_trace *counter;
    int64_t counter_update_ns;
    const struct sensor_trace *power;
    struct gpuwatt_sensor power_model;  /* for its update period, window and lag */
    const struct sensor_trace *instant; /* empty if there is none */
    const struct time_span *phases;     /* PHASE_COUNT of them, as they ran */
};

struct counter_drain drain_by_counter_reads(const struct drain_input *input);
struct counter_drain drain_by_instant_reads(const struct drain_input *input);

#endif
