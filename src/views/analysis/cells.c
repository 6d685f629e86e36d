#include "views/analysis/cells.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/parse.h"
#include "kernels/analysis/checks.h"
#include "kernels/analysis/messages.h"
#include "render/units.h"
#include "views/analysis/trace_tables.h"

struct cell_walk {
    struct analysis *analysis;
    cell_visitor *visit;
    void *context;
    struct buffer *unit; /* holds the result of unit_of() */
};

const struct statistic_column *columns_of(enum table_style style)
{
    static const struct statistic_column ranges[] = {
        {"overall", STAT_OVERALL}, {"avg", STAT_AVG}, {"min", STAT_MIN}, {"max", STAT_MAX}, {NULL}};
    static const struct statistic_column peaks[] = {{"overall", STAT_OVERALL},
                                                    {"overall_pct_of_peak", STAT_OVERALL_OF_PEAK},
                                                    {"avg", STAT_AVG},
                                                    {"peak", STAT_PEAK},
                                                    {"pct_of_peak", STAT_OF_PEAK},
                                                    {NULL}};
    static const struct statistic_column values[] = {
        {"overall", STAT_OVERALL}, {"avg", STAT_AVG}, {"value", STAT_AVG}, {NULL}};
    static const struct statistic_column quartiles[] = {
        {"overall", STAT_OVERALL}, {"min", STAT_MIN}, {"q1", STAT_Q1}, {"median", STAT_MEDIAN},
        {"q3", STAT_Q3},           {"max", STAT_MAX}, {NULL}};
    static const struct statistic_column spread[] = {{"overall", STAT_OVERALL},   {"avg", STAT_AVG},
                                                     {"std_dev", STAT_DEVIATION}, {"min", STAT_MIN},
                                                     {"max", STAT_MAX},           {NULL}};
    static const struct statistic_column *const by_style[] = {[STYLE_RANGES] = ranges,
                                                              [STYLE_PEAKS] = peaks,
                                                              [STYLE_VALUES] = values,
                                                              [STYLE_CHART] = values,
                                                              [STYLE_SPREAD] = spread,
                                                              [STYLE_QUARTILES] = quartiles,
                                                              [STYLE_CHANNEL_QUARTILES] =
                                                                  quartiles};

    return style == STYLE_KERNELS || style == STYLE_CHANNELS ? ranges : by_style[style];
}

const struct result *table_end(const struct analysis *analysis, const struct result *first)
{
    const struct result *end = first;

    while (end < analysis->results + analysis->result_count && end->table == first->table)
        end++;
    return end;
}

static const char *energy_note(const struct analysis *analysis)
{
    return analysis->trace && analysis->trace->energy.is_simulated ? "estimate, simulated"
                                                                   : "estimate";
}

static void visit_kernel(const struct cell_walk *walk, size_t rank)
{
    const struct group *kernel = &walk->analysis->kernels[rank];
    const struct energy_part *part = energy_part_of_kernel(walk->analysis, kernel);
    struct short_text id = short_printf("0.1.%zu", rank);
    const struct cell cells[] = {
        {.column = "count", .unit = "", .value = (double)kernel->count},
        {.column = "sum", .unit = "ns", .value = kernel->total_ns},
        {.column = "mean", .unit = "ns", .value = kernel->total_ns / (double)kernel->count},
        {.column = "median", .unit = "ns", .value = kernel->median_ns},
        {.column = "pct", .unit = "%", .value = 100 * kernel->total_ns / walk->analysis->total_ns},
        {.column = "limit", .unit = "", .value = NAN, .text = main_limit(walk->analysis, kernel)},
        {.column = "energy",
         .unit = "J",
         .value = kernel_joules(walk->analysis, kernel).value,
         .note = part && part->reason ? part->reason : energy_note(walk->analysis)},
    };
    size_t count = ARRAY_LENGTH(cells) - !part;

    for (size_t i = 0; i < count; i++) {
        struct cell cell = cells[i];

        cell.id = id.text;
        cell.name = "kernel.time";
        cell.metric = kernel->name;
        cell.is_of_kernel = true;
        walk->visit(&cell, walk->context);
    }
}

/* A row's cells have its label as their metric, and are named after the table. */
static void visit_trace_table(const struct cell_walk *walk, const struct trace_table *table)
{
    struct trace_row row = {0};

    for (size_t i = 0; trace_row_at(table, walk->analysis->trace, i, &row); i++) {
        struct short_text id = short_printf("%s.%zu", table->id, i);

        FOR_EACH_TRACE_COLUMN(column, table)
        {
            size_t place = (size_t)(column - table->columns);

            if (column->key)
                walk->visit(&(struct cell){.id = id.text,
                                           .name = table->key,
                                           .metric = buffer_text(&row.label),
                                           .column = column->key,
                                           .unit = trace_unit(column),
                                           .value = row.numbers[place],
                                           .text = row.texts[place].data,
                                           .note = column->type == TRACE_JOULES &&
                                                           !isnan(row.numbers[place])
                                                       ? energy_note(walk->analysis)
                                                       : NULL,
                                           .is_of_kernel = true},
                            walk->context);
        }
    }
}

static void visit_dispatch(const struct cell_walk *walk, size_t index)
{
    const struct dispatch *dispatch = &walk->analysis->dispatches[index];
    const char *name = walk->analysis->workload.kernels.names.items[dispatch->kernel];
    struct short_text id = short_printf("0.2.%zu", index);
    struct cell cells[] = {
        {.column = "dispatch_id", .unit = "", .value = (double)dispatch->id},
        {.column = "gpu_id", .unit = "", .value = (double)dispatch->gpu},
        {.column = "duration", .unit = "ns", .value = dispatch->duration_ns},
    };

    for (size_t i = 0; i < ARRAY_LENGTH(cells); i++) {
        cells[i].id = id.text;
        cells[i].name = "dispatch";
        cells[i].metric = name;
        walk->visit(&cells[i], walk->context);
    }
}

