#include "jobs/totals.h"

#include <math.h>

#include "base/clock.h"

/* A meter stands for the parts within it only if it has this share of their energy and time. */
#define LEAST_METER_SHARE 0.9

bool has_energy(const struct device_account *account)
{
    return account->energy.state == GPUWATT_OK;
}

/* A partition's energy is its card's, and a second die's is measured by the first. */
static void mark_job_devices(struct host_account *host)
{
    for (size_t i = 0; i < host->description.inventory.count; i++) {
        const struct gpuwatt_device *device = host->devices[i].device;
        const struct gpuwatt_device *card = device_card(device);

        if (device->kind == GPUWATT_KIND_CPU || device->kind == GPUWATT_KIND_MEMORY)
            host->devices[i].is_the_jobs = host->devices[i].is_counted = true;
        if (!host->description.layout[i].is_chosen)
            continue;
        host->devices[i].is_the_jobs = true;
        host->devices[card->index].is_the_jobs = host->devices[card->index].is_counted = true;
        if (card->measured_by)
            host->devices[card->measured_by->index].is_counted = true;
    }
}

/* It gave out early, or averages over more than a second and more than the whole run. */
static bool sees_too_little(const struct host_account *host, const struct device_account *meter)
{
    const struct energy_track *track =
        meter->energy.method == BY_INTEGRAL ? &meter->account.power : &meter->account.counter;

    return (double)meter->energy.covered_ns < LEAST_METER_SHARE * (double)host->duration_ns -
                                                  (host->has_ending ? 0 : (double)SECOND) ||
           track->sensor->update_ns > MAX(host->duration_ns, SECOND);
}

/* An APU that stopped reporting must not hide a CPU counter that went on. */
static void drop_failed_apus(struct host_account *host)
{
    size_t count = host->description.inventory.count;

    for (struct device_account *apu = host->devices; apu < host->devices + count; apu++) {
        if (!apu->is_counted || !apu->device->covered_kinds || !has_energy(apu) ||
            !sees_too_little(host, apu))
            continue;
        for (const struct device_account *cpu = host->devices; cpu < host->devices + count; cpu++)
            apu->is_too_low |= cpu->is_counted && has_energy(cpu) &&
                               gpuwatt_device_covers(apu->device, cpu->device);
        apu->is_counted = !apu->is_too_low;
    }
}

static void drop_what_is_covered(struct host_account *host)
{
    size_t count = host->description.inventory.count;

    for (struct device_account *outer = host->devices; outer < host->devices + count; outer++) {
        if (!outer->is_counted || !has_energy(outer))
            continue;
        for (struct device_account *inner = host->devices; inner < host->devices + count; inner++) {
            if (gpuwatt_device_covers(outer->device, inner->device)) {
                inner->is_counted = false;
                inner->inside = outer->device;
            }
        }
    }
}

static void sum_counted(struct host_account *host)
{
    bool has_any = false;

    host->joules = host->error_j = 0;
    for (size_t i = 0; i < host->description.inventory.count; i++) {
        const struct device_account *account = &host->devices[i];

        if (account->is_counted && has_energy(account)) {
            host->joules += account->energy.joules;
            host->error_j += account->energy.error_j;
            has_any = true;
        }
    }
    if (!has_any)
        host->joules = host->error_j = NAN;
}

static bool job_has_every_gpu(const struct host_account *host)
{
    for (size_t i = 0; i < host->description.inventory.count; i++) {
        if (host->devices[i].device->kind == GPUWATT_KIND_GPU && !host->devices[i].is_the_jobs)
            return false;
    }
    return true;
}

/*
 * Meters of one kind replace the parts within them all together or not at all, because which GPU
 * is on which module is not known. Some BMCs leave the GPUs out, hence the comparison.
 */
static void consider_meters(struct host_account *host, gpuwatt_kind kind)
{
    size_t count = host->description.inventory.count;
    double joules = 0;
    bool is_poor = false;

    for (const struct device_account *meter = host->devices; meter < host->devices + count;
         meter++) {
        if (meter->device->kind != kind)
            continue;
        if (!has_energy(meter))
            return;
        joules += meter->energy.joules;
        is_poor |= sees_too_little(host, meter) && !isnan(host->joules);
    }
    for (struct device_account *meter = host->devices; meter < host->devices + count; meter++) {
        if (meter->device->kind == kind) {
            meter->is_too_low =
                is_poor || joules < LEAST_METER_SHARE * (host->joules - host->error_j);
            meter->is_counted = !meter->is_too_low;
        }
    }
    drop_what_is_covered(host);
    sum_counted(host);
}

void add_up_host(struct host_account *host)
{
    mark_job_devices(host);
    drop_failed_apus(host);
    drop_what_is_covered(host);
    sum_counted(host);
    /* A meter around other people's GPUs would charge the job for them. */
    if (job_has_every_gpu(host)) {
        consider_meters(host, GPUWATT_KIND_MODULE);
        consider_meters(host, GPUWATT_KIND_NODE);
    }
}
