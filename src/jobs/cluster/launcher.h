/* What a launcher tells each of its ranks through the environment. */
#ifndef GPUWATT_JOBS_CLUSTER_LAUNCHER_H
#define GPUWATT_JOBS_CLUSTER_LAUNCHER_H

#include <stdint.h>

/* Zeroed if this process is not one of several ranks. */
struct launch {
    int64_t rank;
    int64_t ranks;

    char id[17];      /* the same in all its ranks, and in no other launch at that time */
    char label[32];   /* a shorter one, for people */
    const char *node; /* these two may be NULL */
    const char *nodes;
};

struct launch launch_detect(void);

#endif
