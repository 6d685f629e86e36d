/* Compiles only if our declarations agree with NVIDIA's nvml.h. */
#include <nvml.h>
#include <stddef.h>

#include "sources/nvml/nvml_api.h"

#define SAME(ours, theirs) _Static_assert((long long)(ours) == (long long)(theirs), #ours)
#define SAME_SIZE(ours, theirs) SAME(sizeof(struct ours), sizeof(theirs))
#define SAME_MEMBER(ours, member, theirs, their_member)                  \
    SAME(offsetof(struct ours, member), offsetof(theirs, their_member)); \
    SAME(sizeof(((struct ours *)0)->member), sizeof(((theirs *)0)->their_member))

SAME(NVML_OK, NVML_SUCCESS);
SAME(NVML_UNINITIALIZED, NVML_ERROR_UNINITIALIZED);
SAME(NVML_BAD_ARGUMENT, NVML_ERROR_INVALID_ARGUMENT);
SAME(NVML_UNSUPPORTED, NVML_ERROR_NOT_SUPPORTED);
SAME(NVML_NO_PERMISSION, NVML_ERROR_NO_PERMISSION);
SAME(NVML_NOT_FOUND, NVML_ERROR_NOT_FOUND);
SAME(NVML_TOO_SMALL, NVML_ERROR_INSUFFICIENT_SIZE);
SAME(NVML_NO_DRIVER, NVML_ERROR_DRIVER_NOT_LOADED);
SAME(NVML_TIMEOUT, NVML_ERROR_TIMEOUT);
SAME(NVML_NO_FUNCTION, NVML_ERROR_FUNCTION_NOT_FOUND);
SAME(NVML_GPU_LOST, NVML_ERROR_GPU_IS_LOST);
SAME(NVML_NEEDS_RESET, NVML_ERROR_RESET_REQUIRED);
SAME(NVML_BLOCKED, NVML_ERROR_OPERATING_SYSTEM);
SAME(NVML_VERSIONS_DIFFER, NVML_ERROR_LIB_RM_VERSION_MISMATCH);
SAME(NVML_WRONG_STRUCT, NVML_ERROR_ARGUMENT_VERSION_MISMATCH);
SAME(NVML_OUTDATED, NVML_ERROR_DEPRECATED);
SAME(NVML_NO_GPU, NVML_ERROR_GPU_NOT_FOUND);

SAME(sizeof(nvml_handle), sizeof(nvmlDevice_t));
SAME(NVML_TEXT_SIZE, NVML_DEVICE_NAME_V2_BUFFER_SIZE);
SAME(NVML_TEXT_SIZE, NVML_DEVICE_UUID_V2_BUFFER_SIZE);
SAME(NVML_GRAPHICS_CLOCK, NVML_CLOCK_GRAPHICS);
SAME(NVML_SM_CLOCK, NVML_CLOCK_SM);
SAME(NVML_MEMORY_CLOCK, NVML_CLOCK_MEM);
SAME(NVML_DIE_SENSOR, NVML_TEMPERATURE_GPU);
SAME(NVML_AMPERE, NVML_DEVICE_ARCH_AMPERE);
SAME(NVML_FIELD_MEMORY_TEMPERATURE, NVML_FI_DEV_MEMORY_TEMP);

SAME(NVML_DOUBLE, NVML_VALUE_TYPE_DOUBLE);
SAME(NVML_U32, NVML_VALUE_TYPE_UNSIGNED_INT);
SAME(NVML_ULONG, NVML_VALUE_TYPE_UNSIGNED_LONG);
SAME(NVML_U64, NVML_VALUE_TYPE_UNSIGNED_LONG_LONG);
SAME(NVML_I64, NVML_VALUE_TYPE_SIGNED_LONG_LONG);
SAME(NVML_I32, NVML_VALUE_TYPE_SIGNED_INT);
SAME(NVML_U16, NVML_VALUE_TYPE_UNSIGNED_SHORT);

SAME(GPUWATT_THROTTLE_IDLE, nvmlClocksEventReasonGpuIdle);
SAME(GPUWATT_THROTTLE_CLOCK_SETTING, nvmlClocksEventReasonApplicationsClocksSetting);
SAME(GPUWATT_THROTTLE_POWER_LIMIT, nvmlClocksEventReasonSwPowerCap);
SAME(GPUWATT_THROTTLE_HARDWARE_SLOWDOWN, nvmlClocksThrottleReasonHwSlowdown);
SAME(GPUWATT_THROTTLE_SYNC_BOOST, nvmlClocksEventReasonSyncBoost);
SAME(GPUWATT_THROTTLE_THERMAL, nvmlClocksEventReasonSwThermalSlowdown);
SAME(GPUWATT_THROTTLE_HARDWARE_THERMAL, nvmlClocksThrottleReasonHwThermalSlowdown);
SAME(GPUWATT_THROTTLE_POWER_BRAKE, nvmlClocksThrottleReasonHwPowerBrakeSlowdown);
SAME(GPUWATT_THROTTLE_DISPLAY, nvmlClocksEventReasonDisplayClockSetting);

SAME_SIZE(nvml_pci, nvmlPciInfo_t);
SAME_MEMBER(nvml_pci, domain, nvmlPciInfo_t, domain);
SAME_MEMBER(nvml_pci, bus, nvmlPciInfo_t, bus);
SAME_MEMBER(nvml_pci, device, nvmlPciInfo_t, device);

SAME_SIZE(nvml_utilization, nvmlUtilization_t);
SAME_MEMBER(nvml_utilization, memory, nvmlUtilization_t, memory);

SAME_SIZE(nvml_memory_v1, nvmlMemory_t);
SAME_MEMBER(nvml_memory_v1, free, nvmlMemory_t, free);
SAME_MEMBER(nvml_memory_v1, used, nvmlMemory_t, used);

SAME(NVML_VERSION_OF(struct nvml_memory_v2, 2), nvmlMemory_v2);
SAME_MEMBER(nvml_memory_v2, total, nvmlMemory_v2_t, total);
SAME_MEMBER(nvml_memory_v2, reserved, nvmlMemory_v2_t, reserved);
SAME_MEMBER(nvml_memory_v2, free, nvmlMemory_v2_t, free);
SAME_MEMBER(nvml_memory_v2, used, nvmlMemory_v2_t, used);

SAME(NVML_VERSION_OF(struct nvml_temperature, 1), nvmlTemperature_v1);
SAME_MEMBER(nvml_temperature, sensor, nvmlTemperature_t, sensorType);
SAME_MEMBER(nvml_temperature, celsius, nvmlTemperature_t, temperature);

SAME_SIZE(nvml_field, nvmlFieldValue_t);
SAME_MEMBER(nvml_field, scope, nvmlFieldValue_t, scopeId);
SAME_MEMBER(nvml_field, type, nvmlFieldValue_t, valueType);
SAME_MEMBER(nvml_field, result, nvmlFieldValue_t, nvmlReturn);
SAME_MEMBER(nvml_field, value, nvmlFieldValue_t, value);
