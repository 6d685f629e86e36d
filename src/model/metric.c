#include "model/metric.h"

#include <string.h>

#include "base/clock.h"
#include "base/macros.h"

static const struct unit_info joules = {"J", 0, 1e15};
static const struct unit_info watts = {"W", 0, 50000};
static const struct unit_info percent = {"%", 0, 100};
static const struct unit_info fan_percent = {"%", 0, 200}; /* of the rated speed, not the top */
static const struct unit_info bytes = {"B", 0, 0x1p62};
static const struct unit_info bytes_per_second = {"B/s", 0, 1e15};
static const struct unit_info celsius = {"C", -100, 200};
static const struct unit_info megahertz = {"MHz", 0, 50000};
static const struct unit_info rpm = {"rpm", 0, 50000};
static const struct unit_info seconds = {"s", 0, 1e15};
static const struct unit_info plain = {"", 0, 0x1p62};

/* clang-format off */
const struct metric_info metrics[METRIC_COUNT] = {
    [METRIC_ENERGY] = {"energy_j", &joules, COUNTER, EVERY_SAMPLE,
        "Energy used since an arbitrary moment"},
    [METRIC_POWER] = {"power_w", &watts, GAUGE, EVERY_SAMPLE,
        "Power drawn"},
    [METRIC_POWER_INSTANT] = {"power_instant_w", &watts, GAUGE, EVERY_SAMPLE,
        "Power over a short window, where power_w is a mean over a second"},
    [METRIC_UTILIZATION] = {"utilization_pct", &percent, GAUGE, EVERY_100_MS,
        "Share of time with work to do"},
    [METRIC_MEMORY_BUSY] = {"memory_busy_pct", &percent, GAUGE, EVERY_100_MS,
        "Share of time that memory was read or written"},
    [METRIC_MEMORY_USED] = {"memory_used_bytes", &bytes, GAUGE, EVERY_100_MS,
        "Memory in use, without the driver's reserve"},
    [METRIC_CLOCK_GRAPHICS] = {"clock_graphics_mhz", &megahertz, GAUGE, EVERY_100_MS,
        "Graphics or shader clock"},
    [METRIC_THROTTLE] = {"throttle_mask", &plain, FLAGS, EVERY_100_MS,
        "Reasons for running below the top clock, one bit each"},
    [METRIC_MEMORY_FREE] = {"memory_free_bytes", &bytes, GAUGE, EVERY_SECOND,
        "Memory that can still be allocated"},
    [METRIC_MEMORY_RESERVED] = {"memory_reserved_bytes", &bytes, GAUGE, EVERY_10_SECONDS,
        "Memory kept by the driver and firmware"},
    [METRIC_MEMORY_TOTAL] = {"memory_total_bytes", &bytes, GAUGE, EVERY_10_SECONDS,
        "Memory installed"},
    [METRIC_MEMORY_FULLNESS] = {"memory_used_pct", &percent, GAUGE, EVERY_100_MS,
        "How full the memory is"},
    [METRIC_GTT_USED] = {"gtt_used_bytes", &bytes, GAUGE, EVERY_SECOND,
        "System memory mapped for the GPU"},
    [METRIC_GTT_TOTAL] = {"gtt_total_bytes", &bytes, GAUGE, EVERY_10_SECONDS,
        "System memory that the GPU may map"},
    [METRIC_POWER_LIMIT] = {"power_limit_w", &watts, GAUGE, EVERY_10_SECONDS,
        "Power limit in force"},
    [METRIC_POWER_LIMIT_DEFAULT] = {"power_limit_default_w", &watts, GAUGE, EVERY_10_SECONDS,
        "Power limit as shipped"},
    [METRIC_TEMPERATURE] = {"temperature_c", &celsius, GAUGE, EVERY_SECOND,
        "Edge or package temperature"},
    [METRIC_TEMPERATURE_HOTSPOT] = {"temperature_hotspot_c", &celsius, GAUGE, EVERY_SECOND,
        "Hottest point of the die"},
    [METRIC_TEMPERATURE_MEMORY] = {"temperature_memory_c", &celsius, GAUGE, EVERY_SECOND,
        "Memory temperature"},
    [METRIC_FAN] = {"fan_pct", &fan_percent, GAUGE, EVERY_SECOND,
        "Fan speed that the driver asks for"},
    [METRIC_FAN_RPM] = {"fan_rpm", &rpm, GAUGE, EVERY_SECOND,
        "Fan speed as measured"},
    [METRIC_CLOCK_SM] = {"clock_sm_mhz", &megahertz, GAUGE, EVERY_SECOND,
        "Clock of NVIDIA's multiprocessors"},
    [METRIC_CLOCK_MEMORY] = {"clock_memory_mhz", &megahertz, GAUGE, EVERY_SECOND,
        "Memory clock"},
    [METRIC_CLOCK_GRAPHICS_MAX] = {"clock_graphics_max_mhz", &megahertz, GAUGE, EVERY_10_SECONDS,
        "Top graphics clock"},
    [METRIC_CLOCK_SM_MAX] = {"clock_sm_max_mhz", &megahertz, GAUGE, EVERY_10_SECONDS,
        "Top multiprocessor clock"},
    [METRIC_CLOCK_MEMORY_MAX] = {"clock_memory_max_mhz", &megahertz, GAUGE, EVERY_10_SECONDS,
        "Top memory clock"},
    [METRIC_ENCODER] = {"encoder_pct", &percent, GAUGE, EVERY_SECOND,
        "Video encoder load; on AMD, the engine that also decodes"},
    [METRIC_DECODER] = {"decoder_pct", &percent, GAUGE, EVERY_SECOND,
        "Video decoder load; on AMD, the engine that also encodes"},
    [METRIC_SM_ACTIVE] = {"sm_active_pct", &percent, GAUGE, EVERY_SECOND,
        "Share of multiprocessors that had work"},
    [METRIC_SM_OCCUPANCY] = {"sm_occupancy_pct", &percent, GAUGE, EVERY_SECOND,
        "Resident warps, as a share of the most possible"},
    [METRIC_TENSOR_ACTIVE] = {"tensor_active_pct", &percent, GAUGE, EVERY_SECOND,
        "Share of time that tensor cores worked"},
    [METRIC_DRAM_ACTIVE] = {"dram_active_pct", &percent, GAUGE, EVERY_SECOND,
        "Share of memory bandwidth in use"},
    [METRIC_SHARED_MEMORY_USED] = {"shared_memory_used_bytes", &bytes, GAUGE, EVERY_SECOND,
        "System memory in use by anything, where the GPU has none of its own"},
    [METRIC_SHARED_MEMORY_TOTAL] = {"shared_memory_total_bytes", &bytes, GAUGE, EVERY_10_SECONDS,
        "System memory installed, where the GPU has none of its own"},
    [METRIC_PCIE_RECEIVED] = {"pcie_received_bytes", &bytes, COUNTER, EVERY_SECOND,
        "Received over PCIe"},
    [METRIC_PCIE_SENT] = {"pcie_sent_bytes", &bytes, COUNTER, EVERY_SECOND,
        "Sent over PCIe"},
    [METRIC_NVLINK_RECEIVED] = {"nvlink_received_bytes", &bytes, COUNTER, EVERY_SECOND,
        "Data received over all NVLinks"},
    [METRIC_NVLINK_SENT] = {"nvlink_sent_bytes", &bytes, COUNTER, EVERY_SECOND,
        "Data sent over all NVLinks"},
    [METRIC_PCIE_RECEIVE_RATE] = {"pcie_received_bytes_per_s", &bytes_per_second, GAUGE,
        EVERY_SECOND, "Rate of receiving over PCIe"},
    [METRIC_PCIE_SEND_RATE] = {"pcie_sent_bytes_per_s", &bytes_per_second, GAUGE, EVERY_SECOND,
        "Rate of sending over PCIe"},
    [METRIC_NVLINK_RECEIVE_RATE] = {"nvlink_received_bytes_per_s", &bytes_per_second, GAUGE,
        EVERY_SECOND, "Rate of receiving over all NVLinks"},
    [METRIC_NVLINK_SEND_RATE] = {"nvlink_sent_bytes_per_s", &bytes_per_second, GAUGE, EVERY_SECOND,
        "Rate of sending over all NVLinks"},
    [METRIC_THROTTLED_POWER] = {"throttled_power_s", &seconds, COUNTER, EVERY_10_SECONDS,
        "Time held back by the power limit"},
    [METRIC_THROTTLED_THERMAL] = {"throttled_thermal_s", &seconds, COUNTER, EVERY_10_SECONDS,
        "Time held back by the driver for heat"},
    [METRIC_THROTTLED_HARDWARE_THERMAL] = {"throttled_hardware_thermal_s", &seconds, COUNTER,
        EVERY_10_SECONDS, "Time held back by the overheating guard"},
    [METRIC_THROTTLED_POWER_BRAKE] = {"throttled_power_brake_s", &seconds, COUNTER,
        EVERY_10_SECONDS, "Time held back by the power supply's brake"},
    [METRIC_ECC_CORRECTED] = {"ecc_corrected_errors", &plain, COUNTER, EVERY_10_SECONDS,
        "Errors that were corrected, since the driver was loaded"},
    [METRIC_ECC_UNCORRECTED] = {"ecc_uncorrected_errors", &plain, COUNTER, EVERY_10_SECONDS,
        "Errors that could not be corrected, since the driver was loaded"},
    [METRIC_XID_ERRORS] = {"xid_errors", &plain, COUNTER, EVERY_SECOND,
        "NVIDIA Xid errors since the first sample"},
    [METRIC_XID_LAST] = {"xid_last_code", &plain, GAUGE, EVERY_SECOND,
        "Code of the newest of those; 0 if there was none"},
    [METRIC_XID_TIME] = {"xid_last_time_s", &seconds, GAUGE, EVERY_SECOND,
        "When the newest of those was noticed, in seconds since 1970; 0 if there was none"},
    [METRIC_BUSY_TIME] = {"busy_s", &seconds, COUNTER, EVERY_SECOND,
        "Time spent working; for a host, the mean over its cores"},
    [METRIC_CLOCK_CPU] = {"clock_cpu_mhz", &megahertz, GAUGE, EVERY_SECOND,
        "CPU clock; for a host, the mean of up to 8 cores spread over it"},
    [METRIC_CGROUP_MEMORY_USED] = {"cgroup_memory_used_bytes", &bytes, GAUGE, EVERY_SECOND,
        "Memory in use in the cgroup that has the memory limit, without the page cache"},
    [METRIC_CGROUP_MEMORY_LIMIT] = {"cgroup_memory_limit_bytes", &bytes, GAUGE, EVERY_10_SECONDS,
        "Memory limit of the container or batch job that gpuwatt runs in"},
    [METRIC_DISK_READ] = {"disk_read_bytes", &bytes, COUNTER, EVERY_SECOND,
        "Read from local disks"},
    [METRIC_DISK_WRITTEN] = {"disk_written_bytes", &bytes, COUNTER, EVERY_SECOND,
        "Written to local disks"},
    [METRIC_NETWORK_RECEIVED] = {"network_received_bytes", &bytes, COUNTER, EVERY_SECOND,
        "Received from the network, without RDMA"},
    [METRIC_NETWORK_SENT] = {"network_sent_bytes", &bytes, COUNTER, EVERY_SECOND,
        "Sent to the network, without RDMA"},
    [METRIC_DISK_READ_RATE] = {"disk_read_bytes_per_s", &bytes_per_second, GAUGE, EVERY_SECOND,
        "Rate of reading from local disks"},
    [METRIC_DISK_WRITE_RATE] = {"disk_written_bytes_per_s", &bytes_per_second, GAUGE, EVERY_SECOND,
        "Rate of writing to local disks"},
    [METRIC_NETWORK_RECEIVE_RATE] = {"network_received_bytes_per_s", &bytes_per_second, GAUGE,
        EVERY_SECOND, "Rate of receiving from the network"},
    [METRIC_NETWORK_SEND_RATE] = {"network_sent_bytes_per_s", &bytes_per_second, GAUGE,
        EVERY_SECOND, "Rate of sending to the network"},
};

