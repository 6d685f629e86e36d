/* Which GPUs are a job's: those that its runtime will let it see. */
#ifndef GPUWATT_JOBS_JOB_GPUS_H
#define GPUWATT_JOBS_JOB_GPUS_H

#include <stdbool.h>

#include "base/buffer.h"
#include "sampling/machine.h"

/* The job's environment, or a stand-in for it. */
typedef char *variable_lookup(const char *name);

struct gpu_choice {
    bool *chosen; /* follows the inventory; the caller provides it, all false */
    struct strings *notes;
    struct strings *warnings;
    bool has_hidden_nvidia;  /* given: NVML is broken, so there may be GPUs that are not listed */
    bool ignores_intel_mask; /* given: the caller has no use for Intel's GPUs */
    bool misses_gpus;        /* found: the job may be using a GPU that could not be identified */
    bool is_default;         /* found: nothing chose any, so all were taken */
};

/*
 * `list` is the user's own choice, or empty to go by CUDA_, ROCR_ and HIP_VISIBLE_DEVICES and
 * ZE_AFFINITY_MASK. Only a wrong `list` fails.
 */
int choose_job_gpus(const struct inventory *inventory, const char *list, variable_lookup *lookup,
                    struct gpu_choice *choice);

/* The same for this process on an open machine, some of whose drivers may be broken. */
int choose_machine_gpus(const struct gpuwatt_machine *machine, const char *list,
                        struct gpu_choice *choice);

/*
 * Turns the options' "gpu" from a filter into a preference, and adds CUDA_VISIBLE_DEVICES as one.
 * The machine then lists every GPU, but does not wait for sleeping ones that are not the job's.
 */
void prefer_job_gpus(struct gpuwatt_options *options);

/* A lost or denied GPU has no UUID or address, so a name that fits nothing may be its. */
bool has_unopened_gpu(const struct inventory *inventory);

#endif
