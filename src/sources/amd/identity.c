#include "sources/amd/identity.h"

#include <inttypes.h>

#include "base/clock.h"

static bool is_mi200(unsigned device_id)
{
    return device_id >= 0x7408 && device_id <= 0x7410;
}

/* MI300, MI308, MI325 and MI350, with their virtual functions. */
static bool is_mi300(unsigned device_id)
{
    return (device_id >= 0x74A0 && device_id <= 0x74BF) ||
           (device_id >= 0x75A0 && device_id <= 0x75BF);
}

bool amd_is_instinct_apu(unsigned device_id)
{
    return device_id == 0x74A0;
}

void amd_set_serial(struct gpuwatt_device *device, unsigned device_id, uint64_t unique_id)
{
    /* Like cards without a serial would share one UUID, which is worse than having none. */
    if (unique_id == 0)
        return;
    device_set(device, PROPERTY_UUID, "%02xff%04x-0000-1000-80%02x-%012" PRIx64,
               (unsigned)(unique_id >> 56), device_id, (unsigned)(unique_id >> 48 & 0xFF),
               unique_id & 0xFFFFFFFFFFFF);
    device_set(device, PROPERTY_RUNTIME_ID, "GPU-%016" PRIx64, unique_id);
}

void amd_set_gfx_target(struct gpuwatt_device *device, uint64_t gfx_version)
{
    if (gfx_version != 0)
        device_set(device, PROPERTY_GFX_TARGET, "gfx%u%x%x", (unsigned)(gfx_version / 10000),
                   (unsigned)(gfx_version / 100 % 100), (unsigned)(gfx_version % 100));
}

struct gpuwatt_sensor *amd_add_energy_counter(struct gpuwatt_device *device, unsigned device_id)
{
    /* AMD's libraries round this unit to 15.3 microjoules, which reads 0.27 % high. */
    struct gpuwatt_sensor *sensor = device_add_sensor(device, METRIC_ENERGY, 0x1p-16);

    sensor->update_ns = MILLISECOND;
    if (!is_mi200(device_id) && !is_mi300(device_id)) {
        /* Radeon and MI100 firmware keeps 32 bits, and captures contradict the documented unit. */
        sensor->flags = SENSOR_UNPROVEN;
        sensor->wrap = INT64_C(1) << 32;
    }
    return sensor;
}