const metric_set common_gpu_metrics =
    ENERGY_METRICS | METRIC_BIT(METRIC_POWER_LIMIT) | METRIC_BIT(METRIC_THROTTLE) |
    METRIC_BIT(METRIC_UTILIZATION) | METRIC_BIT(METRIC_MEMORY_BUSY) |
    METRIC_BIT(METRIC_MEMORY_USED) | METRIC_BIT(METRIC_MEMORY_TOTAL) |
    METRIC_BIT(METRIC_GTT_USED) | METRIC_BIT(METRIC_GTT_TOTAL) |
    METRIC_BIT(METRIC_TEMPERATURE) | METRIC_BIT(METRIC_TEMPERATURE_HOTSPOT) |
    METRIC_BIT(METRIC_TEMPERATURE_MEMORY) | METRIC_BIT(METRIC_FAN) | METRIC_BIT(METRIC_FAN_RPM) |
    METRIC_BIT(METRIC_CLOCK_GRAPHICS) | METRIC_BIT(METRIC_CLOCK_SM) |
    METRIC_BIT(METRIC_CLOCK_MEMORY) | METRIC_BIT(METRIC_ENCODER) | METRIC_BIT(METRIC_DECODER);
/* clang-format on */

static const struct derivation derivations[] = {
    {METRIC_POWER, RATE_OF, METRIC_ENERGY, METRIC_ENERGY, 1},
    {METRIC_UTILIZATION, RATE_OF, METRIC_BUSY_TIME, METRIC_BUSY_TIME, 100},
    {METRIC_MEMORY_FREE, DIFFERENCE_OF, METRIC_MEMORY_TOTAL, METRIC_MEMORY_USED, 1},
    {METRIC_MEMORY_FULLNESS, PERCENTAGE_OF, METRIC_MEMORY_USED, METRIC_MEMORY_TOTAL, 100},
    {METRIC_PCIE_RECEIVE_RATE, RATE_OF, METRIC_PCIE_RECEIVED, METRIC_PCIE_RECEIVED, 1},
    {METRIC_PCIE_SEND_RATE, RATE_OF, METRIC_PCIE_SENT, METRIC_PCIE_SENT, 1},
    {METRIC_NVLINK_RECEIVE_RATE, RATE_OF, METRIC_NVLINK_RECEIVED, METRIC_NVLINK_RECEIVED, 1},
    {METRIC_NVLINK_SEND_RATE, RATE_OF, METRIC_NVLINK_SENT, METRIC_NVLINK_SENT, 1},
    {METRIC_DISK_READ_RATE, RATE_OF, METRIC_DISK_READ, METRIC_DISK_READ, 1},
    {METRIC_DISK_WRITE_RATE, RATE_OF, METRIC_DISK_WRITTEN, METRIC_DISK_WRITTEN, 1},
    {METRIC_NETWORK_RECEIVE_RATE, RATE_OF, METRIC_NETWORK_RECEIVED, METRIC_NETWORK_RECEIVED, 1},
    {METRIC_NETWORK_SEND_RATE, RATE_OF, METRIC_NETWORK_SENT, METRIC_NETWORK_SENT, 1},
};

