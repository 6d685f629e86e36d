/* --help, from the tables of commands and options. */
#ifndef GPUWATT_CLI_HELP_H
#define GPUWATT_CLI_HELP_H

#include "cli/call.h"

int show_help(const struct call *call);

#endif
