/*
 * bare_loop MILLISECONDS [FILE...] [-- FILE...]: the baseline for sampling. One thread makes the
 * reads that `run` makes, and does nothing with them. Files after "--" are read once a second.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "sources/nvml/nvml_api.h"

#define MOST 64

static struct nvml_api api;

static void read_quick_sensors(nvml_handle gpu)
{
    struct nvml_memory_v2 memory = {NVML_VERSION_OF(memory, 2)};
    struct nvml_utilization utilization;
    uint64_t wide;
    unsigned number;

    api.power(gpu, &number);
    api.utilization(gpu, &utilization);
    api.memory_v2(gpu, &memory);
    api.clock(gpu, NVML_GRAPHICS_CLOCK, &number);
    api.throttle_reasons(gpu, &wide);
}

static void read_slow_sensors(nvml_handle gpu)
{
    struct nvml_temperature temperature = {NVML_VERSION_OF(temperature, 1)};
    unsigned number;

    api.temperature(gpu, &temperature);
    api.clock(gpu, NVML_SM_CLOCK, &number);
    api.clock(gpu, NVML_MEMORY_CLOCK, &number);
    api.encoder(gpu, &number, &number);
    api.decoder(gpu, &number, &number);
}

static unsigned open_gpus(nvml_handle *gpus)
{
    const char *path = getenv("GPUWATT_NVML_LIBRARY");
    void *library = path ? dlopen(path, RTLD_LAZY) : NULL;
    unsigned count = 0;

    if (library) {
        nvml_resolve(library, &api);
        api.init();
        api.count(&count);
    }
    for (unsigned i = 0; i < count && i < MOST; i++)
        api.handle(i, &gpus[i]);
    return count < MOST ? count : MOST;
}

int main(int argc, char **argv)
{
    static char text[1 << 16];
    nvml_handle gpus[MOST];
    int files[MOST];
    int count = 0;
    int quick_count = MOST;

    if (argc < 2 || argc > MOST)
        return EXIT_FAILURE;
    for (int i = 2; i < argc; i++) {
        if (strcmp(argv[i], "--") == 0)
            quick_count = count;
        else
            files[count++] = open(argv[i], O_RDONLY | O_CLOEXEC);
    }

    unsigned gpu_count = open_gpus(gpus);
    int64_t period_ns = strtol(argv[1], NULL, 10) * MILLISECOND;

    for (int64_t origin_ns = monotonic_ns(), time_ns = 0;; time_ns += period_ns) {
        bool is_second = time_ns % SECOND == 0;

        sleep_until(origin_ns + time_ns);
        for (int i = 0; i < count && (is_second || i < quick_count); i++) {
            if (pread(files[i], text, sizeof(text), 0) < 0)
                return EXIT_FAILURE;
        }
        for (unsigned i = 0; i < gpu_count; i++) {
            read_quick_sensors(gpus[i]);
            if (is_second)
                read_slow_sensors(gpus[i]);
            if (time_ns % (3 * SECOND) == 0)
                api.energy(gpus[i], &(uint64_t){0});
        }
    }
}
