#include "sources/amd/kfd.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/parse.h"

#define NODES "/sys/class/kfd/kfd/topology/nodes"

/* False for a CPU, and for a GPU that the device cgroup hides: its files refuse to be read. */
static bool describe_node(const struct sysroot *root, struct kfd_node *node)
{
    char text[4096];
    uint64_t simd_count;
    uint64_t location;
    uint64_t domain = 0;

    sysroot_text(root, text, sizeof(text), NODES "/%u/properties", node->number);
    if (!find_uint(text, "simd_count", &simd_count) || simd_count == 0 ||
        !find_uint(text, "location_id", &location))
        return false;
    find_uint(text, "domain", &domain);
    find_uint(text, "unique_id", &node->unique_id);
    find_uint(text, "gfx_target_version", &node->gfx_version);
    snprintf(node->pci, sizeof(node->pci), "%04x:%02x:%02x.%x", (unsigned)(domain & 0xFFFFFF),
             (unsigned)(location >> 8 & 0xFF), (unsigned)(location >> 3 & 0x1F),
             (unsigned)(location & 7));
    return true;
}

struct kfd_node *kfd_list_nodes(const struct sysroot *root, size_t *count)
{
    struct strings names = {0};

    sysroot_list(root, &names, "", NODES);

    struct kfd_node *nodes = calloc(names.count + 1, sizeof(*nodes));

    *count = 0;
    for (size_t i = 0; nodes && i < names.count; i++) {
        if (parse_numbered(names.items[i], "", &nodes[*count].number))
            *count += describe_node(root, &nodes[*count]);
    }
    strings_free(&names);
    return nodes;
}

bool kfd_node_is_on(const struct kfd_node *node, const char *pci)
{
    size_t function = strlen(pci) - 1;

    /* Only a card at function 0 is partitioned; other functions are virtual GPUs of their own. */
    return strncmp(node->pci, pci, function) == 0 &&
           (pci[function] == '0' || pci[function] == node->pci[function]);
}
