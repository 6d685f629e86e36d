#include "views/analysis/cell_export.h"

#include <math.h>
#include <string.h>

#include "base/macros.h"
#include "base/parse.h"
#include "base/xalloc.h"
#include "kernels/analysis/messages.h"
#include "kernels/analysis/unchecked.h"
#include "kernels/workload/kernel_names.h"
#include "render/csv.h"
#include "views/analysis/cells.h"
#include "views/analysis/formatting.h"
#include "views/analysis/trace_tables.h"
#include "views/common/device_json.h"

/* Room that is never written costs nothing, whereas growing a buffer copies it. */
#define TYPICAL_RESULT_SIZE 512

struct cell_writer {
    struct csv csv;
    struct json *json;
    const char *path; /* the current workload's path; NULL if there is only one workload */
    bool is_baseline;
    struct interner keys; /* of the baseline's cells */
    double *values;       /* the baseline's, indexed like `keys` */
    size_t value_count;
};

/*
 * Ids differ between chips and kernel ranks between runs, so cells are paired by name and column,
 * and by the kernel's name or the channel.
 */
static double change_from_baseline(struct cell_writer *writer, const struct cell *cell)
{
    struct buffer key = {0};

    if (!writer->path || starts_with(cell->id, "0.2."))
        return NAN;
    buffer_printf(&key, "%s %s ", cell->name, cell->column);
    if (cell->is_of_kernel)
        put_readable_name(&key, cell->metric);
    else if (is_digit(*cell->metric))
        buffer_put(&key, cell->metric);

    int index = writer->is_baseline ? intern(&writer->keys, key.data, key.length)
                                    : interner_find(&writer->keys, buffer_text(&key));

    buffer_free(&key);
    if (writer->is_baseline && (size_t)index == writer->value_count)
        *PUSH(writer->values, writer->value_count) = cell->value;
    return writer->is_baseline || index < 0 ? NAN
                                            : percent_change(writer->values[index], cell->value);
}

static void put_csv_row(const struct cell *cell, void *context)
{
    struct cell_writer *writer = context;

    if (cell->is_continuation) {
        csv_repeat_start(&writer->csv);
    } else {
        csv_text(&writer->csv, cell->id);
        csv_text(&writer->csv, cell->name);
        csv_text(&writer->csv, cell->metric);
        csv_mark_start(&writer->csv);
    }
    csv_text(&writer->csv, cell->column);
    csv_text(&writer->csv, cell->unit);
    if (cell->text)
        csv_text(&writer->csv, cell->text);
    else
        csv_number(&writer->csv, cell->value);
    csv_text(&writer->csv, cell->note);
    if (writer->path) {
        csv_text(&writer->csv, writer->path);
        csv_number(&writer->csv, change_from_baseline(writer, cell));
    }
    csv_end_row(&writer->csv);
}

static void release(struct cell_writer *writer)
{
    interner_free(&writer->keys);
    free(writer->values);
}

void analyses_csv(struct analysis *analyses, size_t count, struct buffer *out)
{
    struct number_cache numbers = {0};
    struct cell_writer writer = {.csv = {.out = out, .numbers = &numbers}};

    buffer_reserve(out, analyses->result_count * TYPICAL_RESULT_SIZE);
    buffer_printf(out, "id,name,metric,column,unit,value,note%s\n",
                  count > 1 ? ",path,change_pct" : "");
    for (size_t i = 0; i < count; i++) {
        writer.path = count > 1 ? analyses[i].path : NULL;
        writer.is_baseline = i == 0;
        visit_cells(&analyses[i], put_csv_row, &writer);
    }
    release(&writer);
}

static void put_object(const struct cell *cell, void *context)
{
    struct cell_writer *writer = context;
    struct json *json = writer->json;

    json_begin_object(json, NULL);
    json_string(json, "id", cell->id);
    json_string(json, "name", cell->name);
    json_string(json, "metric", cell->metric);
    json_string(json, "column", cell->column);
    json_string(json, "unit", cell->unit);
    json_number(json, "value", cell->value);
    if (cell->text)
        json_string(json, "text", cell->text);
    json_string(json, "note", cell->note);
    if (writer->path)
        json_number(json, "change_pct", change_from_baseline(writer, cell));
    json_end_object(json);
}

static void put_traced_kernel(const struct analysis *analysis, const struct group *kernel,
                              struct json *json)
{
    const struct energy_part *part = energy_part_of_kernel(analysis, kernel);
    struct bounded joules = kernel_joules(analysis, kernel);

    json_string(json, "kind", work_kind_names[kind_of_kernel(analysis, kernel)]);
    if (!part)
        return;
    json_number(json, "energy_j", joules.value);
    json_number(json, "energy_error_j", joules.error);
    json_string(json, "no_energy_reason", part->reason);
    json_integer(json, "energy_part", part - analysis->trace->energy.parts);
}

