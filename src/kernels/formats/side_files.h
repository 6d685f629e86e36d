/* Finds and reads the files that lie beside an AMD profile's counters and describe its GPU. */
#ifndef GPUWATT_KERNELS_FORMATS_SIDE_FILES_H
#define GPUWATT_KERNELS_FORMATS_SIDE_FILES_H

#include "kernels/workload/workload.h"

#define KERNEL_TRACE_FILE "kernel_trace.csv"
/* What rocprofv3 writes beside its counters, as patterns for file_fits(). */
#define ROCPROFV3_COMPANIONS "*agent_info.csv,*_trace.csv,*_stats.csv,*_config.json"

/* Whether `path` is a kernel trace whose run left no counters or results beside it. */
bool is_lone_trace(const char *path);
bool are_neighbours(const char *path, const char *other);
/* Appends the paths of everything in the folder that holds the file `path`. A pipe has none. */
void list_neighbours(const char *path, struct strings *paths);
/* Returns the first of `paths` that fits the patterns, as for file_fits(), or NULL. */
const char *find_file(const struct strings *paths, const char *patterns);
/*
 * Describes the GPU of the workload's last input, whose counters are in the file `path`. The source
 * is the sysinfo.csv beside it; or else rocprofv3's list of agents there, or among `found`. Any
 * roofline.csv is read too. If the workload has a description already, only checks that the chip is
 * the same.
 */
int read_side_files(struct workload *workload, const char *path, const struct strings *found);

#endif
