#include "cli/option_table.h"

#include <stddef.h>

#define STATUS (1u << COMMAND_STATUS)
#define SENSORS (1u << COMMAND_SENSORS)
#define RUN (1u << COMMAND_RUN)
#define REPORT (1u << COMMAND_REPORT)
#define PICK (1u << COMMAND_PICK)
#define GPUSTAT (1u << COMMAND_GPUSTAT)
#define DOCTOR (1u << COMMAND_DOCTOR)
#define CONFIG (1u << COMMAND_CONFIG)
#define EVERY ((1u << COMMAND_COUNT) - 1)
#define MEASURING (EVERY & ~REPORT)
#define ENERGY (MEASURING & ~PICK & ~GPUSTAT)

#define MACHINE (IS_SETTING | FOR_LIBRARY)

/* clang-format off */
const struct option options[OPTION_TOTAL] = {
    [OPTION_HELP] = {"help", 'h', VALUE_SWITCH, NULL, NULL, EVERY, 0,
        "Show this help"},
    [OPTION_VERSION] = {"version", 'V', VALUE_SWITCH, NULL, NULL, EVERY & ~GPUSTAT, 0,
        "Show the version and its commit"},
    [OPTION_FORMAT] = {"format", 0, VALUE_TEXT, "FORMAT", "text", EVERY, 0,
        "Output format"},
    [OPTION_JSON] = {"json", 0, VALUE_SWITCH, NULL, NULL, EVERY, 0,
        "Short for --format json"},
    [OPTION_OUTPUT] = {"output", 'o', VALUE_TEXT, "FILE", NULL, EVERY & ~RUN, 0,
        "Write to FILE instead of standard output"},
    [OPTION_GPU] = {"gpu", 0, VALUE_TEXT, "LIST", NULL, MEASURING, MACHINE,
        "Only these GPUs: numbers, UUIDs or PCI addresses"},
    [OPTION_INTERVAL] = {"interval", 'i', VALUE_PERIOD, "TIME", NULL, STATUS, 0,
        "Print again this often"},
    [OPTION_COUNT] = {"count", 'n', VALUE_COUNT, "N", NULL, STATUS, 0,
        "Print N times, 1s apart unless --interval is given"},
    [OPTION_WINDOW] = {"window", 0, VALUE_PERIOD, "TIME", NULL, STATUS | SENSORS | CONFIG,
        IS_SETTING, "Wait this long first, so that rates have a value"},
    [OPTION_NO_PROCESSES] = {"no-processes", 0, VALUE_SWITCH, NULL, NULL,
        STATUS | GPUSTAT | CONFIG, IS_SETTING, "Do not list processes"},

    [OPTION_RESULTS] = {"results", 'o', VALUE_TEXT, "DIR", "gpuwatt-results", RUN | CONFIG,
        IS_SETTING | IS_PATH, "Keep runs in DIR"},
    [OPTION_NAME] = {"name", 0, VALUE_TEXT, "NAME", NULL, RUN | CONFIG, IS_SETTING,
        "Name the run (default: after its program or script)"},
    [OPTION_RUN_ID] = {"run-id", 0, VALUE_TEXT, "ID", NULL, RUN | CONFIG, IS_SETTING,
        "Tell runs of one name apart (default: the time)"},
    [OPTION_PERIOD] = {"period", 0, VALUE_PERIOD, "TIME", "100ms", RUN | CONFIG, IS_SETTING,
        "Time between samples, from 1ms"},
    [OPTION_STRICT] = {"strict", 0, VALUE_SWITCH, NULL, NULL, RUN | CONFIG, IS_SETTING,
        "Exit 125 if it cannot measure or write"},
    [OPTION_QUIET] = {"quiet", 'q', VALUE_SWITCH, NULL, NULL, RUN | CONFIG, IS_SETTING,
        "Print warnings but no summary"},

    [OPTION_PICK_COUNT] = {"count", 'n', VALUE_COUNT, "N", "1", PICK, 0,
        "How many GPUs to pick"},
    [OPTION_FREE] = {"free", 0, VALUE_SIZE, "SIZE", NULL, PICK, 0,
        "Memory that each must have free, such as 20G"},
    [OPTION_WAIT] = {"wait", 0, VALUE_SWITCH, NULL, NULL, PICK, 0,
        "Wait until there are enough"},

    [OPTION_MEASURE] = {"measure", 0, VALUE_SWITCH, NULL, NULL, DOCTOR, 0,
        "Time each sensor, and check counters against power"},
    [OPTION_MEASURE_FOR] = {"window", 0, VALUE_PERIOD, "TIME", "2s", DOCTOR, 0,
        "How long --measure watches energy and power"},
    [OPTION_CAPTURE] = {"capture", 0, VALUE_TEXT, "FILE", NULL, DOCTOR, 0,
        "Save the files that were read, as a .tar or .tar.gz for a bug report"},

    [OPTION_GPUSTAT_VERSION] = {"version", 'v', VALUE_SWITCH, NULL, NULL, GPUSTAT, 0,
        "Show the version and its commit"},
    [OPTION_ID] = {"id", 0, VALUE_TEXT, "LIST", NULL, GPUSTAT, 0,
        "Only these GPUs, in this order"},
    [OPTION_SHOW_ALL] = {"show-all", 'a', VALUE_SWITCH, NULL, NULL, GPUSTAT, 0,
        "The same as -cupF -e -P"},
    [OPTION_SHOW_COMMAND] = {"show-cmd", 'c', VALUE_SWITCH, NULL, NULL, GPUSTAT, 0,
        "Name processes by command"},
    [OPTION_SHOW_FULL_COMMAND] = {"show-full-cmd", 'f', VALUE_SWITCH, NULL, NULL, GPUSTAT, 0,
        "Add each process's command line, CPU load and memory"},
    [OPTION_SHOW_USER] = {"show-user", 'u', VALUE_SWITCH, NULL, NULL, GPUSTAT, 0,
        "Name processes by user, even with -c"},
    [OPTION_SHOW_PID] = {"show-pid", 'p', VALUE_SWITCH, NULL, NULL, GPUSTAT, 0,
        "Add PIDs"},
    [OPTION_SHOW_FAN] = {"show-fan-speed", 'F', VALUE_SWITCH, NULL, NULL, GPUSTAT, 0,
        "Add the fan's speed", .alias = "show-fan"},
    [OPTION_SHOW_CODEC] = {"show-codec", 'e', VALUE_WORDS, "enc,dec", NULL, GPUSTAT, 0,
        "Add encoder and decoder load", .implied = "enc,dec"},
    [OPTION_SHOW_POWER] = {"show-power", 'P', VALUE_WORDS, "draw,limit", NULL, GPUSTAT, 0,
        "Add power and its limit", .implied = "draw,limit"},
    [OPTION_WATCH] = {"interval", 'i', VALUE_DURATION, "SECONDS", NULL, GPUSTAT, 0,
        "Refresh the screen this often", .alias = "watch", .implied = "1"},
    [OPTION_NO_HEADER] = {"no-header", 0, VALUE_SWITCH, NULL, NULL, GPUSTAT, 0,
        "Leave out the first line"},
    [OPTION_NAME_WIDTH] = {"gpuname-width", 0, VALUE_NUMBER, "N", NULL, GPUSTAT, 0,
        "Columns for the GPU's name"},
    [OPTION_COLOUR] = {"color", 0, VALUE_SWITCH, NULL, NULL, GPUSTAT, 0,
        "Use colour, even in a pipe", .alias = "force-color"},
    [OPTION_NO_COLOUR] = {"no-color", 0, VALUE_SWITCH, NULL, NULL, GPUSTAT, 0,
        "Use no colour"},
    [OPTION_DEBUG] = {"debug", 0, VALUE_SWITCH, NULL, NULL, GPUSTAT, 0,
        "The same as --log-level debug"},

    [OPTION_SOURCES] = {"sources", 0, VALUE_SOURCES, "LIST", NULL, MEASURING, MACHINE,
        "Only these sources; `gpuwatt doctor` lists them"},
    [OPTION_INCLUDE] = {"include", 0, VALUE_TEXT, "PATTERNS", NULL, ENERGY, MACHINE,
        "Only these sensors, such as power_w,gpu0.temp*"},
    [OPTION_EXCLUDE] = {"exclude", 0, VALUE_TEXT, "PATTERNS", NULL, ENERGY, MACHINE,
        "Not these sensors"},
    [OPTION_PER_CORE] = {"per-core", 0, VALUE_SWITCH, NULL, NULL, ENERGY, MACHINE,
        "Add the load and clock of each CPU core"},
    [OPTION_CPU_WATTS] = {"cpu-watts", 0, VALUE_TEXT, "IDLE:FULL", NULL, ENERGY, MACHINE,
        "Without a CPU sensor, estimate its energy from load"},
    [OPTION_SIMULATE] = {"simulate", 0, VALUE_SWITCH, NULL, NULL, EVERY, MACHINE,
        "Use an invented machine instead of this one"},
    [OPTION_SYSROOT] = {"sysroot", 0, VALUE_TEXT, "DIR", NULL, MEASURING, MACHINE | IS_PATH,
        "Read /sys and /proc under DIR"},
    [OPTION_NVML_LIBRARY] = {"nvml-library", 0, VALUE_TEXT, "FILE", NULL, MEASURING,
        MACHINE | IS_PATH, "Use this libnvidia-ml.so.1"},
    [OPTION_AMDSMI_LIBRARY] = {"amdsmi-library", 0, VALUE_TEXT, "FILE", NULL, MEASURING,
        MACHINE | IS_PATH, "Use this libamd_smi.so"},
    [OPTION_ROCMSMI_LIBRARY] = {"rocmsmi-library", 0, VALUE_TEXT, "FILE", NULL, MEASURING,
        MACHINE | IS_PATH, "Use this librocm_smi64.so"},
    [OPTION_DRIVER_TIMEOUT] = {"driver-timeout", 0, VALUE_PERIOD, "TIME", "10s", MEASURING, MACHINE,
        "How long a driver may take to start"},
    [OPTION_LOG_LEVEL] = {"log-level", 0, VALUE_CHOICE, "error,warning,info,debug", "warning", EVERY,
        IS_SETTING, "How much to tell"},
    [OPTION_LOG_FILE] = {"log-file", 0, VALUE_TEXT, "FILE", NULL, EVERY, IS_SETTING | IS_PATH,
        "Append messages to FILE, with their time"},
};
/* clang-format on */
