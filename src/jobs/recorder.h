/* Samples a machine while a job runs, and writes what it reads as a recording. */
#ifndef GPUWATT_JOBS_RECORDER_H
#define GPUWATT_JOBS_RECORDER_H

#include <stdint.h>

#include "jobs/host_account.h"
#include "sampling/sample.h"
#include "sampling/schedule.h"
#include "sampling/ticker.h"

/*
 * Every frame also goes to `account`. So a summary needs no second reading of a long file, and
 * exists even when the disk was full.
 */
struct recorder {
    const struct description *description;
    struct host_account *account;
    struct gpuwatt_sample *sample;
    int fd;          /* -1 to write no file */
    int write_error; /* the first, as an errno value */

    struct row_codec codec;
    struct buffer payload;
    struct buffer encoded;
    uint32_t sequence;
    int64_t origin_ns;
    int64_t last_frame_ns;

    struct schedule schedule;
    struct cadence cadence;
    struct ticker ticker;
    struct device_plan *plans;
};

/* Writes the description. Close the recorder whether or not this succeeds. */
int recorder_open(struct recorder *recorder, struct gpuwatt_machine *machine,
                  const struct description *description, int fd, struct host_account *account);
/* Takes the sample before the job. Returns whether any device gave its energy or power. */
bool recorder_sample_start(struct recorder *recorder);
/* Samples in the background from the job's start on. */
int recorder_follow(struct recorder *recorder, int64_t job_started_ns);
/* Takes the sample after the job, and ends the recording. */
void recorder_finish(struct recorder *recorder, struct ending *ending);
void recorder_close(struct recorder *recorder);

#endif
