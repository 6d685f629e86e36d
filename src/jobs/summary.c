#include "jobs/summary.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/error.h"
#include "base/file.h"
#include "jobs/totals.h"

#define JOULES_PER_KWH 3.6e6
#define RELEASE_STEP ((size_t)1 << 20)

struct host_account *summary_add_host(struct summary *summary)
{
    struct host_account *host = calloc(1, sizeof(*host));
    struct host_account **slot = host ? ARRAY_PUSH(summary->hosts, summary->host_count) : NULL;

    if (!slot) {
        free(host);
        return NULL;
    }
    *slot = host;
    return host;
}

static void drop_last_host(struct summary *summary)
{
    struct host_account *host = summary->hosts[--summary->host_count];

    host_account_free(host);
    free(host);
}

/* The description is the first frame, and is repeated at the end in case that one is damaged. */
static int open_recording(const char *path, struct mapping *file, struct frame *description)
{
    int result = mapping_open(file, path);
    struct frame_scanner scanner = {.bytes = file->bytes, .size = file->size};
    unsigned version = frame_claimed_version(file->bytes, file->size);

    if (result < 0)
        return fail(-result, "%s", result == -EINVAL ? "it is not a file" : errno_text(-result));
    while (frame_scan(&scanner, description)) {
        if (description->type == FRAME_DESCRIPTION)
            return 0;
    }
    if (file->size == 0)
        return fail(EBADMSG, "the file is empty");
    if (version > RECORDING_VERSION && scanner.skipped == file->size)
        return fail(ENOTSUP, "it has format version %u, and this gpuwatt reads up to version %d",
                    version, RECORDING_VERSION);
    if (version == 0 && scanner.skipped == file->size)
        return fail(EBADMSG, "it is not a gpuwatt recording");
    return fail(EBADMSG, "its description of the machine is cut off or damaged");
}

static void feed_frames(struct host_account *host, struct mapping file)
{
    struct frame_scanner scanner = {.bytes = file.bytes, .size = file.size};
    struct frame frame;
    size_t released = 0;

    while (frame_scan(&scanner, &frame)) {
        host_account_feed(host, &frame);
        /* Pages that were read are given back, so that memory does not grow with the run. */
        for (; scanner.offset - released > RELEASE_STEP; released += RELEASE_STEP)
            madvise((void *)(file.bytes + released), RELEASE_STEP, MADV_DONTNEED);
    }
    host->damaged_bytes = scanner.skipped;
}

static int add_recording(struct summary *summary, struct mapping file,
                         const struct frame *description)
{
    struct host_account *host = summary_add_host(summary);

    if (!host)
        return fail_no_memory();

    int result = host_account_describe(host, description);

    for (size_t i = 0; result == 0 && summary->hosts[i] != host; i++) {
        if (strcmp(summary->hosts[i]->description.hostname, host->description.hostname) == 0)
            result =
                fail(EEXIST, "it is a second recording of the host %s", host->description.hostname);
    }
    if (result < 0)
        drop_last_host(summary);
    else
        feed_frames(host, file);
    return result;
}

int summary_read_file(struct summary *summary, const char *path)
{
    struct mapping file;
    struct frame description;
    int result = open_recording(path, &file, &description);

    if (result == 0)
        result = add_recording(summary, file, &description);
    mapping_close(&file);
    return result < 0 ? fail(-result, "cannot read %s: %s", path, last_error()) : 0;
}

int recording_read_description(const char *path, struct description *description)
{
    struct mapping file;
    struct frame frame;
    int result = open_recording(path, &file, &frame);

    *description = (struct description){0};
    if (result == 0)
        result = description_decode(&frame, description);
    mapping_close(&file);
    return result;
}

static void add_host_figures(struct summary *summary, const struct host_account *host)
{
    summary->duration_ns = MAX(summary->duration_ns, host->duration_ns);
    summary->is_simulated |= host->description.is_simulated;
    if (host->has_ending && (!summary->ending || summary->ending->exit_status == 0))
        summary->ending = &host->ending;
    if (!isnan(host->joules)) {
        summary->error_j = host->error_j + (isnan(summary->joules) ? 0 : summary->error_j);
        summary->joules = host->joules + (isnan(summary->joules) ? 0 : summary->joules);
    }
    for (size_t i = 0; i < host->description.inventory.count; i++) {
        const struct device_account *account = &host->devices[i];

        summary->has_estimate |=
            account->is_counted && has_energy(account) && account->energy.method == BY_ESTIMATE;
    }
}

void summary_settle(struct summary *summary)
{
    struct buffer prefix = {0};

    summary->run = &summary->hosts[0]->description;
    summary->joules = summary->error_j = NAN;
    for (size_t i = 0; i < summary->host_count; i++) {
        struct host_account *host = summary->hosts[i];

        buffer_truncate(&prefix, 0);
        if (summary->host_count > 1)
            buffer_printf(&prefix, "%s: ", host->description.hostname);
        host_account_settle(host);
        add_host_figures(summary, host);
        find_for_host(host, buffer_text(&prefix), &summary->findings);
    }
    buffer_free(&prefix);
    summary->kwh = summary->joules / JOULES_PER_KWH;
    summary->co2_g = summary->kwh * DEFAULT_CO2_G_PER_KWH;
    summary->cost = summary->kwh * DEFAULT_PRICE_PER_KWH;
}

void summary_free(struct summary *summary)
{
    while (summary->host_count > 0)
        drop_last_host(summary);
    free(summary->hosts);
    findings_free(&summary->findings);
    *summary = (struct summary){0};
}
