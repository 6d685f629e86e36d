/* Where options get their values when no flag gives one. */
#ifndef GPUWATT_CLI_SETTINGS_H
#define GPUWATT_CLI_SETTINGS_H

#include "cli/call.h"

/* Fills in each option that is still unset: from its variable, or else with its default. */
int apply_settings(struct call *call);

#endif
