/* `gpuwatt analyze`: turns the flags into a request, analyses each workload, and picks a view. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/macros.h"
#include "base/xalloc.h"
#include "cli/common/messages.h"
#include "cli/common/output.h"
#include "cli/options/filter_options.h"
#include "jobs/history/power_logs.h"
#include "kernels/input/pipe_copy.h"
#include "views/analysis/cell_export.h"
#include "views/analysis/comparison.h"
#include "views/analysis/first_screen.h"
#include "views/analysis/groups.h"
#include "views/analysis/panels.h"
#include "views/analysis/reference.h"
#include "views/analysis/trace_screen.h"
#include "views/pages/pages.h"

#define FIRST_SCREEN_KERNELS 5
#define USUAL_TOP 10
#define DRAWN_KERNELS 50
#define MOST_DECIMALS 17
/* The metrics that are compared by default between an AMD and an NVIDIA workload. */
#define PORTABLE_METRICS                                                                          \
    "0.1,valu.flop_rate,mfma.f16_rate,mfma.bf16_rate,mfma.busy,valu.busy,occupancy.achieved,"     \
    "launch.grid_size,launch.workgroup_size,lds.conflicts_per_access,l1.hit_rate,l2.hit_rate,l2." \
    "bandwidth,dram.bandwidth,dram.load"

static int64_t next_report_ns;
static bool has_reported;

static void report_progress(uint64_t bytes)
{
    if (monotonic_ns() < next_report_ns)
        return;
    fprintf(stderr, "\rreading: %s\033[K", format_bytes((double)bytes).text);
    next_report_ns = monotonic_ns() + SECOND / 5;
    has_reported = true;
}

static bool is_for_people(const struct invocation *invocation)
{
    return invocation->format == FORMAT_TEXT || invocation->format == FORMAT_MARKDOWN;
}

static bool is_drawn(const struct invocation *invocation)
{
    return invocation->format == FORMAT_HTML || invocation->format == FORMAT_SVG;
}

static int check_drawing(const struct invocation *invocation, struct request *request)
{
    if (request->grouping != BY_NOTHING || option_number(invocation, OPTION_LIST_METRICS) ||
        option_number(invocation, OPTION_LIST_KERNELS))
        return fail(EINVAL, "--by, --list-metrics and --list-kernels write neither html nor svg");
    if (invocation->format == FORMAT_SVG && invocation->operand_count > 2)
        return fail(EINVAL, "a roofline shows one workload, or a baseline and one other");
    if (invocation->format == FORMAT_SVG)
        request->metrics = "4";
    return 0;
}

static int check_corrections(const struct strings *corrections, size_t workload_count)
{
    for (size_t i = 0; i < corrections->count; i++) {
        size_t position;

        if (scan_workload_letter(&(const char *){corrections->items[i]}, &position) &&
            position >= workload_count)
            return fail(EINVAL, "--set %s: the workloads are A to %c", corrections->items[i],
                        'A' + (int)workload_count - 1);
    }
    return 0;
}

static int get_trace_options(const struct invocation *invocation, struct request *request,
                             struct power_logs *power)
{
    if (ranges_parse(&request->steps, "--step", option_text(invocation, OPTION_STEP)) < 0)
        return -EINVAL;
    if (request->steps.count > 1)
        return fail(EINVAL, "--step takes one range, as in 3-10, or 3- for 3 and later");
    if (!option_is_set(invocation, OPTION_RUN))
        return 0;
    if (invocation->operand_count != 1 || request->grouping != BY_NOTHING)
        return fail(EINVAL, "--run takes one trace, and no --by");
    request->power = power;
    return read_power_logs(option_text(invocation, OPTION_RUN), power) < 0 ? -EBADMSG : 0;
}

static bool reads_standard_input(const struct invocation *invocation)
{
    for (char *const *path = invocation->operands; *path; path++) {
        if (strcmp(*path, STANDARD_INPUT) == 0)
            return true;
    }
    return false;
}

