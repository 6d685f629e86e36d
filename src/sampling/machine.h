/* An open machine: its sources, and the devices that they found, numbered and in one list. */
#ifndef GPUWATT_SAMPLING_MACHINE_H
#define GPUWATT_SAMPLING_MACHINE_H

#include <stdbool.h>

#include "model/device.h"
#include "sampling/reader.h"
#include "sources/registry.h"

struct machine_source {
    struct gpuwatt_source outcome;
    struct reader *reader; /* NULL unless it has devices in the machine */
    struct source *source;
};

/* Constant once open. */
struct gpuwatt_machine {
    char hostname[256];
    bool is_simulated;
    bool has_abandoned_thread;
    struct inventory inventory; /* the devices belong to their sources */
    struct machine_source sources[MOST_SOURCES];
    size_t source_count;
};

/* A broken source that lists no device, and so may be hiding GPUs. NULL if there is none. */
const struct gpuwatt_source *machine_blind_spot(const struct gpuwatt_machine *machine);

#endif
