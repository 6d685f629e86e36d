#include "cli/probe.h"

#include <errno.h>
#include <stdlib.h>

#include "base/error.h"
#include "cli/messages.h"

static bool is_stuck;

int probe_open(struct probe *probe, const struct call *call)
{
    struct gpuwatt_options machine_options;

    *probe = (struct probe){0};
    call_machine_options(call, &machine_options);

    int result = gpuwatt_machine_open(&machine_options, &probe->machine);

    if (result < 0)
        return complain(result == -ENODEV || result == -ENOTUNIQ ? EXIT_USAGE : EXIT_FAILURE, "%s",
                        last_error());
    probe->sample = gpuwatt_sample_new(probe->machine);
    if (probe->sample)
        return EXIT_SUCCESS;
    probe_close(probe);
    return complain(EXIT_FAILURE, "out of memory");
}

struct snapshot probe_look(struct probe *probe)
{
    struct snapshot snapshot = {.sample = probe->sample, .wall_ns = wall_clock_ns()};

    gpuwatt_sample_update(probe->sample);
    return snapshot;
}

struct snapshot probe_first_look(struct probe *probe, const struct call *call)
{
    if (call_has(call, OPTION_WINDOW)) {
        gpuwatt_sample_update(probe->sample);
        sleep_until(monotonic_ns() + call_number(call, OPTION_WINDOW));
    }
    return probe_look(probe);
}

void probe_close(struct probe *probe)
{
    gpuwatt_sample_free(probe->sample);
    close_machine(probe->machine);
}

void list_broken_sources(const struct gpuwatt_machine *machine, struct strings *sentences)
{
    for (size_t i = 0; i < machine->source_count; i++) {
        const struct gpuwatt_source *source = &machine->sources[i].outcome;

        if (source_is_broken(source))
            strings_add(sentences, "%s: %s.%s%s", source->name, source->reason,
                        source->remedy ? " " : "", gpuwatt_source_remedy(source));
    }
}

void warn_of_broken_sources(const struct gpuwatt_machine *machine)
{
    for (size_t i = 0; i < machine->source_count; i++) {
        const struct machine_source *entry = &machine->sources[i];

        if (entry->reader && reader_has_stalled(entry->reader))
            warn("%s: a driver call hung", entry->outcome.name);
        else if (!entry->reader && source_is_broken(&entry->outcome))
            warn("%s: %s", entry->outcome.name, entry->outcome.reason);
    }
}

void close_machine(struct gpuwatt_machine *machine)
{
    is_stuck |= gpuwatt_machine_close(machine) < 0;
}

bool driver_is_stuck(void)
{
    return is_stuck;
}
