/* The baseline for `status`: the same NVML calls, straight through, with no thought for errors. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "sources/nvml/nvml_api.h"

static struct nvml_api api;

static void read_identity(nvml_handle gpu, char *name)
{
    char uuid[NVML_TEXT_SIZE];
    struct nvml_pci pci;
    unsigned number;

    api.name(gpu, name, NVML_TEXT_SIZE);
    api.uuid(gpu, uuid, sizeof(uuid));
    api.pci(gpu, &pci);
    api.architecture(gpu, &number);
    api.mig_mode(gpu, &number, &number);
}

static void read_sensors(nvml_handle gpu, unsigned *milliwatts)
{
    struct nvml_memory_v2 memory = {NVML_VERSION_OF(memory, 2)};
    struct nvml_temperature temperature = {NVML_VERSION_OF(temperature, 1)};
    struct nvml_field fields[11] = {0};
    struct nvml_utilization utilization;
    uint64_t wide;
    unsigned number;

    api.energy(gpu, &wide);
    api.power(gpu, milliwatts);
    api.power_limit(gpu, &number);
    api.default_power_limit(gpu, &number);
    api.utilization(gpu, &utilization);
    api.memory_v2(gpu, &memory);
    api.temperature(gpu, &temperature);
    api.fan(gpu, &number);
    api.encoder(gpu, &number, &number);
    api.decoder(gpu, &number, &number);
    api.throttle_reasons(gpu, &wide);
    api.fields(gpu, 11, fields);
    for (int clock = NVML_GRAPHICS_CLOCK; clock <= NVML_MEMORY_CLOCK; clock++) {
        api.clock(gpu, clock, &number);
        api.top_clock(gpu, clock, &number);
    }
}

static void read_processes(nvml_handle gpu)
{
    struct nvml_process processes[64];

    api.compute_processes(gpu, &(unsigned){64}, processes);
    api.graphics_processes(gpu, &(unsigned){64}, processes);
    api.mps_processes(gpu, &(unsigned){64}, processes);
}

int main(void)
{
    void *library = dlopen(getenv("GPUWATT_NVML_LIBRARY"), RTLD_LAZY);
    char text[NVML_TEXT_SIZE];
    unsigned count;

    if (!library)
        return 1;
    nvml_resolve(library, &api);
    api.init();
    api.count(&count);
    api.driver_version(text, sizeof(text));
    api.cuda_version(&(int){0});
    for (unsigned i = 0; i < count; i++) {
        nvml_handle gpu;
        unsigned milliwatts;

        api.handle(i, &gpu);
        read_identity(gpu, text);
        read_sensors(gpu, &milliwatts);
        read_processes(gpu);
        printf("%u %s %u mW\n", i, text, milliwatts);
    }
    return api.shutdown();
}
