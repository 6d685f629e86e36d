#include "kernels/analysis/analysis.h"

#include <errno.h>

#include "base/parse.h"
#include "base/xalloc.h"
#include "kernels/analysis/aggregate.h"
#include "kernels/analysis/checks.h"
#include "kernels/analysis/trace.h"
#include "kernels/catalog/loader.h"
#include "kernels/chips/chip.h"
#include "kernels/formats/formats.h"

/* Skips the prefix of "B:num_xcd=8", and returns whether the list is for this workload. */
static bool is_for_workload(const struct analysis *analysis, const char **list)
{
    size_t position;

    return !scan_workload_letter(list, &position) || position == analysis->position;
}

bool scan_workload_letter(const char **text, size_t *position)
{
    char letter = (char)(**text & ~0x20);

    if (letter < 'A' || letter > 'Z' || (*text)[1] != ':')
        return false;
    *position = (size_t)(letter - 'A');
    *text += strlen("A:");
    return true;
}

static int apply_corrections(struct analysis *analysis)
{
    const struct strings *lists = &analysis->request->corrections;
    char assignment[256];

    for (size_t i = 0; i < lists->count; i++) {
        const char *list = lists->items[i];

        if (!is_for_workload(analysis, &list))
            continue;
        while (next_item(&list, assignment, sizeof(assignment))) {
            if (sysinfo_correct(&analysis->workload.sysinfo, assignment) < 0)
                return -EINVAL;
        }
    }
    sysinfo_drop_impossible(&analysis->workload.sysinfo, &analysis->workload.warnings);
    sysinfo_complete(&analysis->workload.sysinfo);
    return 0;
}

int analysis_open(struct analysis *analysis, const char *path, const struct request *request)
{
    analysis->path = path;
    analysis->request = request;
    analysis->workload.progress = request->progress;
    if (path && workload_open(&analysis->workload, path, request->nodes) < 0)
        return -EBADMSG;
    if (apply_corrections(analysis) < 0)
        return -EINVAL;

    const char *chip = sysinfo_text(&analysis->workload.sysinfo, "gpu_arch");

    /* No fact about a chip bears on a trace, so it gets the terms that hold on any. */
    if (analysis_is_of_tracer(analysis) && !analysis->workload.lists_absent_metrics)
        chip = "";
    if (catalog_load(&analysis->catalog, path || *chip ? chip : DEFAULT_CHIP, &request->catalogs) <
        0)
        return -EBADMSG;
    catalog_add_counters(&analysis->catalog, &analysis->workload);
    analysis->normalisation = catalog_term(&analysis->catalog, request->normalisation);
    program_init(&analysis->program, &analysis->catalog, &analysis->workload);
    analysis->terms = NEW_ARRAY(struct compiled, analysis->catalog.term_count);
    analysis->scores = NEW_ARRAY(struct compiled, analysis->catalog.limit_count);
    return 0;
}

int analysis_run(struct analysis *analysis)
{
    int result = trace_prepare(analysis);

    if (result == 0)
        result = aggregate_dispatches(analysis);
    if (result == 0)
        result = trace_analyse(analysis);
    if (result == 0)
        check_results(analysis);
    return result;
}

static void free_groups(struct group *groups, size_t count)
{
    for (size_t i = 0; groups && i < count; i++) {
        free(groups[i].totals);
        free(groups[i].typical_totals);
    }
    free(groups);
}

void analysis_free(struct analysis *analysis)
{
    free_groups(analysis->kernels, analysis->kernel_count);
    free_groups(analysis->dispatch_groups, analysis->dispatch_count);
    trace_destroy(analysis->trace);
    free(analysis->dispatches);
    free(analysis->results);
    free(analysis->terms);
    free(analysis->scores);
    if (analysis->other_terms_table)
        free(analysis->other_terms_table->entries.items);
    free(analysis->other_terms_table);
    strings_free(&analysis->warnings);
    strings_free(&analysis->short_names);
    program_free(&analysis->program);
    catalog_free(&analysis->catalog);
    workload_close(&analysis->workload);
}
