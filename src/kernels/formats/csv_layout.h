/*
 * Reads the rows of a CSV file from one of AMD's profilers. Columns are found by their titles,
 * which differ between tools and releases.
 */
#ifndef GPUWATT_KERNELS_FORMATS_CSV_LAYOUT_H
#define GPUWATT_KERNELS_FORMATS_CSV_LAYOUT_H

#include "kernels/input/csv_numbers.h"
#include "kernels/workload/column_names.h"
#include "kernels/workload/workload.h"

enum column_role {
    ROLE_ID,
    ROLE_KERNEL,
    ROLE_GPU,
    ROLE_START,
    ROLE_END,
    ROLE_COUNTER_NAME, /* only in the long layout, which has a row for each dispatch and counter */
    ROLE_COUNTER_VALUE,
    ROLE_PROCESS,
    ROLE_RUN, /* a text that is the same for all rows from one run of one process */
    ROLE_TOTAL,
};

/* The columns of the reader's current table. Each number is -1 if there is no such column. */
struct csv_layout {
    struct csv_reader reader;
    struct workload *workload;
    bool only_levels; /* only the counters that a level's formulas need are read, and no times */
    int64_t rows;     /* so far */
    bool is_new;      /* the current row is the first of its table */
    int kernel;       /* the current row's, as an index into the workload's */
    bool has_kernel;  /* the last row that was read named one */
    struct buffer kernel_cell; /* that row's cell, for csv_cell_repeats() */

    int roles[ROLE_TOTAL];
    int *columns;         /* the columns that hold counters */
    int *counters;        /* for each of `columns`, the counter's index in the workload */
    size_t count;         /* of `columns` and `counters` */
    size_t refused_count; /* counters that came after the workload's were final */
    int figures[LAUNCH_FIGURE_COUNT]; /* the column of each launch figure */
    int sizes[2][3]; /* in a kernel trace, the columns of the grid's and the workgroup's X, Y, Z */
};

/* Whether a title is that of the column of kernel names, in any of the profilers' files. */
bool is_kernel_title(const char *title);
/*
 * Whether a counter divides the integral of a level counter. Formulas take it from that level's
 * own pass if they can.
 */
bool is_level_divisor(const char *counter);

/* Opens a file that has a column of kernel names. Call layout_close() even after a failure. */
int layout_open(struct csv_layout *layout, const char *path, struct workload *workload);
/*
 * Advances to the next row that has a kernel, as csv_next() does. The first row of each table sets
 * the columns, and adds the table's counters to the workload.
 */
int layout_next(struct csv_layout *layout);
void layout_close(struct csv_layout *layout);

static inline bool layout_is_long(const struct csv_layout *layout)
{
    return layout->roles[ROLE_COUNTER_NAME] >= 0;
}

/* Reads the current row's dispatch, whose id is the row's number if the file has no ids. */
int layout_read_dispatch(struct csv_layout *layout, struct dispatch *dispatch);
/* Reads the launch figures, in the order of launch_figure_titles. A missing one is NaN. */
int layout_read_figures(struct csv_layout *layout, double figures[LAUNCH_FIGURE_COUNT]);

#endif
