#include "kernels/workload/workload.h"

#include <stdio.h>
#include <string.h>

#include "base/parse.h"
#include "base/xalloc.h"
#include "kernels/chips/chip.h"
#include "kernels/input/csv_reader.h"

void workload_init(struct workload *workload)
{
    workload_add_counter(workload, "duration");
    workload_add_counter(workload, "dispatches");
}

struct workload_input *workload_add_input(struct workload *workload)
{
    return PUSH(workload->inputs, workload->input_count);
}

int workload_counter(const struct workload *workload, const char *name)
{
    char capitals[COUNTER_NAME_SIZE];

    normalise_name(name, capitals);
    return interner_find(&workload->counters, capitals);
}

int workload_add_counter(struct workload *workload, const char *text)
{
    char name[COUNTER_NAME_SIZE];
    uint64_t channel;

    normalise_name(text, name);
    /* MI300's spelling has a digit more. */
    if (starts_with(name, "TCC_EA0_")) {
        char *digit = name + strlen("TCC_EA");

        memmove(digit, digit + 1, strlen(digit + 1) + 1);
    }
    if (ends_with(name, "_ACCUM"))
        name[strlen(name) - strlen("_ACCUM")] = '.';

    const char *bracket = strchr(name, '[');
    int figure = bracket ? -1 : find_launch_figure(name);

    if (figure >= 0)
        normalise_name(launch_figure_titles[figure][0], name);
    if (workload->has_final_counters)
        return interner_find(&workload->counters, name);
    if (bracket && scan_prefix(&bracket, "[") && scan_uint(&bracket, 10, &channel) &&
        channel < MOST_CHANNELS)
        workload->channel_count = MAX(workload->channel_count, (int)channel + 1);

    size_t counter = intern_or_exit(&workload->counters, name);

    if (counter == workload->titles.count)
        *PUSH(workload->titles.items, workload->titles.count) =
            strcmp(text, name) == 0 ? NULL : alloc_or_exit(alloc_text(text));
    return (int)counter;
}

const char *workload_title(const struct workload *workload, size_t counter)
{
    const char *title = workload->titles.items[counter];

    return title ? title : workload->counters.names.items[counter];
}

struct counter_name workload_spell_counter(const struct workload *workload, const char *name)
{
    const struct chip *chip = chip_matching(sysinfo_text(&workload->sysinfo, "gpu_arch"));
    const char *dot = strstr(name, "__") ? NULL : strchr(name, '.'); /* NVIDIA's have dots too */
    struct counter_name spelled;

    if (dot && ends_with(name, ".ACCUM"))
        snprintf(spelled.text, sizeof(spelled.text), "%.*s_ACCUM", (int)(dot - name), name);
    else if (chip->has_numbered_fabric_counters && scan_prefix(&name, "TCC_EA_"))
        snprintf(spelled.text, sizeof(spelled.text), "TCC_EA0_%s", name);
    else
        snprintf(spelled.text, sizeof(spelled.text), "%s", dot ? dot + 1 : name);
    return spelled;
}

bool workload_is_hardware_counter(const struct workload *workload, size_t counter)
{
    const char *name = workload->counters.names.items[counter];

    return counter > COUNTER_DISPATCHES && !starts_with(name, "LAUNCH_") &&
           !starts_with(name, "DEVICE__") && strcmp(name, WEIGHT_COUNTER) != 0 &&
           strcmp(name, "GPU__TIME_DURATION.SUM") != 0 && !is_launch_figure(name);
}

bool workload_accepts_name(struct workload *workload, const char *name, const char *path)
{
    if (!*name)
        strings_add_once(&workload->warnings,
                         "%s has rows without a kernel's name, which are left out.", path);
    return *name && !is_total_label(name);
}

void workload_close(struct workload *workload)
{
    for (size_t i = 0; i < workload->input_count; i++) {
        if (workload->inputs[i].source)
            workload->inputs[i].free_source(workload->inputs[i].source);
        store_free(&workload->inputs[i].store);
    }
    for (size_t i = 0; i < workload->message_count; i++) {
        free(workload->messages[i].rule);
        free(workload->messages[i].text);
    }
    if (workload->timeline)
        timeline_free(workload->timeline);
    free(workload->timeline);
    free(workload->summaries);
    free(workload->inputs);
    free(workload->messages);
    sysinfo_free(&workload->sysinfo);
    interner_free(&workload->counters);
    strings_free(&workload->titles);
    interner_free(&workload->kernels);
    strings_free(&workload->nodes);
    strings_free(&workload->warnings);
}
