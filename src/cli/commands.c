#include "cli/commands.h"

#include <limits.h>

#include "views/analysis/views.h"

#define TEXT_JSON (1 << FORMAT_TEXT | 1 << FORMAT_JSON)
#define TEXT_JSON_CSV (TEXT_JSON | 1 << FORMAT_CSV)
#define TEXT_JSON_MARKDOWN (TEXT_JSON | 1 << FORMAT_MARKDOWN)
#define EVERY_FORMAT ((1 << FORMAT_COUNT) - 1)

const char *const format_names[FORMAT_COUNT] = {"text",       "json",      "csv",       "markdown",
                                                "html",       "svg",       "bench",     "trace",
                                                "perun-json", "perun-csv", "perun-hdf5"};

static const struct companion top = {"gpuwatt-top", "libncurses-dev"};
static const struct companion serve = {"gpuwatt-serve", "libmicrohttpd-dev"};
static const struct companion db = {"gpuwatt-db", "libsqlite3-dev"};

const struct command commands[COMMAND_COUNT] = {
    [COMMAND_STATUS] = {"status", command_status, "", 0, TEXT_JSON_CSV,
                        "Show what every GPU is doing (the default command)"},
    [COMMAND_TOP] = {"top", NULL, "", 0, 1 << FORMAT_TEXT,
                     "Watch GPUs and their processes, with graphs", &top},
    [COMMAND_SENSORS] = {"sensors", command_sensors, "", 0, TEXT_JSON_CSV,
                         "List each sensor with its unit, range, source and state"},
    [COMMAND_RUN] = {"run", command_run, "-- COMMAND...", -1, TEXT_JSON_MARKDOWN,
                     "Run a job, record it, and say what it cost in energy"},
    [COMMAND_REPORT] = {"report", command_report, "[PATH...]", INT_MAX, EVERY_FORMAT,
                        "Summarise or export a recorded run, or a folder's latest"},
    [COMMAND_COMPARE] = {"compare", command_compare, "A B", 2,
                         TEXT_JSON_MARKDOWN | 1 << FORMAT_HTML,
                         "Say how time, energy and power changed from one run to another"},
    [COMMAND_MARK] = {"mark", command_mark, "begin|end NAME", 2, 1 << FORMAT_TEXT,
                      "Begin or end a region, from a script under `gpuwatt run`"},
    [COMMAND_PROFILE] = {"profile", command_profile, "-- COMMAND...", -1, TEXT_JSON,
                         "Collect the counters of an application's kernels"},
    [COMMAND_ANALYZE] = {"analyze", command_analyze, "PATH...", MOST_COMPARED,
                         TEXT_JSON_CSV | 1 << FORMAT_MARKDOWN | 1 << FORMAT_HTML | 1 << FORMAT_SVG,
                         "Say what limits each kernel of a profile, or compare several"},
    [COMMAND_SERVE] = {"serve", NULL, "[PATH...]", INT_MAX, 1 << FORMAT_TEXT,
                       "Serve metrics for Prometheus, a live page, and runs and profiles", &serve},
    [COMMAND_DB] = {"db", NULL, "import PATH...|list|show NAME|remove NAME", INT_MAX,
                    TEXT_JSON_MARKDOWN, "Keep runs and analysed profiles in SQLite or PostgreSQL",
                    &db},
    [COMMAND_PICK] = {"pick", command_pick, "", 0, TEXT_JSON,
                      "Name the idlest GPUs, for CUDA_ or ROCR_VISIBLE_DEVICES"},
    [COMMAND_GPUSTAT] = {"gpustat", command_gpustat, "", 0, TEXT_JSON,
                         "Take gpustat's flags and print its output, for every vendor"},
    [COMMAND_DOCTOR] = {"doctor", command_doctor, "", 0, TEXT_JSON,
                        "Say why something is missing, and what to do about it"},
    [COMMAND_CONFIG] = {"config", command_config, "", 0, TEXT_JSON,
                        "Show each setting, and where its value came from"},
};
