/* What a recording says about its run and its machine, and how its job ended. */
#ifndef GPUWATT_JOBS_RECORDING_DESCRIPTION_H
#define GPUWATT_JOBS_RECORDING_DESCRIPTION_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "jobs/recording/frame.h"
#include "model/device.h"

#define MOST_RECORDED_DEVICES 4096
/* A row of samples marks its sensors in a 64-bit mask. */
#define MOST_RECORDED_SENSORS 64

/* How one device appears in a recording. */
struct recorded_device {
    bool is_chosen; /* a GPU or partition of the job's */
    size_t sensor_count;
    /* The metric of each place in a row. METRIC_COUNT if it is one that this version lacks. */
    uint8_t metrics[MOST_RECORDED_SENSORS];
};

/* A writer lends these their contents. A decoded description owns them. */
struct description {
    const char *name;
    const char *run_id;
    const char *hostname;
    int64_t started_ns; /* wall clock */
    int64_t period_ns;
    bool is_simulated;
    bool misses_gpus; /* some that may be the job's could not even be listed */
    struct strings command;
    struct strings notes;
    struct strings warnings;
    struct strings unavailable; /* "source: why it gave nothing" */
    struct inventory inventory;
    struct recorded_device *layout; /* follows the inventory */
};

/* The layout that a live device is recorded in: its own sensors, without derived ones. */
struct recorded_device recorded_device_of(const struct gpuwatt_device *device, bool is_chosen);

void description_encode(const struct description *description, struct buffer *payload);
/* Free the description whether or not this succeeds. */
int description_decode(const struct frame *frame, struct description *description);
void description_free(struct description *description);

/* The figures of the job's process cover the children that it waited for. */
struct ending {
    int64_t duration_ns;
    int64_t exit_status; /* 128 + the signal, if one ended it */
    int64_t signal;
    int64_t user_ns;
    int64_t system_ns;
    int64_t peak_resident_bytes; /* of its largest process */
    int64_t disk_read_bytes;
    int64_t disk_written_bytes;
    int64_t missed_samples;
};

void ending_encode(const struct ending *ending, const struct strings *warnings,
                   struct buffer *payload);
/* Adds to `warnings`. */
void ending_decode(const struct frame *frame, struct ending *ending, struct strings *warnings);

#endif
