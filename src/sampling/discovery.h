/* Deciding which sources serve a machine. */
#ifndef GPUWATT_SAMPLING_DISCOVERY_H
#define GPUWATT_SAMPLING_DISCOVERY_H

#include "sampling/machine.h"

/* Fills in machine->sources. After a failure, closing the machine closes what was opened. */
int discover_sources(struct gpuwatt_machine *machine, const struct gpuwatt_options *options);

/* Fails, with a suggestion, unless each item of the comma-separated list names a source. */
int check_source_names(const char *list);

#endif
