/* amdgpu's binary gpu_metrics table. Layouts are those of the kernel's kgd_pp_interface.h. */
#ifndef GPUWATT_SOURCES_AMD_GPU_METRICS_H
#define GPUWATT_SOURCES_AMD_GPU_METRICS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GPU_METRICS_SIZE 4096

/* Values are in hwmon's units, so that either file can serve one sensor. */
enum table_field {
    TABLE_NONE,
    TABLE_EDGE_MILLIDEGREES,
    TABLE_HOTSPOT_MILLIDEGREES,
    TABLE_MEMORY_MILLIDEGREES,
    TABLE_BUSY_PERCENT,
    TABLE_MEMORY_BUSY_PERCENT,
    TABLE_VIDEO_BUSY_PERCENT,
    TABLE_POWER_MICROWATTS,
    TABLE_ENERGY_COUNTS,
    TABLE_GRAPHICS_HERTZ,
    TABLE_MEMORY_HERTZ,
    TABLE_FAN_RPM,
    TABLE_THROTTLE_BITS,
    /* These grow while a limit holds the GPU back. */
    TABLE_POWER_RESIDENCY,
    TABLE_THERMAL_RESIDENCY,
    TABLE_PROCHOT_RESIDENCY,
    TABLE_FIELD_COUNT,
};

struct gpu_metrics {
    bool is_apu;
    bool has[TABLE_FIELD_COUNT];
    int64_t values[TABLE_FIELD_COUNT];
};

/* -EOPNOTSUPP for a version whose layout is not known, -EBADMSG for what is no table. */
int gpu_metrics_decode(const unsigned char *bytes, size_t length, struct gpu_metrics *table);

/*
 * GPUWATT_THROTTLE_* bits. Newer tables only count time spent throttled, so they need an
 * `earlier` one: if that is zeroed, the result is -EAGAIN. -EOPNOTSUPP if the table does not tell.
 */
int gpu_metrics_throttle(const struct gpu_metrics *table, const struct gpu_metrics *earlier);

#endif
