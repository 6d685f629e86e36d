/* Runs a job so that it cannot tell that it is being watched. */
#ifndef GPUWATT_JOBS_SUPERVISOR_H
#define GPUWATT_JOBS_SUPERVISOR_H

#include <stdint.h>
#include <sys/types.h>

#include "jobs/recording/description.h"
#include "jobs/witness.h"

struct job {
    pid_t pid;
    int gate; /* a socket: a byte lets the job start, and its exec() answers by closing it */
    int64_t started_ns;
    struct witness witness;
};

/*
 * Forks the job and holds it before exec(). Call this before any thread starts or any driver is
 * opened: the job then inherits exactly the descriptors and signal settings that we were given.
 */
int job_prepare(struct job *job, char *const *command);
/* Ends a held job without running it. */
void job_cancel(struct job *job);
/* Lets it run. Returns 0, or the errno value with which exec() failed. */
int job_start(struct job *job);
/* Passes signals on until it has ended. */
void job_wait(struct job *job, struct ending *ending);
void job_release(struct job *job);

/* If a signal ended the job, ends this process with the same one. Otherwise it returns. */
void die_as_job_did(const struct ending *ending);

#endif
