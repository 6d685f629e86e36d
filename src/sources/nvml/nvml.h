/* What the files of the NVML source share. */
#ifndef GPUWATT_SOURCES_NVML_NVML_H
#define GPUWATT_SOURCES_NVML_NVML_H

#include "model/source.h"
#include "sources/nvml/nvml_api.h"

#define NVML_FIELD_COUNT 11
#define NVML_ACTIVITY_COUNT 4

/* The source's state. */
struct nvml {
    struct nvml_api api;
    bool is_started;
    char driver_version[NVML_TEXT_SIZE];
    int cuda_version;
    struct sysfile meminfo;
    nvml_handle events;
    uint64_t events_pass;
};

/* A call that serves several sensors is made once a pass. */
struct shared_call {
    uint64_t pass;
    int result;
};

struct nvml_activity {
    uint64_t pass;
    gpuwatt_state state;
    nvml_handle samples[2]; /* the older first */
    int64_t sampled_ns;     /* 0 until the older holds one */
    struct nvml_gpm_metric results[NVML_ACTIVITY_COUNT];
};

/* The handle of a GPU or MIG instance. */
struct nvml_device {
    nvml_handle handle;
    unsigned gpu_instance;

    struct shared_call utilization_call;
    struct nvml_utilization utilization;
    struct shared_call memory_call;
    struct nvml_memory_v2 memory; /* version 0 if it came from the older call */
    struct shared_call fields_call;
    struct nvml_field fields[NVML_FIELD_COUNT];
    uint64_t widened[NVML_FIELD_COUNT]; /* of counters that come in 32 bits */
    struct nvml_activity activity;

    struct shared_call watch_call; /* made once, in the pass that it names */
    int64_t xid_count;
    int64_t last_xid;
};

/* A sensor's channel, where it is not one of nvml_add_sensors(). */
struct nvml_family {
    gpuwatt_state (*read)(struct source *source, struct gpuwatt_sensor *sensor, int64_t *raw);
};

/* None of these asks what the GPU supports: the first reading tells. */
void nvml_add_sensors(struct gpuwatt_device *device);
void nvml_add_fields(struct gpuwatt_device *device);
void nvml_add_activity(struct gpuwatt_device *device);
void nvml_add_xids(struct gpuwatt_device *device);
/* Adds the GPU's energy and power sensors, and a module device if the GPU is part of one. */
void nvml_add_power(struct source *source, struct gpuwatt_device *gpu);

/* A field's value of any type, or -1 if it is a real number out of range. */
int64_t nvml_field_value(const struct nvml_field *field);
gpuwatt_state nvml_read_sensor(struct source *source, struct gpuwatt_sensor *sensor, int64_t *raw);
gpuwatt_state nvml_list_processes(struct source *source, struct gpuwatt_device *device,
                                  struct process_list *list);
void nvml_release_activity(const struct nvml *nvml, struct nvml_device *device);

/* How taking a GPU's handle went. The state is GPUWATT_ASLEEP if it was not tried. */
struct nvml_opening {
    gpuwatt_state state;
    nvml_handle handle;
};

/* Fills openings[i] for each of the driver's `count` GPUs. */
void nvml_take_handles(struct source *source, struct nvml_opening *openings, unsigned count);

#endif
