#include "sources/drm_clients.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sources/fdinfo.h"

struct seen_client {
    struct drm_client client;
    int pid;
    double load; /* negative until it has been seen twice */
};

static struct seen_client *find_client(const struct drm_clients *clients,
                                       const struct drm_client *client)
{
    for (size_t i = 0; i < clients->count; i++) {
        const struct drm_client *other = &clients->seen[i].client;

        if (other->id == client->id && strcmp(other->pci, client->pci) == 0)
            return &clients->seen[i];
    }
    return NULL;
}

/* A client that was passed on or inherited counts once, for the lowest PID that holds it. */
static void look_at_descriptor(struct drm_clients *clients, const struct sysroot *root,
                               unsigned pid, unsigned fd)
{
    struct drm_client client;
    char text[4096];

    sysroot_text(root, text, sizeof(text), "/proc/%u/fdinfo/%u", pid, fd);
    if (!fdinfo_parse(text, &client))
        return;

    struct seen_client *seen = find_client(clients, &client);

    if (seen)
        seen->pid = MIN(seen->pid, (int)pid);
    else if ((seen = ARRAY_PUSH(clients->seen, clients->count)))
        *seen = (struct seen_client){client, (int)pid, -1};
}

/* A link is far cheaper to read than fdinfo. Captures have no links, and little else to read. */
static void look_at_process(struct drm_clients *clients, const struct sysroot *root, unsigned pid)
{
    struct number_folder folder;
    unsigned fd;
    bool has_links = number_folder_open(&folder, root, "/proc/%u/fd", pid) != -ENOENT;

    if (!has_links)
        number_folder_open(&folder, root, "/proc/%u/fdinfo", pid);
    while (folder.fd >= 0 && number_folder_next(&folder, &fd)) {
        if (fd > STDERR_FILENO && (!has_links || number_folder_links_to(&folder, "/dev/dri/")))
            look_at_descriptor(clients, root, pid, fd);
    }
    number_folder_close(&folder);
}

static void walk(struct drm_clients *clients, struct source *source)
{
    struct drm_clients earlier = *clients;
    struct number_folder folder;
    unsigned pid;

    clients->seen = NULL;
    clients->count = 0;
    clients->time_ns = source_note_progress(source);
    clients->state = state_of_errno(number_folder_open(&folder, &source->root, "/proc"));
    while (number_folder_next(&folder, &pid)) {
        look_at_process(clients, &source->root, pid);
        source_note_progress(source);
    }
    number_folder_close(&folder);
    for (size_t i = 0; i < clients->count; i++) {
        struct seen_client *now = &clients->seen[i];
        const struct seen_client *then = find_client(&earlier, &now->client);

        if (then)
            now->load =
                fdinfo_load(&then->client, &now->client, clients->time_ns - earlier.time_ns);
    }
    free(earlier.seen);
}

static void add_client(const struct seen_client *seen, struct gpuwatt_process *process)
{
    if (seen->client.vram_bytes >= 0) {
        process_add(process, PROCESS_MEMORY, (double)seen->client.vram_bytes);
        process_add(process, PROCESS_GTT, (double)seen->client.gtt_bytes);
    }
    if (seen->load >= 0)
        process_add(process, PROCESS_UTILIZATION,
                    MIN(seen->load, 100 - process->figures[PROCESS_UTILIZATION].value));
    else if (process->figures[PROCESS_UTILIZATION].state != GPUWATT_OK)
        process->figures[PROCESS_UTILIZATION].state = GPUWATT_PENDING;
}

gpuwatt_state drm_list_processes(struct drm_clients *clients, struct source *source,
                                 const struct gpuwatt_device *card, struct process_list *list)
{
    if (source_is_new_pass(source, &clients->pass))
        walk(clients, source);
    for (size_t i = 0; i < clients->count; i++) {
        const struct drm_client *client = &clients->seen[i].client;
        /* Runtimes open every GPU, and leave most of them untouched. */
        bool is_unused = client->vram_bytes == 0 && client->gtt_bytes == 0 && !client->engine_count;

        if (is_unused || strcmp(client->pci, device_get(card, PROPERTY_PCI, "")) != 0)
            continue;

        struct gpuwatt_process *process = process_list_get(list, card, clients->seen[i].pid);

        if (process)
            add_client(&clients->seen[i], process);
    }
    return clients->state;
}

void drm_clients_free(struct drm_clients *clients)
{
    free(clients->seen);
}