static void visit_messages(const struct cell_walk *walk, size_t rank)
{
    const struct group *kernel = &walk->analysis->kernels[rank];
    const struct profiler_message **messages = list_messages(walk->analysis, kernel);
    struct short_text id = short_printf("0.3.%zu", rank);

    for (size_t i = 0; messages[i]; i++)
        walk->visit(&(struct cell){.id = id.text,
                                   .name = "profiler.message",
                                   .metric = kernel->name,
                                   .column = messages[i]->rule,
                                   .unit = "%",
                                   .value = messages[i]->speedup_pct,
                                   .note = messages[i]->text,
                                   .is_of_kernel = true},
                    walk->context);
    free(messages);
}

static void visit_system(const struct cell_walk *walk)
{
    const struct sysinfo *info = &walk->analysis->workload.sysinfo;

    for (size_t i = 0; i < info->values.count; i++) {
        const char *key = info->keys.names.items[i];
        double number = is_sysinfo_figure(key) ? sysinfo_number(info, key) : NAN;
        struct short_text id = short_printf("1.1.%zu", i);

        if (!starts_with(key, MEASURED_PREFIX))
            walk->visit(&(struct cell){.id = id.text,
                                       .name = key,
                                       .metric = key,
                                       .column = "value",
                                       .unit = "",
                                       .value = number,
                                       .text = isnan(number) ? info->values.items[i] : NULL},
                        walk->context);
    }
}

static const char *unit_of(const struct cell_walk *walk, const struct term *term)
{
    buffer_truncate(walk->unit, 0);
    put_unit(walk->analysis, term, walk->unit);
    return buffer_text(walk->unit);
}

static void visit_kernel_table(const struct cell_walk *walk, const struct result *first,
                               const struct result *end)
{
    for (size_t rank = 0; rank < walk->analysis->kernel_count; rank++) {
        const struct group *kernel = &walk->analysis->kernels[rank];
        struct short_text id = short_printf("%s.%zu", first->table->id, rank);

        for (const struct result *result = first; result < end; result++) {
            double value = analysis_value(walk->analysis, kernel, result->value);
            const char *note = kernel_note(walk->analysis, kernel, result);

            walk->visit(&(struct cell){.id = id.text,
                                       .name = result->term->name,
                                       .metric = kernel->name,
                                       .column = result->entry->label,
                                       .unit = unit_of(walk, result->term),
                                       .value = value,
                                       .note = note,
                                       .is_of_kernel = true},
                        walk->context);
        }
    }
}

static void visit_result(const struct cell_walk *walk, const struct result *result, const char *id)
{
    enum table_style style = result->table->style;
    bool is_channel = has_channels(result->table);
    struct cell cell = {.id = id,
                        .name = result->term->name,
                        .metric = is_channel ? strrchr(id, '.') + 1 : result->term->meaning,
                        .note = result->note};
    const char *unit = unit_of(walk, result->term);

    for (const struct statistic_column *column = columns_of(style); column->name; column++) {
        bool is_share =
            column->statistic == STAT_OF_PEAK || column->statistic == STAT_OVERALL_OF_PEAK;

        cell.column = style == STYLE_CHANNELS ? result->entry->label : column->name;
        cell.unit = is_share ? "%" : unit;
        cell.value = result->statistics[column->statistic];
        if (style == STYLE_CHANNELS && column->statistic != STAT_AVG)
            continue;
        walk->visit(&cell, walk->context);
        cell.is_continuation = true;
    }
}

/* The results of one channel have the same id. */
static void visit_results(const struct cell_walk *walk, const struct result *first,
                          const struct result *end)
{
    struct short_text id;

    for (const struct result *result = first; result < end; result++) {
        if (result == first || result->row != result[-1].row)
            id = short_printf("%s.%d", result->table->id, result->row);
        visit_result(walk, result, id.text);
    }
}

void visit_cells(struct analysis *analysis, cell_visitor *visit, void *context)
{
    struct buffer unit = {0};
    const struct cell_walk walk = {analysis, visit, context, &unit};
    /* There can be millions of dispatches, so they are listed only on request. */
    bool lists_dispatches = *analysis->request->metrics && analysis_wants(analysis, "0.2") &&
                            !analysis->workload.summaries;

    for (size_t i = 0; analysis_wants(analysis, "0.1") && i < analysis->kernel_count; i++)
        visit_kernel(&walk, i);
    for (size_t i = 0; lists_dispatches && i < analysis->dispatch_count; i++)
        visit_dispatch(&walk, i);
    for (size_t i = 0; analysis_wants(analysis, "0.3") && i < analysis->kernel_count; i++)
        visit_messages(&walk, i);
    for (size_t i = 0; analysis->trace && i < TRACE_TABLE_COUNT; i++) {
        if (analysis_wants(analysis, trace_tables[i].id))
            visit_trace_table(&walk, &trace_tables[i]);
    }
    if (analysis_wants(analysis, "1.1"))
        visit_system(&walk);
    for (const struct result *result = analysis->results;
         result < ARRAY_END(analysis->results, analysis->result_count);) {
        const struct result *end = table_end(analysis, result);

        if (result->table->style == STYLE_KERNELS)
            visit_kernel_table(&walk, result, end);
        else
            visit_results(&walk, result, end);
        result = end;
    }
    buffer_free(&unit);
}
