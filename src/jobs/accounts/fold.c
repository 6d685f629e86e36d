#include "jobs/accounts/fold.h"

#include "base/clock.h"
#include "base/must.h"
#include "jobs/accounts/merge.h"

struct device_account *find_same_device(const struct ledger *ledger,
                                        const struct gpuwatt_device *device)
{
    FOR_EACH_ACCOUNT (account, ledger) {
        if (is_same_device(account->device, device))
            return account;
    }
    return NULL;
}

static void fold_series(struct series *total, const struct series *round)
{
    if (round->has_value && (!total->has_value || round->highest > total->highest))
        total->highest = round->highest;
    total->has_value |= round->has_value;
    total->total += round->total;
    total->covered_ns += round->covered_ns;
}

/* What is doubtful about any round is doubtful about their sum. */
static void fold_energy(struct energy_figure *total, const struct energy_figure *round)
{
    total->verdict = MAX(total->verdict, round->verdict);
    total->ends_early |= round->ends_early || round->state != total->state;
    if (total->state != GPUWATT_OK || round->state != GPUWATT_OK)
        return;
    total->method = MAX(total->method, round->method);
    total->joules += round->joules;
    total->error_j += round->error_j;
    total->counter_j += round->counter_j;
    total->integral_j += round->integral_j;
    total->covered_ns += round->covered_ns;
    total->breaks += round->breaks;
    total->mean_w = total->joules / to_seconds(total->covered_ns);
}

static void fold_device(struct device_account *total, const struct device_account *round)
{
    FOR_EACH_METRIC (metric, total->device->present)
        fold_series(&total->series[metric], &round->series[metric]);
    for (size_t i = 0; i < THROTTLE_REASON_COUNT; i++)
        total->throttled_ns[i] += round->throttled_ns[i];
    fold_energy(&total->energy, &round->energy);
    total->account.peak_w = MAX(total->account.peak_w, round->account.peak_w);
    total->unseen_ns += round->unseen_ns;
    total->is_the_jobs |= round->is_the_jobs;
    total->is_counted |= round->is_counted;
    total->is_too_low |= round->is_too_low;
}

static void fold_ledger(struct ledger *total, const struct ledger *round, size_t *places)
{
    for (size_t i = 0; i < round->count; i++) {
        struct device_account *account = find_same_device(total, round->devices[i].device);

        places[i] = account ? account->device->index : SIZE_MAX;
        if (account)
            fold_device(account, &round->devices[i]);
    }
    total->duration_ns += round->duration_ns;
    total->is_cut |= round->is_cut;
    add_known(&total->joules, round->joules);
    add_known(&total->error_j, round->error_j);
}

void fold_round(struct host_account *total, const struct host_account *round)
{
    size_t *places = NEW_ARRAY(size_t, round->ledger.count);

    fold_ledger(&total->ledger, &round->ledger, places);
    regions_absorb(&total->regions, total->ledger.count, &round->regions, places,
                   round->ledger.count);
    free(places);
    ending_add(&total->ending, &round->ending);
    strings_merge(&total->description.warnings, &round->description.warnings);
    strings_merge(&total->strangers, &round->strangers);
    if (round->cut_ranks.length > 0)
        buffer_join(&total->cut_ranks, ", ", round->cut_ranks.data);
    total->description.misses_gpus |= round->description.misses_gpus;
    total->lost_frames += round->lost_frames;
    total->damaged_bytes += round->damaged_bytes;
    total->dropped_marks += round->dropped_marks;
}