const struct throttle_reason throttle_reasons[THROTTLE_REASON_COUNT] = {
    {"idle", NULL, GPUWATT_THROTTLE_IDLE},
    {"clock_setting", NULL, GPUWATT_THROTTLE_CLOCK_SETTING},
    {"power_limit", "its power limit", GPUWATT_THROTTLE_POWER_LIMIT},
    {"hardware_slowdown", "a hardware slowdown", GPUWATT_THROTTLE_HARDWARE_SLOWDOWN},
    {"sync_boost", NULL, GPUWATT_THROTTLE_SYNC_BOOST},
    {"thermal", "its temperature", GPUWATT_THROTTLE_THERMAL},
    {"hardware_thermal", "its overheating guard", GPUWATT_THROTTLE_HARDWARE_THERMAL},
    {"power_brake", "the power supply's brake", GPUWATT_THROTTLE_POWER_BRAKE},
    {"display", NULL, GPUWATT_THROTTLE_DISPLAY},
    {"current_limit", "its current limit", GPUWATT_THROTTLE_CURRENT_LIMIT},
};

enum metric metric_by_name(const char *name)
{
    FOR_EACH_METRIC (metric, ALL_METRICS) {
        if (strcmp(metrics[metric].name, name) == 0)
            return metric;
    }
    return METRIC_COUNT;
}

int64_t pace_interval_ns(enum pace pace)
{
    static const int64_t intervals_ns[] = {0, 100 * MILLISECOND, SECOND, 10 * SECOND};

    return intervals_ns[pace];
}

const struct derivation *metric_derivation(enum metric metric)
{
    for (size_t i = 0; i < ARRAY_LENGTH(derivations); i++) {
        if (derivations[i].metric == metric)
            return &derivations[i];
    }
    return NULL;
}
