/* One host's figures, built from the frames of its recording in constant memory. */
#ifndef GPUWATT_JOBS_HOST_ACCOUNT_H
#define GPUWATT_JOBS_HOST_ACCOUNT_H

#include <stdbool.h>
#include <stdint.h>

#include "jobs/recording/description.h"
#include "jobs/recording/rows.h"
#include "sampling/energy.h"

/* One sensor over the run, in raw counts. */
struct series {
    gpuwatt_state state; /* of the newest reading */
    struct reading last; /* the newest good one */
    int64_t highest;
    double total; /* a gauge's integral over time, or a counter's growth */
    int64_t covered_ns;
    bool has_value;
};

struct device_account {
    const struct gpuwatt_device *device;
    struct energy_account account;
    struct series series[METRIC_COUNT];
    int64_t throttled_ns[THROTTLE_REASON_COUNT];

    /* Set by host_account_settle(). */
    struct energy_figure energy;
    bool is_the_jobs;                    /* it, or a part of it, did the job's work */
    bool is_counted;                     /* its energy belongs in the total */
    const struct gpuwatt_device *inside; /* the counted device whose energy includes its own */
    bool is_too_low;                     /* a meter that saw less than the parts within it */
};

struct host_account {
    struct description description;
    struct row_codec codec;
    struct device_account *devices; /* follows the inventory */
    struct ending ending;
    bool has_description;
    bool has_ending;
    uint32_t next_sequence;
    int64_t last_frame_ns;

    /* What damage took away. */
    uint64_t lost_frames;
    size_t damaged_bytes;

    /* Set by host_account_settle(). */
    int64_t duration_ns;
    double joules; /* NaN if nothing could be measured */
    double error_j;
};

/* Start from a zeroed account that will not move, and describe the host before feeding it. */
int host_account_describe(struct host_account *host, const struct frame *description);
void host_account_feed(struct host_account *host, const struct frame *frame);
/* Works out each device's energy, and which of them add up to the host's. */
void host_account_settle(struct host_account *host);
void host_account_free(struct host_account *host);

/* In the metric's unit, or NaN. A mean can also be of a metric that is the rate of a counter. */
double device_mean(const struct device_account *account, enum metric metric);
double device_peak(const struct device_account *account, enum metric metric);
double device_growth(const struct device_account *account, enum metric metric);

bool has_estimated_load(const struct device_account *account);

#endif
