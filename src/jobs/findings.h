/* What a reader should know about a host's figures, in plain words. */
#ifndef GPUWATT_JOBS_FINDINGS_H
#define GPUWATT_JOBS_FINDINGS_H

#include "jobs/host_account.h"

struct findings {
    struct strings warnings; /* reasons to doubt a figure */
    struct strings insights; /* what the job might do better */
    struct strings notes;    /* what the figures cover */
    bool is_incomplete;
};

/* Adds a settled host's findings. Each starts with `prefix`, which names the host or is empty. */
void find_for_host(const struct host_account *host, const char *prefix, struct findings *findings);
void findings_free(struct findings *findings);

/* An error bound is shown once it passes this share of its figure. */
#define NOTABLE_ERROR 0.05

#endif
