#include "kernels/analysis/unchecked.h"

#include "base/parse.h"
#include "base/text.h"
#include "base/xalloc.h"

#define MOST_NAMED_COUNTERS 8

struct input_search {
    struct program program; /* a scratch copy, which tells whether a formula has its inputs */
    bool *is_visited;       /* for each term */
    struct unchecked_limits *unchecked;
};

/* Of the alternatives in either(), the first is the one to collect. */
static void add_missing(struct input_search *search, const struct formula *formula)
{
    const struct catalog *catalog = search->program.catalog;

    if (!formula || program_formula(&search->program, formula, NO_CHANNEL).step >= 0)
        return;

    const char *name = or_empty(formula->text);
    const struct term *term = catalog_term(catalog, name);

    if (formula->operation == OP_PEAK || formula->operation == OP_OF_PEAK)
        add_missing(search, catalog_term(catalog, formula->left->text)->peak);
    if (formula->operation != OP_NAME) {
        add_missing(search, formula->operation == OP_PEAK ? NULL : formula->left);
        add_missing(search, formula->operation == OP_EITHER ? NULL : formula->right);
    } else if (term && !search->is_visited[term - catalog->terms]) {
        search->is_visited[term - catalog->terms] = true;
        add_missing(search, term->formula);
    } else if (!term && is_sysinfo_figure(name)) {
        strings_add_once(&search->unchecked->figures, "%s", name);
    } else if (!term && !lists_counter(&catalog->absent_counters, name)) {
        strings_add_once(&search->unchecked->counters, "%s",
                         workload_spell_counter(search->program.workload, name).text);
    }
}

struct unchecked_limits find_unchecked(const struct analysis *analysis)
{
    const struct catalog *catalog = &analysis->catalog;
    struct unchecked_limits unchecked = {0};
    struct input_search search = {.is_visited = NEW_ARRAY(bool, catalog->term_count),
                                  .unchecked = &unchecked};
    char section[64];

    program_init(&search.program, catalog, &analysis->workload);
    for (size_t i = 0; i < catalog->limit_count; i++) {
        const char *sections = or_empty(catalog->limits[i].sections);

        if (analysis->scores[i].step >= 0)
            continue;
        strings_add(&unchecked.titles, "%s", catalog->limits[i].title);
        add_missing(&search, catalog->limits[i].score);
        while (next_item(&sections, section, sizeof(section)))
            strings_add_once(&unchecked.sections, "%s", section);
    }
    program_free(&search.program);
    free(search.is_visited);
    return unchecked;
}

void put_collection_advice(const struct unchecked_limits *unchecked, struct buffer *out)
{
    const struct strings *counters = &unchecked->counters;

    if (unchecked->sections.count > 0) {
        buffer_put(out, "Collect with `gpuwatt profile`, or give ncu --page raw");
        for (size_t i = 0; i < unchecked->sections.count; i++)
            buffer_printf(out, " --section %s", unchecked->sections.items[i]);
        buffer_put(out, ".");
    } else if (counters->count > 0) {
        buffer_put(out, "Collect with `gpuwatt profile`, or add the counters");
        for (size_t i = 0; i < MIN(counters->count, MOST_NAMED_COUNTERS); i++)
            buffer_printf(out, " %s", counters->items[i]);
        if (counters->count > MOST_NAMED_COUNTERS)
            buffer_printf(out, " and %zu more, which --json lists",
                          counters->count - MOST_NAMED_COUNTERS);
        buffer_put(out, ".");
    } else if (unchecked->titles.count > 0 && unchecked->figures.count == 0) {
        buffer_put(out, "They need counters that are not known on this chip.");
    }
    for (size_t i = 0; i < unchecked->figures.count; i++) {
        buffer_join(out, " ", i == 0 ? "Give --set" : "--set");
        buffer_printf(out, " %s=...", unchecked->figures.items[i]);
    }
}

void unchecked_free(struct unchecked_limits *unchecked)
{
    strings_free(&unchecked->titles);
    strings_free(&unchecked->counters);
    strings_free(&unchecked->sections);
    strings_free(&unchecked->figures);
}
