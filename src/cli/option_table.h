/* The one table of options. Parsing, help, variables and settings files all follow from it. */
#ifndef GPUWATT_CLI_OPTION_TABLE_H
#define GPUWATT_CLI_OPTION_TABLE_H

#include "cli/commands.h"

enum option_id {
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_FORMAT,
    OPTION_JSON,
    OPTION_OUTPUT,
    OPTION_GPU,
    OPTION_INTERVAL,
    OPTION_COUNT,
    OPTION_WINDOW,
    OPTION_RESULTS,
    OPTION_NAME,
    OPTION_RUN_ID,
    OPTION_PERIOD,
    OPTION_STRICT,
    OPTION_QUIET,
    OPTION_PER_CORE,
    OPTION_SIMULATE,
    OPTION_SYSROOT,
    OPTION_NVML_LIBRARY,
    OPTION_DRIVER_TIMEOUT,
    OPTION_TOTAL,
};

enum value_type {
    VALUE_SWITCH,
    VALUE_TEXT,
    VALUE_COUNT,  /* a whole number from 1 */
    VALUE_PERIOD, /* a duration from 1 ms */
};

enum option_flag {
    IS_SETTING = 1 << 0,  /* also comes from GPUWATT_<NAME> */
    FOR_LIBRARY = 1 << 1, /* goes to gpuwatt_options_set() under the same name */
};

struct option {
    const char *name;
    char letter;
    enum value_type type;
    const char *placeholder;
    const char *fallback; /* the default, if there is one */
    unsigned commands;    /* a bit for each that takes it */
    unsigned flags;
    const char *help;
};

extern const struct option options[OPTION_TOTAL];

#endif
