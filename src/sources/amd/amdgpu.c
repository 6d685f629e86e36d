/* AMD GPUs through the kernel alone: no ROCm, no device node, and so no permission is needed. */
#include <stdlib.h>
#include <string.h>

#include "sources/amd/amdgpu_sensors.h"
#include "sources/amd/identity.h"
#include "sources/amd/kfd.h"
#include "sources/registry.h"

struct topology {
    struct kfd_node *nodes;
    size_t node_count;
};

static void set_name(struct source *source, struct gpuwatt_device *device,
                     const struct drm_card *card, bool is_awake)
{
    char name[128] = "";

    if (is_awake)
        sysroot_text(&source->root, name, sizeof(name), "%s/device/product_name", card->folder);
    if (*name)
        device_set(device, PROPERTY_NAME, "%s", name);
    else
        name_gpu(device, card->identity);
}

static void set_driver_version(struct source *source, struct gpuwatt_device *device)
{
    char version[64];

    /* AMD's own module has a version. The kernel's has the kernel's. */
    if (sysroot_text(&source->root, version, sizeof(version), "/sys/module/amdgpu/version") <= 0)
        sysroot_text(&source->root, version, sizeof(version), "/proc/sys/kernel/osrelease");
    device_set(device, PROPERTY_DRIVER_VERSION, "%s", version);
}

static void identify(struct source *source, struct gpuwatt_device *device,
                     const struct drm_card *card)
{
    const struct topology *topology = source->state;
    struct amdgpu *gpu = device->handle;
    bool is_awake = sleep_guard_check(&gpu->guard, source) == GPUWATT_OK;
    uint64_t unique_id = 0;

    for (size_t i = 0; i < topology->node_count && device->runtime_index < 0; i++) {
        if (strcmp(topology->nodes[i].pci, card->pci) != 0)
            continue;
        device->runtime_index = (int)i;
        unique_id = topology->nodes[i].unique_id;
        amd_set_gfx_target(device, topology->nodes[i].gfx_version);
    }
    if (unique_id == 0 && is_awake &&
        sysroot_uint(&source->root, 16, &unique_id, "%s/device/unique_id", card->folder) < 0)
        unique_id = 0;
    amd_set_serial(device, gpu->device_id, unique_id);
    device_set(device, PROPERTY_PCI, "%s", card->pci);
    set_name(source, device, card, is_awake);
    set_driver_version(source, device);
}

static void add_card(struct source *source, const struct drm_card *card)
{
    struct gpuwatt_device *device =
        source_add_device(source, GPUWATT_KIND_GPU, "amd", sizeof(struct amdgpu));

    if (!device)
        return;

    struct amdgpu *gpu = device->handle;

    gpu->device_id = card->identity.device;
    amdgpu_add_sensors(source, device, card);
    identify(source, device, card);
}

static void open_amdgpu(struct source *source)
{
    struct topology *topology = source->state;
    size_t count;
    struct drm_card *cards = drm_list_cards(&source->root, PCI_VENDOR_AMD, &count);

    if (count > 0)
        topology->nodes = kfd_list_nodes(&source->root, &topology->node_count);
    for (size_t i = 0; i < count; i++) {
        if (strcmp(cards[i].driver, "amdgpu") == 0)
            add_card(source, &cards[i]);
    }
    free(cards);
    if (source->found.count == 0)
        source_fail(source, GPUWATT_UNSUPPORTED, NULL,
                    "no card in /sys/class/drm uses the amdgpu driver");
}

static void close_amdgpu(struct source *source)
{
    struct topology *topology = source->state;

    for (size_t i = 0; i < source->found.count; i++)
        amdgpu_release(source->found.devices[i]->handle);
    free(topology->nodes);
}

const struct source_type amdgpu_source = {
    .name = "amdgpu",
    .may_hang = true,
    .state_size = sizeof(struct topology),
    .open = open_amdgpu,
    .read = amdgpu_read,
    .close = close_amdgpu,
};
