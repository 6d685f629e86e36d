/* The sensors of one amdgpu card: sysfs and hwmon files first, then the gpu_metrics table. */
#ifndef GPUWATT_SOURCES_AMD_AMDGPU_SENSORS_H
#define GPUWATT_SOURCES_AMD_AMDGPU_SENSORS_H

#include "model/source.h"
#include "sources/amd/gpu_metrics.h"
#include "sources/drm.h"

/* The handle of an amdgpu device. */
struct amdgpu {
    unsigned device_id;
    struct sleep_guard guard;

    struct sysfile table_file;
    uint64_t table_pass;
    gpuwatt_state table_state;
    struct gpu_metrics table;
    struct gpu_metrics table_at_last_throttle;
};

void amdgpu_add_sensors(struct source *source, struct gpuwatt_device *device,
                        const struct drm_card *card);
gpuwatt_state amdgpu_read(struct source *source, struct gpuwatt_sensor *sensor, int64_t *raw);
void amdgpu_release(struct amdgpu *gpu);

#endif
