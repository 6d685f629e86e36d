/*
 * The state of one workload's analysis, and functions that read it. analysis/analysis.h fills it
 * in.
 */
#ifndef GPUWATT_KERNELS_ANALYSIS_RESULTS_H
#define GPUWATT_KERNELS_ANALYSIS_RESULTS_H

#include "kernels/eval/program.h"
#include "kernels/workload/dispatch_filter.h"

#define UNKNOWN_CHIP_NAME "an unknown chip"
#define TRACE_PANEL "40" /* the tables of views/analysis/trace_tables.h */

enum grouping {
    BY_NOTHING,
    BY_KERNEL,
    BY_DISPATCH
};

/* What the user asked for. Several analyses may share one request, which must outlive them. */
struct request {
    const char *nodes;         /* comma-separated subfolders; empty for all */
    const char *normalisation; /* the term that counts are divided by, such as "per_wave" */
    const char *metrics;       /* comma-separated ids and name patterns; empty for all */
    bool only_limits;          /* compute only what the first screen needs */
    enum grouping grouping;
    struct strings catalogs;    /* the paths of the user's catalogue files */
    struct strings corrections; /* from --set: lists of KEY=VALUE, each perhaps after "B:" */
    struct dispatch_filter filter;
    struct ranges steps;              /* of a trace; at most one range */
    const struct power_logs *power;   /* from the run that a trace is laid over, or NULL */
    void (*progress)(uint64_t bytes); /* as in struct workload; may be NULL */
};

/* STAT_AVG to STAT_DEVIATION are taken over the values of the single dispatches. */
enum statistic {
    STAT_OVERALL, /* the formula applied to the counters' totals */
    STAT_AVG,
    STAT_MIN,
    STAT_MAX,
    STAT_Q1,
    STAT_MEDIAN,
    STAT_Q3,
    STAT_DEVIATION,
    STAT_PEAK,
    STAT_OF_PEAK, /* STAT_AVG as a percentage of the peak */
    STAT_OVERALL_OF_PEAK,
    STAT_COUNT,
};

/* The statistics of one term in one table, and for one channel if the table has channels. */
struct result {
    const struct table *table;
    const struct table_entry *entry;
    const struct term *term;
    int row; /* the entry's index or the channel; the result's id is TABLE.ROW */
    struct compiled value;
    struct compiled peak;
    double statistics[STAT_COUNT]; /* NaN where a statistic has no value */
    const char *note;              /* why there is no value, or a caution about it; may be NULL */
};

/* The dispatches of one kernel that passed the filter, or under BY_DISPATCH a single dispatch. */
struct group {
    const char *name; /* the kernel's, as recorded */
    struct dispatch first;
    size_t count;
    double total_ns;
    double median_ns;
    double *totals;         /* the sum of each of the program's inputs */
    double *typical_totals; /* of a kernel: the totals that limits are scored on; see typical.h */
    struct dispatch commented; /* the longest dispatch that has messages from the profiler */
};

struct analysis {
    const char *path; /* NULL if there is no workload */
    const struct request *request;
    size_t position; /* among the compared workloads, from 0. Set it before analysis_open() */
    struct workload workload;
    struct catalog catalog;
    struct program program;
    const struct term *normalisation; /* the term that the request names */
    /*
     * For each term, the result of analysis_term(). Step 0 is reserved, and means "not compiled".
     */
    struct compiled *terms;
    struct compiled *scores;  /* indexed like the catalogue's limits */
    size_t limit_input_count; /* the limits read only the program's first inputs, so many */
    bool shows_counters;      /* the results include the recorded counters */
    bool has_wrong_sysinfo;   /* so every peak is wrong, and no kernel gets a verdict */

    struct result *results; /* the results of one table are adjacent */
    size_t result_count;
    struct group *kernels; /* sorted by total time, the longest first */
    size_t kernel_count;
    struct dispatch *dispatches; /* those that passed the filter */
    size_t dispatch_count;
    struct group *dispatch_groups; /* indexed like `dispatches`; only under BY_DISPATCH */
    double total_ns;
    struct strings warnings;
    struct trace_analysis *trace; /* NULL unless the workload has a timeline; see trace.h */

    const double *evaluated;         /* the totals whose values the program currently holds */
    struct strings short_names;      /* indexed like the workload's kernels; filled on first use */
    struct table *other_terms_table; /* holds the requested terms that are in no table */
};

/*
 * Compiles a term as it is shown, which for a count means divided by the normalisation. Call this
 * only before analysis_run().
 */
struct compiled analysis_compile_term(struct analysis *analysis, const struct term *term,
                                      int channel);
/*
 * Like analysis_compile_term() without a channel, but keeps the result. After analysis_run() it
 * compiles nothing, and a term that was not compiled earlier has no value.
 */
struct compiled analysis_term(struct analysis *analysis, const struct term *term);
/*
 * Evaluates a compiled formula on a group's totals, after analysis_run(). NaN if it has no value.
 */
double analysis_value(struct analysis *analysis, const struct group *group, struct compiled value);
/* Likewise on a kernel's typical totals, for a limit's score or evidence. */
double analysis_typical_value(struct analysis *analysis, const struct group *kernel,
                              struct compiled value);

/* Returns a kernel's short name, which no other kernel of the workload has. */
const char *analysis_short_name(struct analysis *analysis, int kernel);
/* Returns the workload's recorded name, or else its path. */
const char *analysis_name(const struct analysis *analysis);
/* Returns the chip's name for display, which may be UNKNOWN_CHIP_NAME. */
const char *analysis_chip(const struct analysis *analysis);
/* Whether the files come from a tracer, and so have no counters. */
bool analysis_is_of_tracer(const struct analysis *analysis);
/* Returns how many launches the kernels have, which a summary does not list one by one. */
size_t analysis_launch_count(const struct analysis *analysis);
bool analysis_is_of_nvidia(const struct analysis *analysis);
/* Appends a term's unit, with the normalisation for a count, as in "requests/wave". */
void put_unit(const struct analysis *analysis, const struct term *term, struct buffer *out);

#endif
