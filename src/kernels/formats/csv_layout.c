#include "kernels/formats/csv_layout.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/parse.h"
#include "base/xalloc.h"

static const char *const role_names[ROLE_TOTAL][2] = {
    [ROLE_ID] = {"DISPATCH_ID", "INDEX"},
    [ROLE_KERNEL] = {"KERNEL_NAME", "KERNELNAME"},
    [ROLE_GPU] = {"GPU_ID", "AGENT_ID"},
    [ROLE_START] = {"START_TIMESTAMP", "BEGINNS"},
    [ROLE_END] = {"END_TIMESTAMP", "ENDNS"},
    [ROLE_COUNTER_NAME] = {"COUNTER_NAME"},
    [ROLE_COUNTER_VALUE] = {"COUNTER_VALUE"},
    [ROLE_PROCESS] = {"PROCESS_ID", "PID"},
    [ROLE_RUN] = {"GUID"},
};

bool is_kernel_title(const char *title)
{
    char name[COUNTER_NAME_SIZE];

    normalise_name(title, name);
    return is_name_among(name, role_names[ROLE_KERNEL], ARRAY_LENGTH(role_names[0]));
}

bool is_level_divisor(const char *counter)
{
    static const char *const divisors[] = {"GRBM_GUI_ACTIVE", "SQ_IFETCH",     "SQ_INSTS_LDS",
                                           "SQ_INSTS_SMEM",   "SQ_INSTS_VMEM", "SQC_DCACHE_REQ"};

    return is_name_among(counter, divisors, ARRAY_LENGTH(divisors));
}

/* Prefixes, because the tools that join passes number their repeated columns. */
static bool is_bookkeeping(const char *name)
{
    static const char *const prefixes[] = {
        "QUEUE",     "STREAM",    "THREAD_ID", "TID",       "PID",   "PROCESS", "CORRELATION",
        "KERNEL",    "DISPATCH",  "COMPLETE",  "DURATION",  "BEGIN", "END",     "START",
        "GPU_ID",    "GRID_SIZE", "WORKGROUP", "WAVE_SIZE", "SIG",   "OBJ",     "FBAR",
        "XCC_INDEX", "UNNAMED",   "INDEX",     "NODE"};

    return !*name || has_any_prefix(name, prefixes, ARRAY_LENGTH(prefixes));
}

/* Records what a column is for, and returns false if it is for nothing known. */
static bool assign_role(struct csv_layout *layout, const char *name, int column)
{
    static const char *const sizes[] = {"GRID_SIZE_", "WORKGROUP_SIZE_"};
    int figure = find_launch_figure(name);
    bool is_known = figure >= 0;

    if (figure >= 0 && layout->figures[figure] < 0)
        layout->figures[figure] = column;
    for (enum column_role role = 0; role < ROLE_TOTAL; role++) {
        bool fits = is_name_among(name, role_names[role], ARRAY_LENGTH(role_names[0]));

        if (fits && layout->roles[role] < 0)
            layout->roles[role] = column;
        is_known |= fits;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++) {
        const char *axis = name;

        if (scan_prefix(&axis, sizes[i]) && *axis >= 'X' && *axis <= 'Z' && !axis[1])
            layout->sizes[i][*axis - 'X'] = column;
    }
    return is_known || is_bookkeeping(name);
}

/* A column of an unknown name, such as a derived counter's, counts if it starts with a number. */
static bool holds_counter(struct csv_layout *layout, const char *title, int column)
{
    char name[COUNTER_NAME_SIZE];
    double value;

    /* A wide file has a thousand such columns. */
    if (is_of_hardware_block(title) && !layout->only_levels)
        return true;
    normalise_name(title, name);
    if (!is_of_hardware_block(name) && assign_role(layout, name, column))
        return is_launch_figure(name) && !layout->only_levels;
    if (layout->only_levels)
        return strstr(name, "_ACCUM") || is_level_divisor(name);
    return is_of_hardware_block(name) ||
           (!layout_is_long(layout) && (size_t)column < layout->reader.cell_count &&
            csv_cell_number(&layout->reader, (size_t)column, &value) == 0 && !isnan(value));
}

/*
 * Returns the counter of a column, as workload_add_counter() does. A header is read more than once,
 * so the counter after that of the previous column is tried first.
 */
static int counter_of(struct csv_layout *layout, const char *title)
{
    struct workload *workload = layout->workload;
    size_t next = layout->count > 0 ? (size_t)layout->counters[layout->count - 1] + 1 : 0;

    if (next < workload->counters.names.count && strcmp(workload_title(workload, next), title) == 0)
        return (int)next;
    return workload_add_counter(workload, title);
}

static int find_columns(struct csv_layout *layout)
{
    const struct strings *header = &layout->reader.header;
    bool *is_taken = NEW_ARRAY(bool, layout->workload->counters.names.count + header->count);

    layout->columns = alloc_or_exit(alloc_resize(layout->columns, header->count, sizeof(int)));
    layout->counters = alloc_or_exit(alloc_resize(layout->counters, header->count, sizeof(int)));
    layout->count = 0;
    memset(layout->roles, -1, sizeof(layout->roles));
    memset(layout->sizes, -1, sizeof(layout->sizes));
    memset(layout->figures, -1, sizeof(layout->figures));
    for (size_t i = 0; i < header->count; i++) {
        if (!holds_counter(layout, header->items[i], (int)i))
            continue;

        int counter = counter_of(layout, header->items[i]);

        layout->refused_count += counter == NOT_FOUND;
        if (counter == NOT_FOUND || is_taken[counter])
            continue;
        is_taken[counter] = true;
        layout->columns[layout->count] = (int)i;
        layout->counters[layout->count++] = counter;
    }
    free(is_taken);
    if (layout_is_long(layout) != (layout->roles[ROLE_COUNTER_VALUE] >= 0))
        return fail(EBADMSG, "%s has only one of Counter_Name and Counter_Value",
                    layout->reader.path);
    if (layout_is_long(layout) && layout->roles[ROLE_ID] < 0)
        return fail(EBADMSG, "%s has no column Dispatch_ID", layout->reader.path);
    return 0;
}

