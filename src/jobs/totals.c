#include "jobs/totals.h"

#include <math.h>

/* A meter around everything may read this share of its parts before it is disbelieved. */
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

    for (size_t i = 0; i < count; i++) {
        if (host->devices[i].device->kind == kind)
            joules += host->devices[i].energy.joules + host->devices[i].energy.error_j;
    }
    if (isnan(joules))
        return;
    for (struct device_account *meter = host->devices; meter < host->devices + count; meter++) {
        if (meter->device->kind == kind) {
            meter->is_too_low = joules < LEAST_METER_SHARE * (host->joules - host->error_j);
            meter->is_counted = !meter->is_too_low;
        }
    }
    drop_what_is_covered(host);
    sum_counted(host);
}

void add_up_host(struct host_account *host)
{
    mark_job_devices(host);
    drop_what_is_covered(host);
    sum_counted(host);
    /* A meter around other people's GPUs would charge the job for them. */
    if (job_has_every_gpu(host)) {
        consider_meters(host, GPUWATT_KIND_MODULE);
        consider_meters(host, GPUWATT_KIND_NODE);
    }
}
