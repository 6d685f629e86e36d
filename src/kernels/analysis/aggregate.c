#include "kernels/analysis/aggregate.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/macros.h"
#include "base/xalloc.h"
#include "kernels/analysis/typical.h"
#include "kernels/eval/evaluator.h"
#include "kernels/workload/scan.h"

#define FEWEST_FOR_THREADS 256 /* dispatches */

/* The state of one kernel during a scan. */
struct kernel_state {
    bool is_name_checked;
    bool is_excluded;
    int64_t launches;
    struct group group;
    struct typical_totals typical;
};

struct aggregator {
    struct analysis *analysis;
    struct kernel_state *kernels; /* indexed like the workload's kernel names */
    size_t kernel_count;
    size_t seen; /* dispatches, before filtering */
    struct evaluator evaluator;
    size_t dispatch_group_count;
};

/* Counts a dispatch in its kernel's group and returns the group, or NULL if it is filtered out. */
static struct group *count_dispatch(struct aggregator *aggregator, const struct dispatch *dispatch)
{
    const struct dispatch_filter *filter = &aggregator->analysis->request->filter;

    while (aggregator->kernel_count <= (size_t)dispatch->kernel)
        PUSH(aggregator->kernels, aggregator->kernel_count);

    struct kernel_state *kernel = &aggregator->kernels[dispatch->kernel];

    if (!kernel->is_name_checked) {
        kernel->group.name = aggregator->analysis->workload.kernels.names.items[dispatch->kernel];
        kernel->is_excluded = !filter_fits_kernel(filter, kernel->group.name);
        kernel->is_name_checked = true;
    }
    aggregator->seen++;
    kernel->launches++;
    if (kernel->is_excluded || !ranges_hold(&filter->ids, dispatch->id) ||
        !ranges_hold(&filter->ordinals, kernel->launches) ||
        !ranges_hold(&filter->gpus, dispatch->gpu))
        return NULL;
    if (kernel->group.count++ == 0)
        kernel->group.first = *dispatch;
    if (dispatch->last_message && (!kernel->group.commented.last_message ||
                                   dispatch->duration_ns > kernel->group.commented.duration_ns))
        kernel->group.commented = *dispatch;
    kernel->group.total_ns += dispatch->duration_ns > 0 ? dispatch->duration_ns : 0;
    return &kernel->group;
}

static int compare_groups(const void *a, const void *b)
{
    const struct group *first = a;
    const struct group *second = b;

    if (first->total_ns != second->total_ns)
        return first->total_ns > second->total_ns ? -1 : 1;
    return strcmp(first->name, second->name);
}

static struct group *rank_kernels(const struct aggregator *aggregator, size_t *count)
{
    struct group *ranked = NEW_ARRAY(struct group, aggregator->kernel_count);

    *count = 0;
    for (size_t i = 0; i < aggregator->kernel_count; i++) {
        if (aggregator->kernels[i].group.count > 0)
            ranked[(*count)++] = aggregator->kernels[i].group;
    }
    qsort(ranked, *count, sizeof(*ranked), compare_groups);
    return ranked;
}

static void visit_for_rank(void *aggregator, const struct dispatch *dispatch, double *values)
{
    (void)values;
    count_dispatch(aggregator, dispatch);
}

/* Applies --kernel-rank. Ranks depend on every dispatch's time, so this needs a scan of its own. */
static int exclude_other_ranks(struct aggregator *aggregator)
{
    struct workload *workload = &aggregator->analysis->workload;
    int *no_places = NEW_ARRAY(int, workload->counters.names.count);
    size_t count;

    memset(no_places, -1, workload->counters.names.count * sizeof(int));

    int result = workload_scan(workload, &(struct scan_request){.places = no_places,
                                                                .visit = visit_for_rank,
                                                                .context = aggregator});
    struct group *ranked = rank_kernels(aggregator, &count);

    for (size_t rank = 0; rank < count; rank++)
        aggregator->kernels[ranked[rank].first.kernel].is_excluded =
            !ranges_hold(&aggregator->analysis->request->filter.ranks, (int64_t)rank);
    for (size_t i = 0; i < aggregator->kernel_count; i++) {
        aggregator->kernels[i].launches = 0;
        aggregator->kernels[i].group = (struct group){.name = aggregator->kernels[i].group.name};
    }
    aggregator->seen = 0;
    free(ranked);
    free(no_places);
    return result;
}

