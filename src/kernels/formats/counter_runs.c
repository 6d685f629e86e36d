#include "kernels/formats/counter_runs.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/parse.h"
#include "base/xalloc.h"
#include "kernels/chips/blocks.h"
#include "kernels/formats/csv_layout.h"

struct counter_run {
    struct dispatch_store store;
    struct interner ids; /* indexed like the store's dispatches, if they are found by id */
    const char *level;   /* the level counter whose integral the run read, or NULL */
    uint64_t signature;  /* a hash of the set of counters */
    bool is_merged;
};

static const char *level_in_name(const char *path)
{
    for (size_t i = 0; i < LEVEL_COUNTER_COUNT; i++) {
        if (strcasestr(file_name(path), level_counters[i]))
            return level_counters[i];
    }
    return NULL;
}

void runs_select(struct counter_runs *runs, const char *path, const char *key)
{
    struct buffer full_key = {0};

    buffer_printf(&full_key, "%s %s", key, path);
    runs->current = intern_or_exit(&runs->keys, buffer_text(&full_key));
    if (runs->current == runs->count)
        PUSH(runs->items, runs->count)->level = level_in_name(path);
    buffer_free(&full_key);
}

struct stored_dispatch *runs_add_dispatch(struct counter_runs *runs,
                                          const struct dispatch *dispatch)
{
    struct dispatch_store *store = &runs->items[runs->current].store;
    struct stored_dispatch *stored = PUSH(store->items, store->count);

    stored->dispatch = *dispatch;
    return stored;
}

struct stored_dispatch *runs_find_dispatch(struct counter_runs *runs,
                                           const struct dispatch *dispatch, bool *is_new)
{
    struct counter_run *run = &runs->items[runs->current];
    int place = intern_pair(&run->ids, (uint64_t)dispatch->id,
                            (uint64_t)dispatch->gpu << 32 ^ (uint64_t)dispatch->kernel);

    *is_new = (size_t)place >= run->store.count;
    return *is_new ? runs_add_dispatch(runs, dispatch) : &run->store.items[place];
}

void runs_add_figures(struct counter_runs *runs, struct stored_dispatch *stored,
                      const double figures[LAUNCH_FIGURE_COUNT])
{
    for (size_t i = 0; i < LAUNCH_FIGURE_COUNT; i++) {
        if (!isnan(figures[i]))
            runs_add_reading(runs, stored, launch_figure_titles[i][0], figures[i], NAN);
    }
}

/* Returns a stored value's `pass` that differs, all but surely, whenever either argument does. */
static int mix_pass(int pass, uint64_t number)
{
    return (int)((((uint64_t)pass << 32) + number + 1) * ODD_MULTIPLIER >> 33);
}

int runs_add_reading(struct counter_runs *runs, struct stored_dispatch *stored, const char *name,
                     double value, double duration_ns)
{
    size_t spelling = intern_or_exit(&runs->spellings, name);

    if (spelling == MOST_CSV_COLUMNS)
        return fail(EFBIG, "the profile has more than %d counters", MOST_CSV_COLUMNS);
    if (spelling == runs->counter_count)
        *PUSH(runs->counters, runs->counter_count) = workload_add_counter(runs->workload, name);

    /* Two spellings of one counter are two readings of the same events, and must not be summed. */
    int pass =
        mix_pass((int)spelling, fabs(duration_ns) < 0x1p62 ? (uint64_t)fabs(duration_ns) : 0);

    store_add_value(stored, runs->counters[spelling], pass,
                    isnan(value) ? MISSING_INSTANCE : value);
    return 0;
}

/* Returns the level counter that `name` is, or is the integral of. Otherwise NULL. */
static const char *level_of(const char *name)
{
    for (size_t i = 0; i < LEVEL_COUNTER_COUNT; i++) {
        const char *rest = name;

        if (scan_prefix(&rest, level_counters[i]) && (!*rest || strcmp(rest, ".ACCUM") == 0))
            return level_counters[i];
    }
    return NULL;
}

