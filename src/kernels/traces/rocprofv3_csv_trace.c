/*
 * rocprofv3's traces as CSV. Each process has a PREFIXkernel_trace.csv, and beside it perhaps files
 * of copies, HIP calls, ROCTx ranges and agents with the same prefix.
 */
#include <strings.h>

#include "base/parse.h"
#include "base/xalloc.h"
#include "kernels/formats/csv_layout.h"
#include "kernels/formats/side_files.h"
#include "kernels/traces/trace_input.h"

struct csv_trace {
    struct workload *workload;
    int process;
    struct agents agents;
};

/* Reads a number, also as in "Agent 2". */
static int64_t integer_in(struct csv_reader *csv, const char *title, int64_t otherwise)
{
    const char *text = csv_titled_cell(csv, title);
    int64_t value;

    scan_prefix(&text, "Agent ");
    return scan_int(&text, &value) ? value : otherwise;
}

static int read_time(struct csv_reader *csv, const char *title, int64_t *time_ns)
{
    int column = csv_column(csv, title);
    struct csv_time time = {NO_TIME};
    int result = *csv_optional_cell(csv, column) ? csv_cell_time(csv, (size_t)column, &time) : 0;

    *time_ns = time.whole;
    return result;
}

static int read_times(struct csv_reader *csv, int64_t *start_ns, int64_t *end_ns)
{
    return read_time(csv, "Start_Timestamp", start_ns) < 0
               ? -EBADMSG
               : read_time(csv, "End_Timestamp", end_ns);
}

static int take_kernel(struct csv_trace *trace, struct csv_layout *layout)
{
    struct csv_reader *csv = &layout->reader;
    double figures[LAUNCH_FIGURE_COUNT];
    struct dispatch dispatch;
    struct gpu_event event = {.correlation = integer_in(csv, "Correlation_Id", NO_CORRELATION),
                              .stream =
                                  integer_in(csv, "Stream_Id", integer_in(csv, "Queue_Id", 0))};

    if (layout_read_dispatch(layout, &dispatch) < 0 || layout_read_figures(layout, figures) < 0 ||
        read_times(csv, &event.start_ns, &event.end_ns) < 0)
        return -EBADMSG;
    event.id = dispatch.id;
    set_launch_figures(&event, figures);
    return add_gpu_event(trace->workload->timeline, &event,
                         trace->workload->kernels.names.items[dispatch.kernel], trace->process,
                         dispatch.gpu);
}

static int take_copy(struct csv_trace *trace, struct csv_reader *csv)
{
    bool goes_to_host = ends_with(csv_titled_cell(csv, "Direction"), "TO_HOST");
    int64_t device = integer_in(csv, goes_to_host ? "Source_Agent_Id" : "Destination_Agent_Id", 0);
    struct gpu_event event = {.type = EVENT_COPY,
                              .correlation = integer_in(csv, "Correlation_Id", NO_CORRELATION),
                              .stream = integer_in(csv, "Stream_Id", 0)};

    if (read_times(csv, &event.start_ns, &event.end_ns) < 0)
        return -EBADMSG;

    const char *direction = csv_titled_cell(csv, "Direction");

    return is_host_copy(direction) ? 0
                                   : add_gpu_event(trace->workload->timeline, &event, direction,
                                                   trace->process, device);
}

static int take_host_event(struct csv_trace *trace, struct csv_reader *csv)
{
    bool is_range = starts_with(csv_titled_cell(csv, "Domain"), "MARKER");
    struct host_event event = {.correlation =
                                   is_range ? NO_CORRELATION
                                            : integer_in(csv, "Correlation_Id", NO_CORRELATION),
                               .thread = integer_in(csv, "Thread_Id", 0),
                               .process = trace->process,
                               .type = is_range ? HOST_OPERATOR : HOST_CALL};

    if (read_times(csv, &event.start_ns, &event.end_ns) < 0)
        return -EBADMSG;
    return add_host_event(trace->workload->timeline, &event, csv_titled_cell(csv, "Function"));
}

static bool is_start_title(const char *title)
{
    return strcasecmp(title, "Start_Timestamp") == 0;
}