static int fill_request(const struct invocation *invocation, struct request *request)
{
    bool is_reference =
        option_is_set(invocation, OPTION_EXPLAIN) || option_number(invocation, OPTION_LIST_METRICS);

    *request = (struct request){
        .nodes = option_text(invocation, OPTION_NODE),
        .normalisation = get_normalisation(invocation),
        .metrics =
            option_text(invocation, option_is_set(invocation, OPTION_EXPLAIN) ? OPTION_EXPLAIN
                                                                              : OPTION_METRICS),
        .grouping = option_is_set(invocation, OPTION_BY)
                        ? BY_KERNEL + (enum grouping)option_number(invocation, OPTION_BY)
                        : BY_NOTHING,
        .catalogs = option_list(invocation, OPTION_CATALOG),
        .corrections = option_list(invocation, OPTION_SET),
        .progress = isatty(STDERR_FILENO) ? report_progress : NULL,
    };
    if (option_number(invocation, OPTION_LIST_KERNELS))
        request->metrics = "0.1";
    request->only_limits = is_for_people(invocation) && !is_reference && !*request->metrics &&
                           request->grouping == BY_NOTHING &&
                           !option_number(invocation, OPTION_ALL);
    if (invocation->operand_count == 0 && !is_reference)
        return fail(EINVAL, "analyze needs the path of a workload");
    if (invocation->operand_count > 1 && (is_reference || request->grouping != BY_NOTHING))
        return fail(EINVAL, "--by, --explain and --list-metrics take one workload");
    if (option_is_set(invocation, OPTION_EXPLAIN) && !is_for_people(invocation))
        return fail(EINVAL,
                    "--explain writes text or markdown; --list-metrics --json has the formulas");
    if (strings_contain(&request->catalogs, STANDARD_INPUT) && reads_standard_input(invocation))
        return fail(EINVAL, "standard input can be the workload or the catalogue, but not both");
    if (is_drawn(invocation) && check_drawing(invocation, request) < 0)
        return -EINVAL;
    if (check_corrections(&request->corrections, (size_t)MAX(invocation->operand_count, 1)) < 0)
        return -EINVAL;
    return get_dispatch_filter(invocation, OPTION_GPU_ID, &request->filter);
}

static struct view_options view_options_of(const struct invocation *invocation,
                                           const struct request *request)
{
    static const char *const time_units[] = {NULL, "ns", "us", "ms", "s"};
    struct view_options view = {
        .decimals = (int)MIN(option_number(invocation, OPTION_DECIMALS), MOST_DECIMALS),
        .time_unit = time_units[option_number(invocation, OPTION_TIME_UNIT)],
        .top = request->only_limits ? FIRST_SCREEN_KERNELS : USUAL_TOP,
        .full_names = option_number(invocation, OPTION_FULL_NAMES),
    };

    if (option_number(invocation, OPTION_LIST_KERNELS))
        view.top = SIZE_MAX;
    if (is_drawn(invocation))
        view.top = DRAWN_KERNELS;
    if (option_is_set(invocation, OPTION_TOP))
        view.top = (size_t)option_number(invocation, OPTION_TOP);
    return view;
}

static void print_for_people(const struct invocation *invocation, const struct request *request,
                             struct analysis *analyses, size_t count, struct output *output)
{
    struct view_options view = view_options_of(invocation, request);
    struct document document = {0};

    if (option_is_set(invocation, OPTION_EXPLAIN))
        explanation(analyses, &view, &document);
    else if (option_number(invocation, OPTION_LIST_METRICS))
        catalog_document(analyses, &document);
    else if (request->grouping != BY_NOTHING)
        groups_document(analyses, &view, &document);
    else if (count > 1)
        comparison(analyses, count, &view, &document);
    else if (request->only_limits && analyses->trace)
        trace_first_screen(analyses, &view, &document);
    else
        (request->only_limits ? first_screen : all_panels)(analyses, &view, &document);
    output_document_as(output, invocation->format, &document);
}

static void print_for_programs(const struct invocation *invocation, const struct request *request,
                               struct analysis *analyses, size_t count, struct output *output)
{
    struct json json = output_json(output);
    bool is_json = invocation->format == FORMAT_JSON;

    if (option_number(invocation, OPTION_LIST_METRICS))
        is_json ? catalog_json(analyses, &json) : catalog_csv(analyses, &output->pending);
    else if (request->grouping != BY_NOTHING)
        is_json ? groups_json(analyses, &json) : groups_csv(analyses, &output->pending);
    else
        is_json ? analyses_json(analyses, count, &json)
                : analyses_csv(analyses, count, &output->pending);
}

static bool are_all_traces(const struct analysis *analyses, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!analyses[i].trace)
            return false;
    }
    return true;
}

static int print(const struct invocation *invocation, const struct request *request,
                 struct analysis *analyses, size_t count, struct output *output)
{
    struct view_options view = view_options_of(invocation, request);

    if (is_drawn(invocation) && are_all_traces(analyses, count)) {
        if (invocation->format == FORMAT_SVG)
            put_streams_picture(&analyses[count - 1], true, &output->pending);
        else
            put_trace_page(analyses, count, &view, &output->pending);
        return 0;
    }
    if (invocation->format == FORMAT_SVG)
        return put_roofline_picture(&analyses[count - 1], count > 1 ? analyses : NULL, &view, true,
                                    &output->pending);
    if (invocation->format == FORMAT_HTML)
        put_workload_page(analyses, count, &view, option_number(invocation, OPTION_SHOW_COMMANDS),
                          &output->pending);
    else
        (is_for_people(invocation) ? print_for_people : print_for_programs)(
            invocation, request, analyses, count, output);
    return 0;
}

