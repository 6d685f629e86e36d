/*
 * A test AMD SMI and ROCm SMI, which follow the script in $FAKE_SMI. "version" has the numbers
 * that the library reports, which pick the release whose structures it writes. Its readings are
 * invented.
 */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "script.h"

enum {
    OK = 0,
    UNSUPPORTED = 2
};

struct process_24 {
    char name[32];
    uint32_t pid;
    uint64_t memory;
    struct {
        uint64_t gfx, enc;
        uint32_t reserved[12];
    } engines;
    struct {
        uint64_t gtt, cpu, vram;
        uint32_t reserved[10];
    } usage;
    char container[32];
    uint32_t reserved[4];
};

struct process_26 {
    char name[256];
    uint32_t pid;
    uint64_t memory;
    struct {
        uint64_t gfx, enc;
        uint32_t reserved[12];
    } engines;
    struct {
        uint64_t gtt, cpu, vram;
        uint32_t reserved[10];
    } usage;
    char container[256];
    uint32_t occupancy, evicted_ms, reserved[10];
};

struct rsmi_process {
    uint32_t pid, pasid;
    uint64_t vram, sdma;
    uint32_t occupancy;
};

static int64_t field(const struct section *section, const char *key, int position,
                     int64_t otherwise)
{
    return script_field(script_text(section, key, 0), position, otherwise);
}

static int64_t major(void)
{
    return field(LIBRARY, "version", 0, 0);
}

/* ROCm 6.4, whose version starts "25 25", has the layouts of the releases after it. */
static bool has_long_layouts(void)
{
    return major() >= 26 || (major() == 25 && field(LIBRARY, "version", 1, 0) == 25);
}

static int give(const struct section *gpu, const char *key, int position, int64_t *value)
{
    *value = field(gpu, key, position, -1);
    return *value < 0 ? UNSUPPORTED : OK;
}

static int give_text(const struct section *section, const char *key, char *text)
{
    const char *value = script_text(section, key, 0);

    snprintf(text, 64, "%s", value ? value : "");
    return value ? OK : UNSUPPORTED;
}

int amdsmi_init(uint64_t flags)
{
    script_load("FAKE_SMI");
    return flags == 2 ? script_call(LIBRARY, __func__) : 1;
}

int amdsmi_get_lib_version(uint32_t *numbers)
{
    script_load("FAKE_SMI");
    for (int i = 0; i < 3; i++)
        numbers[i] = (uint32_t)field(LIBRARY, "version", i, 0);
    return OK;
}

int amdsmi_get_socket_handles(uint32_t *count, struct section **sockets)
{
    *count = script_gpu_count();
    for (unsigned i = 0; i < *count; i++)
        sockets[i] = script_gpu(i);
    return OK;
}

int amdsmi_get_processor_handles(struct section *socket, uint32_t *count, struct section **gpus)
{
    *count = 1;
    gpus[0] = socket;
    return OK;
}

int amdsmi_get_gpu_id(struct section *gpu, uint16_t *id)
{
    *id = (uint16_t)field(gpu, "chip", 0, 0);
    return OK;
}

int amdsmi_get_gpu_bdf_id(struct section *gpu, int64_t *bdf)
{
    return give(gpu, "bdf", 0, bdf);
}

int amdsmi_get_gpu_device_uuid(struct section *gpu, const unsigned *size, char *text)
{
    return *size >= 38 ? give_text(gpu, "uuid", text) : 1;
}

int amdsmi_get_gpu_asic_info(struct section *gpu, char *info)
{
    return give_text(gpu, "name", info);
}

int amdsmi_get_gpu_driver_info(struct section *gpu, char (*texts)[64])
{
    (void)gpu;
    snprintf(texts[0], sizeof(texts[0]), "amdgpu");
    return give_text(LIBRARY, "driver", texts[major() == 23]);
}

/* "watts CURRENT MEAN" */
int amdsmi_get_power_info(struct section *gpu, uint32_t *info)
{
    uint32_t *watts = has_long_layouts() ? info + 2 : info;

    for (int i = 0; i < 2; i++)
        watts[i] = (uint32_t)field(gpu, "watts", i, -1);
    return OK;
}

int amdsmi_get_power_cap_info(struct section *gpu, uint32_t sensor, int64_t *info)
{
    info[0] = field(gpu, "limit_w", (int)sensor, 0) * (major() == 23 ? 1 : 1000000);
    return OK;
}

