/* A table, and then an earlier one. */
#include "fuzz.h"
#include "sources/amd/gpu_metrics.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct gpu_metrics table;
    struct gpu_metrics earlier;

    if (gpu_metrics_decode(bytes, size, &table) == 0) {
        gpu_metrics_decode(bytes + size / 2, size - size / 2, &earlier);
        gpu_metrics_throttle(&table, &earlier);
    }
    return 0;
}
