#include "kernels/analysis/results.h"

#include <math.h>
#include <string.h>

#include "kernels/chips/chip.h"
#include "kernels/input/pipe_copy.h"
#include "kernels/workload/kernel_names.h"

const char *analysis_name(const struct analysis *analysis)
{
    const char *name = sysinfo_text(&analysis->workload.sysinfo, "workload_name");

    if (*name)
        return name;
    return strcmp(analysis->path, STANDARD_INPUT) == 0 ? "standard input" : analysis->path;
}

const char *analysis_chip(const struct analysis *analysis)
{
    const char *arch = sysinfo_text(&analysis->workload.sysinfo, "gpu_arch");
    const char *model = sysinfo_text(&analysis->workload.sysinfo, "gpu_model");

    if (*arch)
        return arch;
    return analysis_is_of_tracer(analysis) && *model ? model : UNKNOWN_CHIP_NAME;
}

bool analysis_is_of_tracer(const struct analysis *analysis)
{
    return analysis->workload.timeline || analysis->workload.summaries;
}

size_t analysis_launch_count(const struct analysis *analysis)
{
    size_t count = 0;

    for (size_t i = 0; i < analysis->kernel_count; i++)
        count += analysis->kernels[i].count;
    return count;
}

bool analysis_is_of_nvidia(const struct analysis *analysis)
{
    return is_nvidia_chip(sysinfo_text(&analysis->workload.sysinfo, "gpu_arch"));
}

struct compiled analysis_compile_term(struct analysis *analysis, const struct term *term,
                                      int channel)
{
    struct program *program = &analysis->program;

    if (!analysis->catalog.knows_chip && !term->is_portable)
        return (struct compiled){.step = -1, .note = "no catalogue for this chip"};

    struct compiled value = program_term(program, term, channel);

    if (!term->is_count)
        return value;
    return program_divide(program, value,
                          program_term(program, analysis->normalisation, NO_CHANNEL));
}

struct compiled analysis_term(struct analysis *analysis, const struct term *term)
{
    struct compiled *known = &analysis->terms[term - analysis->catalog.terms];

    if (known->step == 0 && !analysis->program.values)
        *known = analysis_compile_term(analysis, term, NO_CHANNEL);
    return *known;
}

static double value_on(struct analysis *analysis, const double *totals, struct compiled value)
{
    if (value.step <= 0)
        return NAN;
    if (analysis->evaluated != totals) {
        program_set_rows(&analysis->program, totals, 1);
        program_run(&analysis->program, NULL);
        analysis->evaluated = totals;
    }
    return *program_values(&analysis->program, value.step);
}

double analysis_value(struct analysis *analysis, const struct group *group, struct compiled value)
{
    return value_on(analysis, group->totals, value);
}

double analysis_typical_value(struct analysis *analysis, const struct group *kernel,
                              struct compiled value)
{
    return value_on(analysis, kernel->typical_totals, value);
}

const char *analysis_short_name(struct analysis *analysis, int kernel)
{
    if (analysis->short_names.count == 0)
        list_short_names(&analysis->workload.kernels.names, &analysis->short_names);
    return analysis->short_names.items[kernel];
}

void put_unit(const struct analysis *analysis, const struct term *term, struct buffer *out)
{
    buffer_put(out, term->unit);
    if (!term->is_count)
        return;
    buffer_put_char(out, '/');
    buffer_put(out, analysis->normalisation->unit);
}
