#include "sources/drm.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/parse.h"

static bool copy_value(const char *uevent, const char *key, char *out, size_t size)
{
    const char *value = find_value(uevent, key);

    if (value)
        snprintf(out, size, "%.*s", (int)strcspn(value, "\r\n"), value);
    return value != NULL;
}

/* Nothing that is read here wakes a sleeping device. */
static bool describe_card(const struct sysroot *root, const char *name, unsigned wanted_vendor,
                          struct drm_card *card)
{
    char uevent[512];
    uint64_t vendor;
    uint64_t device;
    uint64_t revision;

    snprintf(card->folder, sizeof(card->folder), "/sys/class/drm/%.32s", name);
    sysroot_text(root, uevent, sizeof(uevent), "%s/device/uevent", card->folder);

    const char *id = find_value(uevent, "PCI_ID");

    if (!id || !scan_uint(&id, 16, &vendor) || vendor != wanted_vendor)
        return false;
    if (!scan_prefix(&id, ":") || !scan_uint(&id, 16, &device))
        return false;
    card->identity = (struct pci_identity){wanted_vendor, (unsigned)device, -1};
    if (sysroot_uint(root, 16, &revision, "%s/device/revision", card->folder) == 0)
        card->identity.revision = (int)(revision & 0xFF);
    return copy_value(uevent, "DRIVER", card->driver, sizeof(card->driver)) &&
           copy_value(uevent, "PCI_SLOT_NAME", card->pci, sizeof(card->pci));
}

static int compare_addresses(const void *a, const void *b)
{
    return strcmp(((const struct drm_card *)a)->pci, ((const struct drm_card *)b)->pci);
}

struct drm_card *drm_list_cards(const struct sysroot *root, unsigned vendor, size_t *count)
{
    struct strings names = {0};
    unsigned number;

    sysroot_list(root, &names, "card", "/sys/class/drm");

    struct drm_card *cards = calloc(names.count + 1, sizeof(*cards));

    *count = 0;
    for (size_t i = 0; cards && i < names.count; i++) {
        /* card1-DP-1 is a connector. */
        if (parse_numbered(names.items[i], "card", &number))
            *count += describe_card(root, names.items[i], vendor, &cards[*count]);
    }
    strings_free(&names);
    if (cards)
        qsort(cards, *count, sizeof(*cards), compare_addresses);
    return cards;
}

void sleep_guard_init(struct sleep_guard *guard, struct source *source, const struct drm_card *card)
{
    sysfile_name(&guard->status, &source->root, "%s/device/power/runtime_status", card->folder);
}

gpuwatt_state sleep_guard_check(struct sleep_guard *guard, const struct source *source)
{
    char status[32];

    if (!source_is_new_pass(source, &guard->pass))
        return guard->state;
    if (sysfile_text(&guard->status, status, sizeof(status)) == -ENODEV)
        guard->state = GPUWATT_LOST;
    else /* "suspended" or "suspending". Without the file there is no runtime sleep. */
        guard->state = starts_with(status, "suspend") ? GPUWATT_ASLEEP : GPUWATT_OK;
    return guard->state;
}

void hwmon_of_card(struct hwmon *hwmon, const struct sysroot *root, const struct drm_card *card,
                   const char *name)
{
    struct strings folders = {0};
    char actual[32];

    *hwmon = (struct hwmon){.root = root};
    sysroot_list(root, &folders, "hwmon", "%s/device/hwmon", card->folder);
    for (size_t i = 0; i < folders.count && hwmon->files.count == 0; i++) {
        snprintf(hwmon->folder, sizeof(hwmon->folder), "%s/device/hwmon/%.32s", card->folder,
                 folders.items[i]);
        if (name)
            sysroot_text(root, actual, sizeof(actual), "%s/name", hwmon->folder);
        if (!name || strcmp(actual, name) == 0)
            sysroot_list(root, &hwmon->files, "", "%s", hwmon->folder);
    }
    strings_free(&folders);
}

int hwmon_find_label(const struct hwmon *hwmon, const char *type, const char *label)
{
    for (size_t i = 0; i < hwmon->files.count; i++) {
        const char *rest = hwmon->files.items[i];
        uint64_t number;
        char text[64];

        if (!scan_prefix(&rest, type) || !scan_uint(&rest, 10, &number) ||
            strcmp(rest, "_label") != 0)
            continue;
        sysroot_text(hwmon->root, text, sizeof(text), "%s/%s", hwmon->folder,
                     hwmon->files.items[i]);
        if (strcmp(text, label) == 0)
            return (int)number;
    }
    return -1;
}

bool hwmon_attach(const struct hwmon *hwmon, struct sysfile *file, const char *type, int number,
                  const char *item)
{
    char name[64];

    snprintf(name, sizeof(name), "%s%d%s%s", type, number, *item ? "_" : "", item);
    if (!strings_contain(&hwmon->files, name))
        return false;
    sysfile_name(file, hwmon->root, "%s/%s", hwmon->folder, name);
    return true;
}

void hwmon_free(struct hwmon *hwmon)
{
    strings_free(&hwmon->files);
}
