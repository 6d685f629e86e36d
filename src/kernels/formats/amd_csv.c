#include "kernels/formats/amd_csv.h"

#include "kernels/formats/csv_layout.h"

struct csv_loader {
    struct counter_runs *runs;
    struct csv_layout layout;
    /* These cells are the previous row's. */
    struct buffer process_cell;
    struct buffer run_cell;
};

static void select_run(struct csv_loader *load)
{
    struct csv_layout *layout = &load->layout;
    struct csv_reader *reader = &layout->reader;
    bool is_same_process =
        csv_cell_repeats(reader, layout->roles[ROLE_PROCESS], &load->process_cell);
    bool is_same_run = csv_cell_repeats(reader, layout->roles[ROLE_RUN], &load->run_cell);
    struct buffer key = {0};

    if (!layout->is_new && is_same_process && is_same_run)
        return;
    buffer_printf(&key, "%s ", csv_optional_cell(reader, layout->roles[ROLE_PROCESS]));
    buffer_printf(&key, "%s %zu", csv_optional_cell(reader, layout->roles[ROLE_RUN]),
                  reader->table);
    runs_select(load->runs, reader->path, buffer_text(&key));
    buffer_free(&key);
}

/* Stores everything in a dispatch's first row except Counter_Value. */
static int begin_dispatch(struct csv_loader *load, struct stored_dispatch *stored)
{
    struct csv_layout *layout = &load->layout;
    double figures[LAUNCH_FIGURE_COUNT];

    for (size_t i = 0; i < layout->count; i++) {
        double value;

        if (csv_cell_number(&layout->reader, (size_t)layout->columns[i], &value) < 0)
            return -EBADMSG;
        store_add_value(stored, layout->counters[i], 0, value);
    }
    if (layout->sizes[FIGURE_GRID][0] < 0)
        return 0;
    if (layout_read_figures(layout, figures) < 0)
        return -EBADMSG;
    runs_add_figures(load->runs, stored, figures);
    return 0;
}

static int load_row(struct csv_loader *load)
{
    struct csv_layout *layout = &load->layout;
    struct dispatch dispatch;
    bool is_new;
    double value;

    if (layout_read_dispatch(layout, &dispatch) < 0)
        return -EBADMSG;
    select_run(load);
    if (!layout_is_long(layout))
        return begin_dispatch(load, runs_add_dispatch(load->runs, &dispatch));

    struct stored_dispatch *stored = runs_find_dispatch(load->runs, &dispatch, &is_new);

    if ((is_new && begin_dispatch(load, stored) < 0) ||
        csv_cell_number(&layout->reader, (size_t)layout->roles[ROLE_COUNTER_VALUE], &value) < 0)
        return -EBADMSG;
    return runs_add_reading(load->runs, stored,
                            csv_optional_cell(&layout->reader, layout->roles[ROLE_COUNTER_NAME]),
                            value, dispatch.duration_ns);
}

int load_amd_csv(struct counter_runs *runs, const char *path)
{
    struct csv_loader load = {.runs = runs};
    int result = layout_open(&load.layout, path, runs->workload);

    load.layout.only_levels = runs->streamed_count > 0;
    while (result >= 0 && (result = layout_next(&load.layout)) > 0)
        result = load_row(&load);
    layout_close(&load.layout);
    buffer_free(&load.process_cell);
    buffer_free(&load.run_cell);
    return result;
}