int layout_open(struct csv_layout *layout, const char *path, struct workload *workload)
{
    *layout = (struct csv_layout){.workload = workload};
    return csv_open(&layout->reader, path, is_kernel_title);
}

/* Sets `kernel`, unless the row names none. */
static bool find_kernel(struct csv_layout *layout)
{
    int column = layout->roles[ROLE_KERNEL];

    if (csv_cell_repeats(&layout->reader, column, &layout->kernel_cell) && layout->has_kernel)
        return true;

    const char *name = csv_optional_cell(&layout->reader, column);

    layout->has_kernel = workload_accepts_name(layout->workload, name, layout->reader.path);
    if (layout->has_kernel)
        layout->kernel = (int)intern_or_exit(&layout->workload->kernels, name);
    return layout->has_kernel;
}

int layout_next(struct csv_layout *layout)
{
    struct csv_reader *reader = &layout->reader;
    size_t table = layout->rows > 0 ? reader->table : SIZE_MAX;
    int result;

    layout->is_new = false;
    while ((result = csv_next(reader)) > 0) {
        if (reader->table != table && find_columns(layout) < 0)
            return -EBADMSG;
        layout->is_new |= reader->table != table;
        table = reader->table;
        if (find_kernel(layout))
            break;
    }
    layout->rows += result > 0;
    return result;
}

void layout_close(struct csv_layout *layout)
{
    free(layout->columns);
    free(layout->counters);
    buffer_free(&layout->kernel_cell);
    csv_close(&layout->reader);
}

/* rocprofv3 may write "Agent 9". */
static int read_identifier(struct csv_reader *reader, int column, int64_t *number)
{
    double value = 0;

    if (column >= 0 && csv_cell_plain_number(reader, (size_t)column, false, &value)) {
        *number = (int64_t)value;
        return 0;
    }

    const char *text = csv_optional_cell(reader, column);

    if (!*text || (strncasecmp(text, "Agent ", 6) == 0 && parse_int(text + 6, number)))
        return 0;
    if (csv_cell_number(reader, (size_t)column, &value) < 0 || !(fabs(value) < 0x1p62))
        return csv_refuse_cell(reader, (size_t)column, "not an id");
    *number = (int64_t)value;
    return 0;
}

static int read_duration(struct csv_layout *layout, double *duration_ns)
{
    struct csv_time times[2];

    *duration_ns = NAN;
    for (int i = 0; i < 2; i++) {
        int column = layout->roles[i ? ROLE_END : ROLE_START];

        if (layout->only_levels || !*csv_optional_cell(&layout->reader, column))
            return 0;
        if (csv_cell_time(&layout->reader, (size_t)column, &times[i]) < 0)
            return -EBADMSG;
        layout->workload->has_rounded_times |= times[i].is_rounded;
    }
    *duration_ns =
        (double)(times[1].whole - times[0].whole) + (times[1].fraction - times[0].fraction);
    return 0;
}

static int read_optional(struct csv_layout *layout, int column, double *value)
{
    return column < 0 ? 0 : csv_cell_number(&layout->reader, (size_t)column, value);
}

/* The first two figures are the grid and workgroup sizes, which a trace gives as X, Y and Z. */
static int read_figure(struct csv_layout *layout, size_t figure, double *value)
{
    bool has_sides = figure < ARRAY_LENGTH(layout->sizes) && layout->sizes[figure][0] >= 0;

    *value = has_sides ? 1 : NAN;
    for (size_t axis = 0; has_sides && axis < ARRAY_LENGTH(layout->sizes[0]); axis++) {
        double side = 1;

        if (read_optional(layout, layout->sizes[figure][axis], &side) < 0)
            return -EBADMSG;
        *value *= side;
    }
    return read_optional(layout, layout->figures[figure], value);
}

int layout_read_figures(struct csv_layout *layout, double figures[LAUNCH_FIGURE_COUNT])
{
    int result = 0;

    for (size_t i = 0; result == 0 && i < LAUNCH_FIGURE_COUNT; i++)
        result = read_figure(layout, i, &figures[i]);
    return result;
}

int layout_read_dispatch(struct csv_layout *layout, struct dispatch *dispatch)
{
    struct csv_reader *reader = &layout->reader;

    *dispatch = (struct dispatch){.id = layout->rows - 1, .kernel = layout->kernel};
    if (read_identifier(reader, layout->roles[ROLE_ID], &dispatch->id) < 0 ||
        read_identifier(reader, layout->roles[ROLE_GPU], &dispatch->gpu) < 0 ||
        read_figure(layout, FIGURE_GRID, &dispatch->grid) < 0)
        return -EBADMSG;
    if (isnan(dispatch->grid))
        dispatch->grid = 0;
    return read_duration(layout, &dispatch->duration_ns);
}
