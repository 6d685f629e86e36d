/* Which sensors are due at each tick of a run. */
#ifndef GPUWATT_SAMPLING_SCHEDULE_H
#define GPUWATT_SAMPLING_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>

#include "model/device.h"

#define PACE_COUNT (EVERY_10_SECONDS + 1)

struct schedule {
    /* The period, or a whole fraction of it where energy must be read more often than that. */
    int64_t tick_ns;
    int64_t period_ns;
    metric_set by_pace[PACE_COUNT];
};

void schedule_init(struct schedule *schedule, const struct inventory *inventory, int64_t period_ns);

/*
 * What is due at `tick` if `last_tick` was served before it. A device that is not the job's is
 * read once a second at most.
 */
metric_set schedule_due(const struct schedule *schedule, int64_t last_tick, int64_t tick,
                        bool is_the_jobs);
/* Whether sensors that said "unsupported" get another try, as they do at the slowest pace. */
bool schedule_retries(const struct schedule *schedule, int64_t last_tick, int64_t tick);

#endif
