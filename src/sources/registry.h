/* Every source, in one list. */
#ifndef GPUWATT_SOURCES_REGISTRY_H
#define GPUWATT_SOURCES_REGISTRY_H

#include <stddef.h>

#include "model/source.h"

extern const struct source_type nvml_source;
extern const struct source_type amdgpu_source;
extern const struct source_type amdsmi_source;
extern const struct source_type rocmsmi_source;
extern const struct source_type intel_source;
extern const struct source_type powercap_source;
extern const struct source_type perf_source;
extern const struct source_type amd_energy_source;
extern const struct source_type grace_source;
extern const struct source_type cray_cpu_source;
extern const struct source_type estimate_source;
extern const struct source_type cray_source;
extern const struct source_type acpi_source;
extern const struct source_type host_source;
/* Not in the list: it replaces the list, and only when asked to. */
extern const struct source_type simulated_source;

/*
 * Devices are numbered in this order, and within a role the earlier source is preferred. NVML is
 * first, so that gpuN is nvidia-smi's GPU N.
 */
extern const struct source_type *const source_types[];
extern const size_t source_type_count;

#define MOST_SOURCES 16

#endif
