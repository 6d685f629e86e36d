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
    {"nvmlDeviceGetCudaComputeCapability", SLOT(compute_capability)},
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
    {"nvmlDeviceGetMigMode", SLOT(mig_mode)},
    {"nvmlDeviceGetMaxMigDeviceCount", SLOT(mig_slots)},
    {"nvmlDeviceGetMigDeviceHandleByIndex", SLOT(mig_handle)},
    {"nvmlDeviceGetGpuInstanceId", SLOT(gpu_instance)},
    {"nvmlDeviceGetComputeInstanceId", SLOT(compute_instance)},
    {"nvmlDeviceGetComputeRunningProcesses_v3", SLOT(compute_processes)},
    {"nvmlDeviceGetComputeRunningProcesses_v2", SLOT(compute_processes)},
    {"nvmlDeviceGetComputeRunningProcesses", SLOT(old_compute_processes)},
    {"nvmlDeviceGetGraphicsRunningProcesses_v3", SLOT(graphics_processes)},
    {"nvmlDeviceGetGraphicsRunningProcesses_v2", SLOT(graphics_processes)},
    {"nvmlDeviceGetGraphicsRunningProcesses", SLOT(old_graphics_processes)},
    {"nvmlDeviceGetMPSComputeRunningProcesses_v3", SLOT(mps_processes)},
    {"nvmlDeviceGetMPSComputeRunningProcesses_v2", SLOT(mps_processes)},
    {"nvmlDeviceGetMPSComputeRunningProcesses", SLOT(old_mps_processes)},
    {"nvmlDeviceGetProcessUtilization", SLOT(process_loads)},
    {"nvmlDeviceGetConfComputeMemSizeInfo", SLOT(protected_memory)},
    {"nvmlDeviceGetRunningProcessDetailList", SLOT(process_details)},
    {"nvmlEventSetCreate", SLOT(events_new)},
    {"nvmlDeviceRegisterEvents", SLOT(events_watch)},
    {"nvmlEventSetWait_v2", SLOT(events_next)},
    {"nvmlEventSetFree", SLOT(events_free)},
    {"nvmlGpmQueryDeviceSupport", SLOT(gpm_support)},
    {"nvmlGpmSampleAlloc", SLOT(gpm_new)},
    {"nvmlGpmSampleFree", SLOT(gpm_free)},
    {"nvmlGpmSampleGet", SLOT(gpm_sample)},
    {"nvmlGpmMigSampleGet", SLOT(gpm_instance_sample)},
    {"nvmlGpmMetricsGet", SLOT(gpm_metrics)},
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
