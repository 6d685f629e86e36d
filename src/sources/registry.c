#include "sources/registry.h"

const struct source_type *const source_types[] = {
    &nvml_source,     &amdgpu_source, &amdsmi_source,     &rocmsmi_source, &intel_source,
    &powercap_source, &perf_source,   &amd_energy_source, &grace_source,   &cray_cpu_source,
    &estimate_source, &cray_source,   &acpi_source,       &host_source,
};

const size_t source_type_count = ARRAY_LENGTH(source_types);

_Static_assert(ARRAY_LENGTH(source_types) <= MOST_SOURCES, "raise MOST_SOURCES");
