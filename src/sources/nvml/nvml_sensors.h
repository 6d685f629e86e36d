/* The sensors of one NVML device. */
#ifndef GPUWATT_SOURCES_NVML_NVML_SENSORS_H
#define GPUWATT_SOURCES_NVML_NVML_SENSORS_H

#include "model/source.h"
#include "sources/nvml/nvml_api.h"

/* The source's state. */
struct nvml {
    struct nvml_api api;
    bool is_started;
    char driver_version[NVML_TEXT_SIZE];
    int cuda_version;
};

/* A call that serves several sensors is made once a pass. */
struct shared_call {
    uint64_t pass;
    int result;
};

/* The handle of an NVML device. */
struct nvml_device {
    nvml_handle handle;
    struct shared_call utilization_call;
    struct nvml_utilization utilization;
    struct shared_call memory_call;
    struct nvml_memory_v2 memory; /* version 0 if it came from the older call */
};

/* Makes no call to find out what the GPU supports: the first reading tells. */
void nvml_add_sensors(const struct nvml *nvml, struct gpuwatt_device *device);
gpuwatt_state nvml_read(struct source *source, struct gpuwatt_sensor *sensor, int64_t *raw);

#endif
