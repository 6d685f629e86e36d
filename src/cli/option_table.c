#include "cli/option_table.h"

#include <stddef.h>

#define STATUS (1u << COMMAND_STATUS)
#define SENSORS (1u << COMMAND_SENSORS)
#define RUN (1u << COMMAND_RUN)
#define REPORT (1u << COMMAND_REPORT)
#define EVERY ((1u << COMMAND_COUNT) - 1)
#define MEASURING (EVERY & ~REPORT)
#define PRINTING (EVERY & ~RUN)

#define MACHINE (IS_SETTING | FOR_LIBRARY)

/* clang-format off */
const struct option options[OPTION_TOTAL] = {
    [OPTION_HELP] = {"help", 'h', VALUE_SWITCH, NULL, NULL, EVERY, 0,
        "Show this help"},
    [OPTION_VERSION] = {"version", 'V', VALUE_SWITCH, NULL, NULL, EVERY, 0,
        "Show the version and its commit"},
    [OPTION_FORMAT] = {"format", 0, VALUE_TEXT, "FORMAT", "text", EVERY, 0,
        "Output format"},
    [OPTION_JSON] = {"json", 0, VALUE_SWITCH, NULL, NULL, EVERY, 0,
        "Short for --format json"},
    [OPTION_OUTPUT] = {"output", 'o', VALUE_TEXT, "FILE", NULL, PRINTING, 0,
        "Write to FILE instead of standard output"},
    [OPTION_GPU] = {"gpu", 0, VALUE_TEXT, "LIST", NULL, MEASURING, MACHINE,
        "Only these GPUs: numbers, UUIDs or PCI addresses"},
    [OPTION_INTERVAL] = {"interval", 'i', VALUE_PERIOD, "TIME", NULL, STATUS, 0,
        "Print again this often"},
    [OPTION_COUNT] = {"count", 'n', VALUE_COUNT, "N", NULL, STATUS, 0,
        "Print N times, 1s apart unless --interval is given"},
    [OPTION_WINDOW] = {"window", 0, VALUE_PERIOD, "TIME", NULL, STATUS | SENSORS, IS_SETTING,
        "Wait this long first, so that rates have a value"},
    [OPTION_RESULTS] = {"results", 'o', VALUE_TEXT, "DIR", "gpuwatt-results", RUN, IS_SETTING,
        "Keep runs in DIR"},
    [OPTION_NAME] = {"name", 0, VALUE_TEXT, "NAME", NULL, RUN, IS_SETTING,
        "Name the run (default: after its program or script)"},
    [OPTION_RUN_ID] = {"run-id", 0, VALUE_TEXT, "ID", NULL, RUN, IS_SETTING,
        "Tell runs of one name apart (default: the time)"},
    [OPTION_PERIOD] = {"period", 0, VALUE_PERIOD, "TIME", "100ms", RUN, IS_SETTING,
        "Time between samples, from 1ms"},
    [OPTION_STRICT] = {"strict", 0, VALUE_SWITCH, NULL, NULL, RUN, IS_SETTING,
        "Exit 125 if it cannot measure or write"},
    [OPTION_QUIET] = {"quiet", 'q', VALUE_SWITCH, NULL, NULL, RUN, IS_SETTING,
        "Print warnings but no summary"},
    [OPTION_PER_CORE] = {"per-core", 0, VALUE_SWITCH, NULL, NULL, MEASURING, MACHINE,
        "Add the load and clock of each CPU core"},
    [OPTION_SIMULATE] = {"simulate", 0, VALUE_SWITCH, NULL, NULL, EVERY, MACHINE,
        "Use an invented machine instead of this one"},
    [OPTION_SYSROOT] = {"sysroot", 0, VALUE_TEXT, "DIR", NULL, MEASURING, MACHINE,
        "Read /sys and /proc under DIR"},
    [OPTION_NVML_LIBRARY] = {"nvml-library", 0, VALUE_TEXT, "FILE", NULL, MEASURING, MACHINE,
        "Use this libnvidia-ml.so.1"},
    [OPTION_DRIVER_TIMEOUT] = {"driver-timeout", 0, VALUE_PERIOD, "TIME", "10s", MEASURING, MACHINE,
        "How long a driver may take to start"},
};
/* clang-format on */