static void put_trace_table(const struct trace_table *table, const struct trace_analysis *trace,
                            struct json *json)
{
    struct trace_row row = {0};

    json_begin_array(json, table->key);
    for (size_t i = 0; trace_row_at(table, trace, i, &row); i++) {
        json_begin_object(json, NULL);
        FOR_EACH_TRACE_COLUMN(column, table)
        {
            const struct buffer *text = &row.texts[column - table->columns];

            if (column->key && column->type == TRACE_TEXT)
                json_string(json, column->key, text->length > 0 ? text->data : NULL);
            else if (column->key)
                json_number(json, column->key, row.numbers[column - table->columns]);
        }
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_trace(const struct trace_analysis *trace, struct json *json)
{
    for (size_t i = 0; i < TRACE_TABLE_COUNT; i++)
        put_trace_table(&trace_tables[i], trace, json);
    if (!trace->energy.parts)
        return;
    json_number(json, "energy_j", trace->energy.measured_j.value);
    json_number(json, "energy_error_j", trace->energy.measured_j.error);
    json_bool(json, "simulated", trace->energy.is_simulated);
}

static void put_kernel(struct analysis *analysis, const struct group *kernel, struct json *json)
{
    struct judgement judgement = judge_kernel(analysis, kernel);
    const struct verdict *verdicts = judgement.verdicts;

    json_begin_object(json, NULL);
    json_string(json, "name", kernel->name);
    json_integer(json, "calls", (int64_t)kernel->count);
    json_number(json, "total_ns", kernel->total_ns);
    json_begin_array(json, "limits");
    for (size_t i = 0; i < judgement.count; i++) {
        json_begin_object(json, NULL);
        json_string(json, "limit", verdicts[i].limit->title);
        json_number(json, "score", verdicts[i].score);
        json_string(json, "advice", verdicts[i].limit->advice);
        json_end_object(json);
    }
    json_end_array(json);
    json_string(json, "no_limit_reason", judgement.reason);
    json_string(json, "short_name", analysis_short_name(analysis, kernel->first.kernel));
    json_number(json, "median_ns", kernel->median_ns);
    if (analysis->trace)
        put_traced_kernel(analysis, kernel, json);
    messages_json(analysis, kernel, json);
    json_end_object(json);
}

void messages_json(const struct analysis *analysis, const struct group *kernel, struct json *json)
{
    const struct profiler_message **messages = list_messages(analysis, kernel);

    json_begin_array(json, "messages");
    for (size_t i = 0; messages[i]; i++) {
        json_begin_object(json, NULL);
        json_string(json, "rule", messages[i]->rule);
        json_string(json, "text", messages[i]->text);
        json_number(json, "speedup_pct", messages[i]->speedup_pct);
        json_end_object(json);
    }
    json_end_array(json);
    free(messages);
}

void unchecked_json(const struct analysis *analysis, struct json *json)
{
    struct unchecked_limits unchecked = find_unchecked(analysis);
    struct buffer advice = {0};

    put_collection_advice(&unchecked, &advice);
    json_begin_object(json, "unchecked");
    json_strings(json, "limits", &unchecked.titles);
    json_strings(json, "counters", &unchecked.counters);
    json_strings(json, "sections", &unchecked.sections);
    json_strings(json, "figures", &unchecked.figures);
    json_string(json, "advice", buffer_text(&advice));
    json_end_object(json);
    unchecked_free(&unchecked);
    buffer_free(&advice);
}

void analyses_json(struct analysis *analyses, size_t count, struct json *json)
{
    struct cell_writer writer = {.json = json};

    json_begin_object(json, NULL);
    json_integer(json, "schema", JSON_SCHEMA);
    json_string(json, "normalization", analyses->request->normalisation);
    json_begin_array(json, "workloads");
    for (struct analysis *analysis = analyses; analysis < ARRAY_END(analyses, count); analysis++) {
        writer.path = count > 1 ? analysis->path : NULL;
        writer.is_baseline = analysis == analyses;
        json_begin_object(json, NULL);
        json_string(json, "path", analysis->path);
        json_string(json, "arch", sysinfo_text(&analysis->workload.sysinfo, "gpu_arch"));
        json_integer(json, "dispatches", (int64_t)analysis_launch_count(analysis));
        json_strings(json, "nodes", &analysis->workload.nodes);
        json_strings(json, "warnings", &analysis->warnings);
        unchecked_json(analysis, json);
        if (analysis->trace)
            put_trace(analysis->trace, json);
        json_begin_array(json, "kernels");
        for (size_t i = 0; i < analysis->kernel_count; i++)
            put_kernel(analysis, &analysis->kernels[i], json);
        json_end_array(json);
        json_begin_array(json, "results");
        visit_cells(analysis, put_object, &writer);
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
    release(&writer);
}
