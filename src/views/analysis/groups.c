#include "views/analysis/groups.h"

#include <string.h>

#include "base/macros.h"
#include "base/xalloc.h"
#include "render/csv.h"
#include "views/common/device_json.h"

#define LEADING_COLUMNS 3
#define USUAL_COLUMNS 3
/*
 * The columns that text shows without --metrics, because a terminal has no room for a whole panel.
 */
static const char *const usual_columns[USUAL_COLUMNS] = {"valu.busy", "l1.hit_rate", "l2.hit_rate"};
static const char *const usual_of_traces[USUAL_COLUMNS] = {"launch.grid_size",
                                                           "launch.workgroup_size", "launch.vgprs"};

static bool is_by_dispatch(const struct analysis *analysis)
{
    return analysis->request->grouping == BY_DISPATCH;
}

static const struct group *group_at(const struct analysis *analysis, size_t index)
{
    if (is_by_dispatch(analysis))
        return index < analysis->dispatch_count ? &analysis->dispatch_groups[index] : NULL;
    return index < analysis->kernel_count ? &analysis->kernels[index] : NULL;
}

static struct short_text column_name(const struct result *result)
{
    return has_channels(result->table) ? short_printf("%s[%d]", result->term->name, result->row)
                                       : short_printf("%s", result->term->name);
}

/* A term that is in several of the chosen tables gets one column. */
static bool is_column(const struct analysis *analysis, const struct result *result)
{
    for (const struct result *earlier = analysis->results; earlier < result; earlier++) {
        if (earlier->term == result->term && earlier->value.step == result->value.step &&
            strcmp(column_name(earlier).text, column_name(result).text) == 0)
            return false;
    }
    return true;
}

static bool is_usual(const struct analysis *analysis, const struct result *result)
{
    const char *const *names = analysis_is_of_tracer(analysis) ? usual_of_traces : usual_columns;

    for (size_t i = 0; i < USUAL_COLUMNS; i++) {
        if (strcmp(result->term->name, names[i]) == 0)
            return true;
    }
    return strcmp(result->table->id, COUNTERS_TABLE) == 0 && result->row < USUAL_COLUMNS;
}

struct columns {
    const struct result **results;
    size_t count;
};

static struct columns choose_columns(const struct analysis *analysis, bool only_usual)
{
    struct columns columns = {0};

    for (const struct result *result = analysis->results;
         result < ARRAY_END(analysis->results, analysis->result_count); result++) {
        if (is_column(analysis, result) &&
            (!only_usual || (is_usual(analysis, result) &&
                             (result->value.step >= 0 || !analysis->shows_counters))))
            *PUSH(columns.results, columns.count) = result;
    }
    return columns;
}

void groups_document(struct analysis *analysis, const struct view_options *view,
                     struct document *document)
{
    struct columns chosen = choose_columns(analysis, !*analysis->request->metrics);
    size_t count = MIN(chosen.count, MOST_COLUMNS - LEADING_COLUMNS);
    struct column columns[MOST_COLUMNS] = {
        {is_by_dispatch(analysis) ? "dispatch" : "calls", COLUMN_RIGHT},
        {"kernel", view->full_names ? 0 : COLUMN_NAME},
        {"time", COLUMN_RIGHT}};
    struct short_text titles[MOST_COLUMNS];
    const struct group *group;

    for (size_t i = 0; i < count; i++) {
        titles[i] = column_name(chosen.results[i]);
        columns[LEADING_COLUMNS + i] = (struct column){titles[i].text, COLUMN_RIGHT};
    }
    add_heading(analysis, document);
    document_table(document, columns, LEADING_COLUMNS + count);
    for (size_t row = 0; (group = group_at(analysis, row)); row++) {
        document_cell(document, format_exact(is_by_dispatch(analysis) ? (double)group->first.id
                                                                      : (double)group->count)
                                    .text);
        add_name_cell(analysis, view, group->first.kernel, document);
        document_cell(document, show_time(view, group->total_ns).text);
        for (size_t i = 0; i < count; i++)
            document_cell(
                document,
                show_value(view, analysis_value(analysis, group, chosen.results[i]->value)).text);
    }
    if (chosen.count > count)
        document_add(document, BLOCK_PARAGRAPH, "%zu more metrics are in --format csv.",
                     chosen.count - count);
    free(chosen.results);
}

void groups_csv(struct analysis *analysis, struct buffer *out)
{
    struct columns columns = choose_columns(analysis, false);
    struct number_cache numbers = {0};
    struct csv csv = {.out = out, .has_cells = true, .numbers = &numbers};
    const struct group *group;

    buffer_put(out, is_by_dispatch(analysis) ? "kernel,dispatch_id,gpu_id,duration_ns"
                                             : "kernel,calls,total_ns");
    for (size_t i = 0; i < columns.count; i++)
        csv_text(&csv, column_name(columns.results[i]).text);
    csv_end_row(&csv);
    for (size_t row = 0; (group = group_at(analysis, row)); row++) {
        csv_text(&csv, group->name);
        csv_number(&csv, is_by_dispatch(analysis) ? (double)group->first.id : (double)group->count);
        if (is_by_dispatch(analysis))
            csv_number(&csv, (double)group->first.gpu);
        csv_number(&csv, group->total_ns);
        for (size_t i = 0; i < columns.count; i++)
            csv_number(&csv, analysis_value(analysis, group, columns.results[i]->value));
        csv_end_row(&csv);
    }
    free(columns.results);
}

void groups_json(struct analysis *analysis, struct json *json)
{
    struct columns columns = choose_columns(analysis, false);
    const struct group *group;

    json_begin_object(json, NULL);
    json_integer(json, "schema", JSON_SCHEMA);
    json_string(json, "normalization", analysis->request->normalisation);
    json_strings(json, "warnings", &analysis->warnings);
    json_begin_array(json, "rows");
    for (size_t row = 0; (group = group_at(analysis, row)); row++) {
        json_begin_object(json, NULL);
        json_string(json, "kernel", group->name);
        if (is_by_dispatch(analysis)) {
            json_integer(json, "dispatch_id", group->first.id);
            json_integer(json, "gpu_id", group->first.gpu);
        } else {
            json_integer(json, "calls", (int64_t)group->count);
        }
        json_number(json, is_by_dispatch(analysis) ? "duration_ns" : "total_ns", group->total_ns);
        for (size_t i = 0; i < columns.count; i++)
            json_number(json, column_name(columns.results[i]).text,
                        analysis_value(analysis, group, columns.results[i]->value));
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
    free(columns.results);
}
