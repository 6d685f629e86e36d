#include "sampling/discovery.h"

#include <stdio.h>

#include "base/error.h"

static void dismiss(struct gpuwatt_machine *machine, struct machine_source *entry)
{
    machine->has_abandoned_thread |= reader_close(entry->reader) < 0;
    entry->reader = NULL;
    entry->source = NULL;
}

static int finish_opening(struct gpuwatt_machine *machine, struct machine_source *entry,
                          int64_t began_ns, int64_t timeout_ns)
{
    entry->source = reader_await_open(entry->reader, began_ns + timeout_ns);
    if (!entry->source) {
        entry->outcome.state = GPUWATT_FAILED;
        entry->outcome.remedy = "If the driver is only slow to start, raise --driver-timeout.";
        snprintf(entry->outcome.reason, sizeof(entry->outcome.reason),
                 "the driver did not answer within %d ms", (int)(timeout_ns / MILLISECOND));
    } else if (entry->source->out_of_memory) {
        return fail_no_memory();
    } else {
        entry->outcome = entry->source->outcome;
    }
    if (!entry->source || entry->source->found.count == 0)
        dismiss(machine, entry);
    return 0;
}

int discover_sources(struct gpuwatt_machine *machine, const struct gpuwatt_options *options)
{
    static const struct source_type *const simulation[] = {&simulated_source};
    const struct source_type *const *types = options->simulate ? simulation : source_types;
    int64_t began_ns = monotonic_ns();
    int result = 0;

    machine->source_count = options->simulate ? 1 : source_type_count;
    /* All are started before any is awaited, so that slow drivers start side by side. */
    for (size_t i = 0; result == 0 && i < machine->source_count; i++) {
        machine->sources[i].outcome.name = types[i]->name;
        result = reader_open(types[i], options, &machine->sources[i].reader);
    }
    for (size_t i = 0; result == 0 && i < machine->source_count; i++)
        result =
            finish_opening(machine, &machine->sources[i], began_ns, options->driver_timeout_ns);
    return result;
}
