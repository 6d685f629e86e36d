/*
 * A profile of GPU kernels in memory, whichever tool wrote it. formats/formats.h opens one, and
 * workload/scan.h iterates over its dispatches. The files are never modified.
 */
#ifndef GPUWATT_KERNELS_WORKLOAD_WORKLOAD_H
#define GPUWATT_KERNELS_WORKLOAD_WORKLOAD_H

#include <stdbool.h>
#include <stdint.h>

#include "base/interner.h"
#include "kernels/timeline/timeline.h"
#include "kernels/workload/column_names.h"
#include "kernels/workload/store.h"
#include "kernels/workload/sysinfo.h"

/* The indices of the two counters that every workload has. */
enum {
    COUNTER_DURATION,
    COUNTER_DISPATCHES
};

#define MOST_CHANNELS 1024

/* Each line in a file of this name, beside pmc_perf.csv, is a warning about the profile. */
#define WARNINGS_FILE "gpuwatt-warnings.txt"

struct workload;
struct scan_request;

/* The dispatches of one node or rank, which are held in `store`, or streamed from a file. */
struct workload_input {
    struct dispatch_store store;
    /* Delivers the dispatches, with `store` as it sees fit. If NULL, they are all in `store`. */
    int (*scan)(struct workload *workload, struct workload_input *input,
                const struct scan_request *request);
    void *source; /* what `scan` reads */
    void (*free_source)(void *source);
};

/* What one of the profiler's own rules says about a launch. */
struct profiler_message {
    char *rule;
    char *text;
    double speedup_pct; /* the profiler's estimate of the gain, or NaN */
    bool is_advice;     /* it reports a problem, and is not mere information */
    int previous;       /* the same launch's previous message, from 1; 0 if there is none */
};

/* A zeroed workload is empty, and may be closed. */
struct workload {
    struct sysinfo sysinfo;
    struct interner counters; /* names in upper case, such as TCC_HIT_SUM and TCC_HIT[3] */
    struct strings titles;    /* for workload_title(); NULL where that is the name */
    struct interner kernels;  /* names as recorded; complete only after a scan */
    int channel_count;        /* how many L2 channels have counters */
    struct strings nodes;     /* the subfolders in which profiles were found */
    struct strings warnings;
    struct workload_input *inputs;
    size_t input_count;
    struct timeline *timeline; /* NULL unless the files are traces */
    /* Of a summary, whose each dispatch stands for all of a kernel's: indexed like `kernels`. */
    struct kernel_summary {
        size_t calls;
        double median_ns;
    } * summaries;
    size_t summary_count;
    bool lists_absent_metrics; /* a trace's results include those that only counters could give */
    struct profiler_message *messages;
    size_t message_count;
    bool has_rounded_times;   /* a spreadsheet cut digits from the timestamps */
    bool has_uneven_counters; /* it joins exports, and some may lack what others have */
    bool has_final_counters;  /* a scan has begun, so no counter can be added */

    /* If not NULL, a scan calls this periodically with the bytes read from the current file. */
    void (*progress)(uint64_t bytes);
};

/* Adds COUNTER_DURATION and COUNTER_DISPATCHES to a workload that has no counters yet. */
void workload_init(struct workload *workload);
void workload_close(struct workload *workload);

/*
 * Appends an empty input, which the workload owns. Fill its store with store_next() and
 * store_add_value(). The pointer is valid until the next call.
 */
struct workload_input *workload_add_input(struct workload *workload);
/*
 * Returns the index of the counter that a file calls `text`, adding it under the name that formulas
 * use. Returns NOT_FOUND for a new counter once `has_final_counters` is set.
 */
int workload_add_counter(struct workload *workload, const char *text);
/* Returns a counter's name as it was first spelled. The workload owns the text. */
const char *workload_title(const struct workload *workload, size_t counter);
/* Returns the name of a formula's counter as the collectors of the workload's chip spell it. */
struct counter_name workload_spell_counter(const struct workload *workload, const char *name);
/* Whether the counter was read from hardware, and is not a time or a figure of the launch. */
bool workload_is_hardware_counter(const struct workload *workload, size_t counter);
/* Whether a row with this kernel name is a dispatch. Warns of a row that has no name. */
bool workload_accepts_name(struct workload *workload, const char *name, const char *path);
/* Returns the index of a counter, ignoring letter case, or NOT_FOUND if it was not collected. */
int workload_counter(const struct workload *workload, const char *name);

#endif