int amdsmi_get_energy_count(struct section *gpu, int64_t *counts, float *unit, uint64_t *time)
{
    *unit = 15.3F;
    *time = 0;
    return give(gpu, "energy_counts", 0, counts);
}

int amdsmi_get_gpu_activity(struct section *gpu, uint32_t *info)
{
    info[0] = (uint32_t)field(gpu, "busy", 0, 0xFFFF);
    return OK;
}

int amdsmi_get_gpu_memory_usage(struct section *gpu, int type, int64_t *bytes)
{
    return give(gpu, "vram_used", type, bytes);
}

int amdsmi_get_gpu_memory_total(struct section *gpu, int type, int64_t *bytes)
{
    return give(gpu, "vram_total", type, bytes);
}

/* "celsius EDGE JUNCTION MEMORY" */
int amdsmi_get_temp_metric(struct section *gpu, int sensor, int what, int64_t *celsius)
{
    return what == 0 ? give(gpu, "celsius", sensor, celsius) : UNSUPPORTED;
}

int amdsmi_get_gpu_fan_speed(struct section *gpu, uint32_t sensor, int64_t *of_255)
{
    return give(gpu, "pwm", (int)sensor, of_255);
}

/* "process PID BYTES" */
int amdsmi_get_gpu_process_list(struct section *gpu, uint32_t *count, void *entries)
{
    const char *line;

    for (*count = 0; (line = script_text(gpu, "process", *count)); ++*count) {
        uint32_t pid = (uint32_t)script_field(line, 0, 0);
        uint64_t bytes = (uint64_t)script_field(line, 1, 0);

        if (major() == 23)
            ((uint32_t *)entries)[*count] = pid;
        else if (!has_long_layouts())
            ((struct process_24 *)entries)[*count] =
                (struct process_24){.pid = pid, .usage.vram = bytes};
        else
            ((struct process_26 *)entries)[*count] =
                (struct process_26){.pid = pid, .usage.vram = bytes};
    }
    return OK;
}

/* ROCm SMI: only what Debian's real library cannot show on the captures. */

int rsmi_version_get(uint32_t *numbers)
{
    return amdsmi_get_lib_version(numbers);
}

int rsmi_init(uint64_t flags)
{
    return flags == 0 ? script_call(LIBRARY, __func__) : 1;
}

int rsmi_num_monitor_devices(uint32_t *count)
{
    *count = script_gpu_count();
    return OK;
}

int rsmi_dev_id_get(uint32_t gpu, uint16_t *id)
{
    return amdsmi_get_gpu_id(script_gpu(gpu), id);
}

int rsmi_dev_pci_id_get(uint32_t gpu, int64_t *bdf)
{
    return give(script_gpu(gpu), "bdf", 0, bdf);
}

int rsmi_dev_current_socket_power_get(uint32_t gpu, int64_t *microwatts)
{
    int code = give(script_gpu(gpu), "watts", 0, microwatts);

    *microwatts *= 1000000;
    return code;
}

static int64_t memory_on(uint32_t gpu, uint32_t pid)
{
    const char *line;

    for (size_t i = 0; (line = script_text(script_gpu(gpu), "process", i)); i++) {
        if (script_field(line, 0, 0) == pid)
            return script_field(line, 1, 0);
    }
    return 0;
}

int rsmi_compute_process_info_get(struct rsmi_process *processes, uint32_t *count)
{
    const char *line;

    *count = 0;
    for (unsigned gpu = 0; gpu < script_gpu_count(); gpu++) {
        for (size_t i = 0; (line = script_text(script_gpu(gpu), "process", i)); i++)
            processes[(*count)++].pid = (uint32_t)script_field(line, 0, 0);
    }
    return OK;
}

int rsmi_compute_process_gpus_get(uint32_t pid, uint32_t *gpus, uint32_t *count)
{
    *count = 0;
    for (unsigned gpu = 0; gpu < script_gpu_count(); gpu++) {
        if (memory_on(gpu, pid))
            gpus[(*count)++] = gpu;
    }
    return OK;
}

int rsmi_compute_process_info_by_pid_get(uint32_t pid, struct rsmi_process *process)
{
    process->vram = 0;
    for (unsigned gpu = 0; gpu < script_gpu_count(); gpu++)
        process->vram += (uint64_t)memory_on(gpu, pid);
    return OK;
}