static void print_warnings(const struct analysis *analyses, size_t count)
{
    struct output output = standard_error();
    struct document document = {0};

    for (const struct analysis *analysis = analyses; analysis < ARRAY_END(analyses, count);
         analysis++) {
        for (size_t i = 0; i < analysis->warnings.count; i++) {
            log_to_file(LOG_WARNING, analysis->warnings.items[i]);
            document_add(&document, BLOCK_WARNING, "%s%s%s", count > 1 ? analysis->path : "",
                         count > 1 ? ": " : "", analysis->warnings.items[i]);
        }
    }
    /* In a pipe, warnings are not wrapped, so that each is one line that starts with "warning". */
    document_write_text(
        &document, output_is_terminal(&output) ? output_style(&output) : (struct text_style){0},
        &output.pending);
    document_free(&document);
    output_close(&output);
}

static int analyse(const struct invocation *invocation, struct request *request,
                   struct analysis *analyses, size_t count)
{
    int result = 0;

    next_report_ns = monotonic_ns() + SECOND;
    for (size_t i = 0; result == 0 && i < count; i++) {
        analyses[i].position = i;
        result = analysis_open(&analyses[i], invocation->operands[i], request);
    }
    if (request->only_limits && are_of_both_vendors(analyses, count)) {
        request->metrics = PORTABLE_METRICS;
        request->only_limits = false;
    }
    for (size_t i = 0; result == 0 && i < count; i++) {
        result = analysis_plan(&analyses[i]);
        if (result == 0 && invocation->operands[i] &&
            !option_number(invocation, OPTION_LIST_METRICS))
            result = analysis_run(&analyses[i]);
    }
    if (has_reported)
        fputs("\r\033[K", stderr);
    if (result == 0 && option_is_set(invocation, OPTION_EXPLAIN) && analyses->result_count == 0)
        return fail(EINVAL, "--explain takes the name or id of a metric");
    return result;
}

static int command_analyze(const struct invocation *invocation)
{
    size_t count = (size_t)MAX(invocation->operand_count, 1);
    struct analysis *analyses = NEW_ARRAY(struct analysis, count);
    struct output output = chosen_output(invocation);
    struct request request;
    int result = fill_request(invocation, &request);
    struct power_logs power = {0};
    int status;

    if (result == 0)
        result = get_trace_options(invocation, &request, &power);
    if (result == 0)
        result = analyse(invocation, &request, analyses, count);
    if (result == 0)
        result = print(invocation, &request, analyses, count, &output);
    if (result < 0) {
        status = log_failure(result == -EINVAL ? EXIT_USAGE : EXIT_FAILURE, "%s", last_error());
    } else {
        status = output_close(&output);
        if (option_number(invocation, OPTION_LOG_LEVEL) >= LOG_WARNING)
            print_warnings(analyses, count);
    }
    for (size_t i = 0; i < count; i++)
        analysis_free(&analyses[i]);
    free(analyses);
    strings_free(&request.catalogs);
    strings_free(&request.corrections);
    filter_free(&request.filter);
    free(request.steps.items);
    power_logs_free(&power);
    return status;
}

const struct command analyze_command = {
    .name = "analyze",
    .summary = "Say where a trace's time went, or what limits a profile's kernels",
    .doc_page = "analyzing",
    .operands = "PATH...",
    .max_operands = MOST_COMPARED,
    .formats = TEXT_AND_JSON | FORMAT_BIT(FORMAT_CSV) | FORMAT_BIT(FORMAT_MARKDOWN) |
               FORMAT_BIT(FORMAT_HTML) | FORMAT_BIT(FORMAT_SVG),
    .options = OPTIONS(BASIC_OPTIONS, OUTPUT_OPTIONS, KERNEL_OPTIONS, SERVER_OPTIONS, OPTION_ALL,
                       OPTION_KERNEL_RANK, OPTION_GPU_ID, OPTION_NODE, OPTION_NORM, OPTION_BY,
                       OPTION_SET, OPTION_LIST_METRICS, OPTION_LIST_KERNELS, OPTION_EXPLAIN,
                       OPTION_TOP, OPTION_TIME_UNIT, OPTION_DECIMALS, OPTION_FULL_NAMES,
                       OPTION_SHOW_COMMANDS, OPTION_GUI, OPTION_STEP, OPTION_RUN),
    .run = command_analyze,
};
