/*
 * Joules from a device's readings. Pure arithmetic: readings bring their own time.
 * docs/energy.md gives the rules in words.
 */
#ifndef GPUWATT_SAMPLING_ENERGY_H
#define GPUWATT_SAMPLING_ENERGY_H

#include <stdbool.h>
#include <stdint.h>

#include "model/device.h"
#include "model/reading.h"

/* What a counter gained, across a wrap if it made one. False if it was reset or is garbled. */
bool counter_gain(const struct gpuwatt_sensor *counter, struct reading earlier,
                  struct reading later, uint64_t *counts);

/* The longest time between two readings after which a wrap can still be told from a reset. */
int64_t counter_safe_interval_ns(const struct gpuwatt_sensor *counter);

/* What one sensor has told so far. */
struct energy_track {
    const struct gpuwatt_sensor *sensor; /* NULL if the device has none */
    gpuwatt_state state;                 /* of the newest reading */
    struct reading last;                 /* the newest good one */
    int64_t covered_ns;
};

/* A reading, with the totals as they stood then, to go back to if what followed was stray. */
struct energy_mark {
    struct reading reading;
    uint64_t counts;
    int64_t covered_ns;
};

struct energy_account {
    struct energy_track counter;
    uint64_t counts;
    struct energy_mark before_last;
    struct energy_mark before_break;
    uint64_t break_size; /* in counts, up or down */
    unsigned breaks;

    struct energy_track power;
    double integral_j;
    double peak_w;
    double worst_step_j;
};

void energy_start(struct energy_account *account, const struct gpuwatt_device *device);
/* Readings come in order of time. Metrics other than energy and power are ignored. */
void energy_add(struct energy_account *account, enum metric metric, struct reading reading);

enum energy_method {
    BY_COUNTER,
    BY_INTEGRAL,
    BY_ESTIMATE
};

/* How the counter compares with the power readings. */
enum counter_verdict {
    COUNTER_UNCHECKED,
    COUNTER_AGREES,
    COUNTER_DIFFERS,  /* used all the same */
    COUNTER_FAR_OFF,  /* not used */
    COUNTER_FROZEN,   /* it never moved */
    COUNTER_UNPROVEN, /* not used: its unit is unknown and it has not agreed */
};

struct energy_figure {
    gpuwatt_state state; /* the rest holds only if this is GPUWATT_OK, but for the verdict */
    enum energy_method method;
    double joules;
    double error_j; /* from timing alone; a sensor's calibration is not known */
    double mean_w;
    int64_t covered_ns;
    int64_t update_ns; /* how often its sensor has a new value */
    bool is_from_counter;
    bool ends_early;  /* its sensor was not answering at the end */
    bool ends_asleep; /* holds in any state */
    unsigned breaks;
    enum counter_verdict verdict;
    double counter_j;  /* NaN if there is none */
    double integral_j; /* likewise */
};

/* The figure for a span of `duration_ns` whose first and last readings lie at its edges. */
struct energy_figure energy_settle(const struct energy_account *account, int64_t duration_ns);

const char *energy_method_name(enum energy_method method);

#endif
