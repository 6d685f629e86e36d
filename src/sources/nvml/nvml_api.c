#include "sources/nvml/nvml_api.h"

#include <stddef.h>

#include "base/library.h"
#include "base/macros.h"

#define SLOT(member) offsetof(struct nvml_api, member)

/* A name without its suffix is an older function, often with other structures. */
static const struct symbol symbols[] = {
    {"nvmlInit_v2", SLOT(init)},
    {"nvmlShutdown", SLOT(shutdown)},
    {"nvmlSystemGetDriverVersion", SLOT(driver_version)},
    {"nvmlSystemGetCudaDriverVersion", SLOT(cuda_version)},
    {"nvmlSystemGetCudaDriverVersion_v2", SLOT(cuda_version)},
    {"nvmlDeviceGetCount_v2", SLOT(count)},
    {"nvmlDeviceGetHandleByIndex_v2", SLOT(handle)},
    {"nvmlDeviceGetName", SLOT(name)},
    {"nvmlDeviceGetUUID", SLOT(uuid)},
    {"nvmlDeviceGetPciInfo_v3", SLOT(pci)},
    {"nvmlDeviceGetArchitecture", SLOT(architecture)},
    {"nvmlDeviceGetTotalEnergyConsumption", SLOT(energy)},
    {"nvmlDeviceGetPowerUsage", SLOT(power)},
    {"nvmlDeviceGetEnforcedPowerLimit", SLOT(power_limit)},
    {"nvmlDeviceGetPowerManagementDefaultLimit", SLOT(default_power_limit)},
    {"nvmlDeviceGetUtilizationRates", SLOT(utilization)},
    {"nvmlDeviceGetMemoryInfo", SLOT(memory_v1)},
    {"nvmlDeviceGetMemoryInfo_v2", SLOT(memory_v2)},
    {"nvmlDeviceGetTemperatureV", SLOT(temperature)},
    {"nvmlDeviceGetTemperature", SLOT(old_temperature)},
    {"nvmlDeviceGetFanSpeed", SLOT(fan)},
    {"nvmlDeviceGetClockInfo", SLOT(clock)},
    {"nvmlDeviceGetMaxClockInfo", SLOT(top_clock)},
    {"nvmlDeviceGetEncoderUtilization", SLOT(encoder)},
    {"nvmlDeviceGetDecoderUtilization", SLOT(decoder)},
    {"nvmlDeviceGetCurrentClocksEventReasons", SLOT(throttle_reasons)},
    {"nvmlDeviceGetCurrentClocksThrottleReasons", SLOT(throttle_reasons)},
    {"nvmlDeviceGetFieldValues", SLOT(fields)},
};

void nvml_resolve(void *library, struct nvml_api *api)
{
    library_resolve(library, symbols, ARRAY_LENGTH(symbols), api);
}

gpuwatt_state nvml_state(int result)
{
    switch (result) {
    case NVML_OK:
        return GPUWATT_OK;
    case NVML_UNSUPPORTED:
    case NVML_NOT_FOUND:
    case NVML_NO_FUNCTION:
    case NVML_WRONG_STRUCT:
    case NVML_OUTDATED:
        return GPUWATT_UNSUPPORTED;
    case NVML_NO_PERMISSION:
    case NVML_BLOCKED:
        return GPUWATT_DENIED;
    case NVML_GPU_LOST:
    case NVML_NEEDS_RESET:
        return GPUWATT_LOST;
    default:
        return GPUWATT_FAILED;
    }
}
