/* What AMD's numbers say about a GPU, whichever source read them. */
#ifndef GPUWATT_SOURCES_AMD_IDENTITY_H
#define GPUWATT_SOURCES_AMD_IDENTITY_H

#include <stdbool.h>
#include <stdint.h>

#include "model/device.h"

/* Sets the UUID that amd-smi shows and the id that ROCR_VISIBLE_DEVICES takes. 0 is no serial. */
void amd_set_serial(struct gpuwatt_device *device, unsigned device_id, uint64_t unique_id);
void amd_set_gfx_target(struct gpuwatt_device *device, uint64_t gfx_version);

/* Adds the firmware's energy counter, with what is known of its unit and width on this chip. */
struct gpuwatt_sensor *amd_add_energy_counter(struct gpuwatt_device *device, unsigned device_id);

/* An MI300A: its power includes its CPU cores and their memory. */
bool amd_is_instinct_apu(unsigned device_id);

#endif
