/*
 * Recognises the names of counters, columns and files, however a profiler or a spreadsheet spelled
 * them.
 */
#ifndef GPUWATT_KERNELS_WORKLOAD_COLUMN_NAMES_H
#define GPUWATT_KERNELS_WORKLOAD_COLUMN_NAMES_H

#include <stdbool.h>
#include <stddef.h>

#define COUNTER_NAME_SIZE 128

struct counter_name {
    char text[COUNTER_NAME_SIZE];
};

/* Copies `text` in upper case, with '-' and ' ' replaced by '_'. A longer name is truncated. */
void normalise_name(const char *text, char name[COUNTER_NAME_SIZE]);
/*
 * Whether `name` is among the first `count` of `names`, ignoring case. A NULL ends the list early.
 */
bool is_name_among(const char *name, const char *const *names, size_t count);
/* Whether `name` starts with one of the prefixes, in the same letter case. */
bool has_any_prefix(const char *name, const char *const *prefixes, size_t count);
/* Whether a name in capitals is that of a counter in one of AMD's hardware blocks. */
bool is_of_hardware_block(const char *name);
bool ends_with_any_case(const char *name, const char *suffix);

/*
 * Launch figures, such as the grid size and the number of registers, are treated as counters. Each
 * row lists the titles that tools give to one figure; the first is Omniperf's, and is the one that
 * formulas use.
 */
enum launch_figure {
    FIGURE_GRID,
    FIGURE_WORKGROUP,
    FIGURE_LDS,
    FIGURE_SCRATCH,
    FIGURE_VGPRS,
    FIGURE_AGPRS,
    FIGURE_SGPRS,
    LAUNCH_FIGURE_COUNT,
};

extern const char *const launch_figure_titles[LAUNCH_FIGURE_COUNT][4];

/* Returns the row of launch_figure_titles that has this title, or -1. */
int find_launch_figure(const char *name);
bool is_launch_figure(const char *name);

/*
 * Most of NVIDIA's metrics are rates or percentages, which cannot be summed. Such a "weighted"
 * counter is stored multiplied by WEIGHT_COUNTER, the launch's duration, and is divided by that
 * again in formulas. A total over launches thus gives the time-weighted mean.
 */
#define WEIGHT_COUNTER "WEIGHT"
bool is_weighted_counter(const char *name);

#endif
