/* KFD's topology: the GPUs and partitions that ROCm can compute on. */
#ifndef GPUWATT_SOURCES_AMD_KFD_H
#define GPUWATT_SOURCES_AMD_KFD_H

#include <stddef.h>
#include <stdint.h>

#include "sources/drm.h"

#define KFD_NODES "/sys/class/kfd/kfd/topology/nodes"

struct kfd_node {
    unsigned number;
    char pci[PCI_ADDRESS_SIZE]; /* with the partition's number in place of the function */
    uint64_t unique_id;
    uint64_t gpu_id; /* names the node in a process's folder, until the next boot */
    uint64_t memory_bytes;
    uint64_t gfx_version; /* 90010 is gfx90a */
};

struct target_name {
    char text[24];
};

/* "gfx90a" for 90010. Empty for 0. */
struct target_name kfd_target_name(uint64_t gfx_version);

/* The GPU nodes that this process may use, in ROCm's order. The caller frees the array. */
struct kfd_node *kfd_list_nodes(const struct sysroot *root, size_t *count);

/* Whether the node is the card at this address, or a partition of it. */
bool kfd_node_is_on(const struct kfd_node *node, const char *pci);

struct kfd_user {
    int pid;
    uint64_t vram_bytes;
};

/* The processes of any user that hold memory on the node. The caller frees the array. */
struct kfd_user *kfd_list_users(const struct sysroot *root, const struct kfd_node *node,
                                size_t *count);

#endif
