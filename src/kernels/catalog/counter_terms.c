/* Makes a workload's recorded counters into terms, so that every view can show them. */
#include "base/parse.h"
#include "base/xalloc.h"
#include "kernels/catalog/catalog.h"
#include "kernels/chips/blocks.h"
#include "kernels/workload/column_names.h"
#include "kernels/workload/workload.h"

/*
 * Spells a counter as its vendor does, whatever case the file has: NVIDIA's in lower case, and
 * AMD's in capitals up to the suffix _sum. A derived counter such as L2CacheHit keeps its title.
 */
static const char *spell_term(struct catalog *catalog, const char *counter, const char *title)
{
    const char *spelling = strchr(counter, '_') ? counter : title;
    char *name = catalog_allocate(catalog, sizeof(COUNTER_TERM_PREFIX) + strlen(spelling));

    stpcpy(stpcpy(name, COUNTER_TERM_PREFIX), spelling);

    char *lower = strstr(counter, "__")        ? name
                  : ends_with(counter, "_SUM") ? strrchr(name, '_')
                                               : strchr(name, '\0');

    for (; *lower; lower++)
        *lower = (char)(*lower >= 'A' && *lower <= 'Z' ? *lower - 'A' + 'a' : *lower);
    return name;
}

static int by_label(const void *a, const void *b)
{
    return strcmp(((const struct table_entry *)a)->label, ((const struct table_entry *)b)->label);
}

static void add_term(struct catalog *catalog, const char *counter, const char *title,
                     struct table_entries *entries)
{
    static const struct formula dispatches = {OP_NAME, .text = "dispatches"};
    const char *name = spell_term(catalog, counter, title);
    const char *label = name + strlen(COUNTER_TERM_PREFIX);
    struct formula *formulas = catalog_allocate(catalog, 2 * sizeof(*formulas));

    if (intern_or_exit(&catalog->term_names, name) < catalog->term_count)
        return;
    formulas[0] = (struct formula){OP_NAME, .text = counter};
    formulas[1] = (struct formula){OP_DIVIDE, .left = formulas, .right = &dispatches};
    *PUSH(catalog->terms, catalog->term_count) =
        (struct term){.name = name,
                      .unit = "",
                      .meaning = label,
                      .is_portable = true,
                      .formula = is_weighted_counter(counter) ? &formulas[0] : &formulas[1],
                      .source = "the mean over dispatches"};
    *PUSH(entries->items, entries->count) = (struct table_entry){.label = label, .name = name};
}

void catalog_add_counters(struct catalog *catalog, const struct workload *workload)
{
    struct table table = {
        .id = COUNTERS_TABLE, .title = "Recorded counters", .style = STYLE_KERNELS};

    for (size_t i = 0; i < workload->counters.names.count; i++) {
        const char *counter = workload->counters.names.items[i];

        if (strchr(counter, '[') || starts_with(counter, INTEGRAL_COUNTER))
            continue;

        bool is_level_copy =
            !strstr(counter, "__") && strchr(counter, '.') && !strstr(counter, ".ACCUM");

        if (!is_level_copy && workload_is_hardware_counter(workload, i))
            add_term(catalog, counter, workload_title(workload, i), &table.entries);
    }
    *PUSH(catalog->allocations, catalog->allocation_count) = table.entries.items;
    if (table.entries.count == 0 || catalog_table(catalog, COUNTERS_TABLE))
        return;
    qsort(table.entries.items, table.entries.count, sizeof(*table.entries.items), by_label);
    *PUSH(catalog->tables, catalog->table_count) = table;
}