static void add_to_totals(struct group *group, const double *restrict values, size_t count)
{
    if (!group->totals)
        group->totals = NEW_ARRAY(double, count);

    double *restrict totals = group->totals;

    for (size_t i = 0; i < count; i++)
        totals[i] += values[i];
}

static void visit(void *context, const struct dispatch *dispatch, double *values)
{
    struct aggregator *aggregator = context;
    struct analysis *analysis = aggregator->analysis;
    struct group *kernel = count_dispatch(aggregator, dispatch);

    if (!kernel)
        return;
    *PUSH(analysis->dispatches, analysis->dispatch_count) = *dispatch;
    add_to_totals(kernel, values, analysis->program.input_count);
    typical_add(&aggregator->kernels[dispatch->kernel].typical, dispatch, values,
                analysis->limit_input_count);
    if (analysis->request->grouping == BY_DISPATCH) {
        struct group *group = PUSH(analysis->dispatch_groups, aggregator->dispatch_group_count);

        *group = (struct group){.name = kernel->name,
                                .first = *dispatch,
                                .count = 1,
                                .total_ns = dispatch->duration_ns,
                                .median_ns = dispatch->duration_ns};
        add_to_totals(group, values, analysis->program.input_count);
    }
    evaluator_add_row(&aggregator->evaluator, values);
}

static bool needs_values(const struct result *result)
{
    enum table_style style = result->table->style;

    return style == STYLE_QUARTILES || style == STYLE_CHANNEL_QUARTILES || style == STYLE_SPREAD;
}

static void start_tallies(struct aggregator *aggregator)
{
    const struct analysis *analysis = aggregator->analysis;

    evaluator_init(&aggregator->evaluator, &aggregator->analysis->program);
    for (size_t i = 0; i < analysis->result_count; i++) {
        const struct result *result = &analysis->results[i];

        if (result->value.step < 0)
            continue;

        struct tally *tally = evaluator_tally(&aggregator->evaluator, result->value.step);

        tally->keeps_values |= needs_values(result);
        tally->has_deviation |= result->table->style == STYLE_SPREAD;
    }
    for (size_t i = 0; i < analysis->program.step_count; i++) {
        if (analysis->program.steps[i].operation == OP_MEAN)
            evaluator_tally(&aggregator->evaluator, (int)i);
    }
}

static void finalize_tally(void *context, size_t index)
{
    const struct evaluator *evaluator = context;

    tally_finalize(&evaluator->storage[index]);
}

static void finalize_tallies(struct aggregator *aggregator)
{
    struct evaluator *evaluator = &aggregator->evaluator;

    if (aggregator->analysis->dispatch_count >= FEWEST_FOR_THREADS) {
        parallel_for(evaluator->tallied_count, finalize_tally, evaluator);
        return;
    }
    for (size_t i = 0; i < evaluator->tallied_count; i++)
        finalize_tally(evaluator, i);
}

static void take_statistics(struct result *result, const struct tally *tally)
{
    double *statistics = result->statistics;

    statistics[STAT_AVG] = tally_mean(tally);
    statistics[STAT_MIN] = tally_lowest(tally);
    statistics[STAT_MAX] = tally_highest(tally);
    if (result->table->style == STYLE_SPREAD)
        statistics[STAT_DEVIATION] = tally->deviation;
    if (needs_values(result))
        memcpy(&statistics[STAT_Q1], tally->quartiles, sizeof(tally->quartiles));
}

/* A formula that uses mean() has a single value, which is computed here from the final means. */
static void finalize_means(struct aggregator *aggregator)
{
    struct analysis *analysis = aggregator->analysis;
    double *means = NEW_ARRAY(double, analysis->program.step_count);

    for (size_t step = 0; step < analysis->program.step_count; step++) {
        if (aggregator->evaluator.tallies[step])
            means[step] = tally_mean(aggregator->evaluator.tallies[step]);
    }
    program_run(&analysis->program, means);
    for (struct result *result = analysis->results;
         result < ARRAY_END(analysis->results, analysis->result_count); result++) {
        if (result->value.step >= 0 && result->value.uses_mean)
            result->statistics[STAT_AVG] = *program_values(&analysis->program, result->value.step);
    }
    free(means);
}

