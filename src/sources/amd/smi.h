/* What the sources for AMD's two libraries, AMD SMI and ROCm SMI, have in common. */
#ifndef GPUWATT_SOURCES_AMD_SMI_H
#define GPUWATT_SOURCES_AMD_SMI_H

#include "model/source.h"
#include "sources/amd/identity.h"

#define SMI_MOST_GPUS 128
#define SMI_MOST_PROCESSES 1024

/* Both libraries number these alike. */
enum {
    SMI_OK = 0,
    SMI_VRAM = 0,
    SMI_CURRENT_TEMPERATURE = 0,
};

struct smi_gpu {
    struct amd_chip chip;
    void *processor; /* AMD SMI's name for it */
    unsigned index;  /* ROCm SMI's */
    bool has_foreign_pids;
};

/* NULL, with the reason, unless the library was asked for or the machine has AMD's driver. */
void *smi_open_library(struct source *source, const char *named, const char *const *usual);

/*
 * Adds a GPU with the sensors that both libraries have, scaled as hwmon has them. NULL if that
 * card is listed already, as it is for each further partition.
 */
struct gpuwatt_device *smi_add_gpu(struct source *source, uint64_t bdf, unsigned device_id);
/* Call this after the last smi_add_gpu(). It adds what the libraries do not tell. */
void smi_complete_gpus(struct source *source, amd_reader *read);
/* Lists a process by the PID that KFD gave the library. `vram_bytes` is 0 if it is unknown. */
void smi_add_process(struct process_list *list, const struct gpuwatt_device *device, int pid,
                     uint64_t vram_bytes);
/* Sets the name, unless the library gave only a number in its place. */
void smi_set_name(struct gpuwatt_device *device, const char *name);
/* The libraries' number for a temperature sensor. */
int smi_temperature_sensor(enum metric metric);

#endif