/* Sets the run's signature, and its level if it read one level counter and no other. */
static void describe_run(struct counter_run *run, const struct workload *workload)
{
    const struct strings *names = &workload->counters.names;
    bool *is_read = NEW_ARRAY(bool, names->count);
    const char *level = NULL;
    bool has_other_levels = false;

    for (const struct stored_dispatch *stored = run->store.items;
         stored < ARRAY_END(run->store.items, run->store.count); stored++) {
        for (size_t i = 0; i < stored->count; i++)
            is_read[stored->values[i].counter] = true;
    }
    run->signature = hash_field(HASH_START, run->level ? run->level : "", SIZE_MAX);
    for (size_t i = 0; i < names->count; i++) {
        const char *found = is_read[i] ? level_of(names->items[i]) : NULL;

        if (is_read[i] && workload_is_hardware_counter(workload, i))
            run->signature = hash_field(run->signature, names->items[i], SIZE_MAX);
        has_other_levels |= found && level && found != level;
        level = found ? found : level;
    }
    if (!run->level && !has_other_levels)
        run->level = level;
    free(is_read);
}

/*
 * Returns the counter under which formulas find a reading from this level's pass: LEVEL.ACCUM for
 * the integral, and LEVEL.NAME for a divisor. Otherwise NOT_FOUND.
 */
static int level_alias(struct workload *workload, const char *level, int counter)
{
    const char *name = workload->counters.names.items[counter];
    bool is_integral = strcmp(name, INTEGRAL_COUNTER) == 0;
    char alias[COUNTER_NAME_SIZE];

    if (!is_integral && !is_level_divisor(name))
        return NOT_FOUND;
    snprintf(alias, sizeof(alias), "%s.%s", level, is_integral ? "ACCUM" : name);
    return workload_add_counter(workload, alias);
}

/* `aliases` caches level_alias() for each counter. 0, which is no alias's index, means not yet. */
static void move_values(const struct counter_runs *runs, const struct counter_run *run,
                        int *aliases, const struct stored_dispatch *from,
                        struct stored_dispatch *to)
{
    for (const struct stored_value *item = from->values;
         item < ARRAY_END(from->values, from->count); item++) {
        int pass = mix_pass(item->pass, run->signature);
        int *alias = &aliases[item->counter];

        if (*alias == 0)
            *alias =
                run->level ? level_alias(runs->workload, run->level, item->counter) : NOT_FOUND;
        store_add_value(to, *alias, pass, item->value);
        if (*alias == NOT_FOUND || (size_t)item->counter >= runs->streamed_count)
            store_add_value(to, item->counter, pass, item->value);
    }
}

static void move_run(const struct counter_runs *runs, struct counter_run *run,
                     struct dispatch_store *store)
{
    int *aliases = NEW_ARRAY(int, runs->workload->counters.names.count);

    for (const struct stored_dispatch *from = run->store.items;
         from < ARRAY_END(run->store.items, run->store.count); from++) {
        struct stored_dispatch *to = store_next(store, &from->dispatch, true);

        if (isnan(to->dispatch.duration_ns))
            to->dispatch.duration_ns = from->dispatch.duration_ns;
        to->pass_count++;
        move_values(runs, run, aliases, from, to);
    }
    free(aliases);
    store_free(&run->store);
    interner_free(&run->ids);
    run->is_merged = true;
}

size_t runs_merge(struct counter_runs *runs, struct dispatch_store *store)
{
    struct counter_run *end = ARRAY_END(runs->items, runs->count);
    size_t pass_count = 0;
    size_t incomplete = 0;

    for (struct counter_run *run = runs->items; run < end; run++)
        describe_run(run, runs->workload);
    for (struct counter_run *first = runs->items; first < end; first++) {
        if (first->is_merged)
            continue;
        store_rewind(store);
        for (struct counter_run *run = first; run < end; run++) {
            if (run->signature == first->signature)
                move_run(runs, run, store);
        }
        pass_count++;
    }
    for (size_t i = 0; i < store->count; i++)
        incomplete += store->items[i].pass_count < pass_count;
    interner_free(&runs->keys);
    interner_free(&runs->spellings);
    free(runs->items);
    free(runs->counters);
    return incomplete;
}

void runs_finish(struct counter_runs *runs)
{
    struct workload *workload = runs->workload;
    struct dispatch_store *store = &workload_add_input(workload)->store;
    size_t incomplete = runs_merge(runs, store);

    if (incomplete > 0)
        strings_add(&workload->warnings,
                    "the passes did not launch the same kernels: %zu of %zu dispatches lack some "
                    "counters.",
                    incomplete, store->count);
}