static void finalize_results(struct aggregator *aggregator)
{
    struct analysis *analysis = aggregator->analysis;
    struct group everything = {0};

    finalize_tallies(aggregator);
    for (size_t i = 0; i < analysis->kernel_count; i++) {
        add_to_totals(&everything, analysis->kernels[i].totals, analysis->program.input_count);
        analysis->total_ns += analysis->kernels[i].total_ns;
    }
    for (struct result *result = analysis->results;
         result < ARRAY_END(analysis->results, analysis->result_count); result++) {
        result->statistics[STAT_PEAK] = analysis_value(analysis, &everything, result->peak);
        if (result->value.step < 0)
            continue;
        take_statistics(result, aggregator->evaluator.tallies[result->value.step]);
        result->statistics[STAT_OVERALL] = analysis_value(analysis, &everything, result->value);
    }
    finalize_means(aggregator);
    analysis->evaluated = NULL;
    free(everything.totals);
    for (size_t i = 0; i < analysis->result_count; i++) {
        double *statistics = analysis->results[i].statistics;

        statistics[STAT_OF_PEAK] = 100 * statistics[STAT_AVG] / statistics[STAT_PEAK];
        statistics[STAT_OVERALL_OF_PEAK] = 100 * statistics[STAT_OVERALL] / statistics[STAT_PEAK];
    }
}

/* Groups the durations by kernel in one array, and takes the median of each kernel's slice. */
static void finalize_medians(struct aggregator *aggregator)
{
    const struct analysis *analysis = aggregator->analysis;
    double *durations = NEW_ARRAY(double, analysis->dispatch_count);
    size_t *ends = NEW_ARRAY(size_t, aggregator->kernel_count);
    size_t start = 0;

    for (size_t i = 0; i < aggregator->kernel_count; start += aggregator->kernels[i++].group.count)
        ends[i] = start;
    for (size_t i = 0; i < analysis->dispatch_count; i++) {
        if (analysis->dispatches[i].duration_ns >= 0)
            durations[ends[analysis->dispatches[i].kernel]++] = analysis->dispatches[i].duration_ns;
    }
    start = 0;
    for (size_t i = 0; i < aggregator->kernel_count; start += aggregator->kernels[i++].group.count)
        aggregator->kernels[i].group.median_ns = quantile(durations + start, ends[i] - start, 0.5);
    free(durations);
    free(ends);
}

static void finalize_typical_totals(struct aggregator *aggregator)
{
    const struct analysis *analysis = aggregator->analysis;

    for (struct kernel_state *kernel = aggregator->kernels;
         kernel < ARRAY_END(aggregator->kernels, aggregator->kernel_count); kernel++) {
        if (kernel->group.count == 0)
            continue;
        kernel->group.typical_totals = NEW_ARRAY(double, analysis->program.input_count);
        typical_finish(&kernel->typical, kernel->group.typical_totals, analysis->limit_input_count);
    }
}

int aggregate_dispatches(struct analysis *analysis)
{
    struct aggregator aggregator = {analysis};
    struct program *program = &analysis->program;
    int result = analysis->request->filter.ranks.count > 0 ? exclude_other_ranks(&aggregator) : 0;

    start_tallies(&aggregator);
    if (result == 0)
        result = workload_scan(&analysis->workload,
                               &(struct scan_request){.places = program->places,
                                                      .place_count = program->input_count,
                                                      .visit = visit,
                                                      .context = &aggregator});
    evaluator_finish(&aggregator.evaluator);
    finalize_medians(&aggregator);
    finalize_typical_totals(&aggregator);
    analysis->kernels = rank_kernels(&aggregator, &analysis->kernel_count);
    if (result == 0 && aggregator.seen == 0)
        result = fail(ENODATA, "%s holds no dispatch", analysis->path);
    else if (result == 0 && analysis->dispatch_count == 0)
        result =
            fail(ENODATA,
                 "none of the %zu dispatches in %s passes the filters; --list-kernels shows them",
                 aggregator.seen, analysis->path);
    if (result == 0)
        finalize_results(&aggregator);
    evaluator_free(&aggregator.evaluator);
    free(aggregator.kernels);
    return result < 0 ? -EBADMSG : 0;
}
