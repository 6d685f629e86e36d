#include "sources/registry.h"

const struct source_type *const source_types[] = {
    &nvml_source,
    &amdgpu_source,
    &powercap_source,
    &host_source,
};

const size_t source_type_count = ARRAY_LENGTH(source_types);

_Static_assert(ARRAY_LENGTH(source_types) <= MOST_SOURCES, "raise MOST_SOURCES");
