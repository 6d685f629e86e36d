/*
 * Follows a measurement plan: says which sensors are due, keeps their readings, and concludes how
 * each behaves in time. It reads no clock and no sensor itself.
 */
#ifndef GPUWATT_DIAGNOSIS_SENSOR_WATCH_H
#define GPUWATT_DIAGNOSIS_SENSOR_WATCH_H

#include "diagnosis/counter_drain.h"
#include "diagnosis/measurement_plan.h"
#include "diagnosis/power_window.h"

struct watched_sensor {
    struct sensor_trace trace;
    int64_t due_ns;
    int64_t good_reads;   /* in its fastest phase */
    int64_t failed_reads; /* likewise */
};

struct sensor_watch {
    const struct inventory *inventory;
    struct measurement_plan plan;
    enum phase phase;                               /* the one in progress */
    bool is_phase_over;                             /* its last reads have been asked for */
    struct time_span phases[PHASE_COUNT];           /* as they ran */
    struct watched_sensor (*devices)[METRIC_COUNT]; /* follows the inventory */
};

struct sensor_behaviour {
    int64_t poll_ns;   /* between our reads; 0 if it was not watched */
    int64_t update_ns; /* the usual time between changes; 0 if it changed less than twice */
    /* The value was new at nearly every read, or so seldom that most updates went unseen. */
    bool may_update_faster;
    bool mostly_failed; /* while it was watched */
    struct power_window window;
    struct counter_drain drain; /* what a read of this sensor costs the energy counter */
};

void watch_start(struct sensor_watch *watch, const struct inventory *inventory, int64_t watch_ns);
void watch_free(struct sensor_watch *watch);

/* Every phase is begun, in order, even if it has no length. */
void watch_begin_phase(struct sensor_watch *watch, enum phase phase, int64_t now_ns);
/* Sets wanted[device->index] to the sensors to read now, which are then no longer due. */
void watch_take_due(struct sensor_watch *watch, int64_t now_ns, metric_set *wanted);
void watch_add(struct sensor_watch *watch, const struct gpuwatt_sensor *sensor,
               struct reading reading);

/* For a readable sensor, after the last phase. */
struct sensor_behaviour watch_conclude(const struct sensor_watch *watch,
                                       const struct gpuwatt_sensor *sensor);

#endif
