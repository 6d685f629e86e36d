/* Where runs are kept: RESULTS/NAME-ID/HOST.gwr. */
#ifndef GPUWATT_JOBS_RUN_FOLDER_H
#define GPUWATT_JOBS_RUN_FOLDER_H

#include "base/buffer.h"
#include "jobs/summary.h"

struct run_folder {
    struct buffer path;
    struct buffer run_id; /* the one asked for, with _1, _2, ... if that was taken */
    int fd;               /* the host's recording, open for appending */
};

/* Never touches an existing run, and no name can lead outside `results`. Close it in any case. */
int run_folder_create(struct run_folder *folder, const char *results, const char *name,
                      const char *run_id, const char *hostname);
/* Removes a folder that was just created, with its recording. */
void run_folder_discard(struct run_folder *folder, const char *hostname);
void run_folder_close(struct run_folder *folder);

/* Reads a recording, a run's folder, or the latest run in a results folder, and settles it. */
int run_folder_read(const char *path, struct summary *summary);

#endif