static int read_side_file(struct csv_trace *trace, const char *path,
                          int (*take)(struct csv_trace *trace, struct csv_reader *csv))
{
    struct csv_reader csv;
    int result = csv_open(&csv, path, is_start_title);

    while (result >= 0 && (result = csv_next(&csv)) > 0)
        result = take(trace, &csv);
    result =
        warn_if_cut(trace->workload, path, result, csv_is_cut(&csv) || csv.file.bytes_read == 0);
    csv_close(&csv);
    return result;
}

/*
 * Returns the neighbour that has the same prefix as the file of kernels, and then `name`, or NULL.
 */
static const char *find_sibling(const struct strings *neighbours, const char *path,
                                const char *name)
{
    const char *suffix = strcasestr(file_name(path), KERNEL_TRACE_FILE);
    size_t length = suffix ? (size_t)(suffix - file_name(path)) : 0;

    for (size_t i = 0; suffix && i < neighbours->count; i++) {
        const char *other = file_name(neighbours->items[i]);

        if (strncmp(other, file_name(path), length) == 0 && file_fits(other + length, name))
            return neighbours->items[i];
    }
    return NULL;
}

static int read_siblings(struct csv_trace *trace, const char *path)
{
    static const struct {
        const char *name;
        int (*take)(struct csv_trace *trace, struct csv_reader *csv);
    } siblings[] = {{"memory_copy_trace.csv", take_copy},
                    {"hip_api_trace.csv", take_host_event},
                    {"marker_api_trace.csv", take_host_event}};
    struct strings neighbours = {0};

    list_neighbours(path, &neighbours);

    const char *agents = find_sibling(&neighbours, path, "agent_info.csv");

    if (!agents)
        agents = find_file(&neighbours, "*agent_info.csv");

    int result = agents ? agents_read_csv(&trace->agents, agents) : 0;

    for (size_t i = 0; result == 0 && i < ARRAY_LENGTH(siblings); i++) {
        const char *sibling = find_sibling(&neighbours, path, siblings[i].name);

        result = sibling ? read_side_file(trace, sibling, siblings[i].take) : 0;
    }
    strings_free(&neighbours);
    return result;
}

/* Files that were appended to each other are each a process. */
static int read_file(struct workload *workload, const char *path)
{
    struct timeline *timeline = workload->timeline;
    struct csv_trace trace = {.workload = workload, .process = -1};
    size_t first_gpu = timeline->gpu_count;
    struct csv_layout layout;
    int result = layout_open(&layout, path, workload);

    timeline->has_ranges = true;
    while (result >= 0 && (result = layout_next(&layout)) > 0) {
        if (layout.is_new)
            trace.process = timeline_add_process(timeline, TRACE_CLOCK_BOOT);
        result = take_kernel(&trace, &layout);
    }
    result = warn_if_cut(workload, path, result, csv_is_cut(&layout.reader));
    layout_close(&layout);
    if (result == 0 && trace.process >= 0)
        result = read_siblings(&trace, path);
    describe_traced_agents(workload, first_gpu, &trace.agents);
    agents_free(&trace.agents);
    return result;
}

static int load(struct workload *workload, const struct profile_files *files)
{
    workload->lists_absent_metrics = true;
    return load_traces(workload, files, read_file, HOW_TO_TRACE_WITH_ROCPROFV3);
}

/* Only a trace gives the grid by its sides. */
static bool detect(struct file_probe *probe)
{
    const struct strings *titles = probe_titles(probe);
    bool has_sides = false;

    for (size_t i = 0; i < titles->count; i++) {
        if (strcasecmp(titles->items[i], "Counter_Name") == 0)
            return false;
        has_sides |= strcasecmp(titles->items[i], "Grid_Size_X") == 0;
    }
    return has_sides || (titles->count > 0 && file_fits(probe->path, "*" KERNEL_TRACE_FILE));
}

const struct profile_format rocprofv3_trace_format = {
    .name = "*" KERNEL_TRACE_FILE,
    .files = "*" KERNEL_TRACE_FILE,
    .companions = "*agent_info.csv,*_api_trace.csv,*copy_trace.csv,*_stats.csv",
    .detect = detect,
    .load = load,
};
