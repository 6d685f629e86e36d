/* The gpuwatt command. */
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "cli/arguments.h"
#include "cli/help.h"
#include "cli/messages.h"
#include "cli/output.h"
#include "cli/probe.h"
#include "cli/settings.h"
#include "version.h"

static int show_version(void)
{
    struct output output = standard_output();

    buffer_printf(&output.pending, "gpuwatt %s (commit %s)\n", GPUWATT_VERSION, GPUWATT_COMMIT);
    return output_close(&output);
}

static int obey(int argc, char **argv, struct call *call)
{
    if (parse_arguments(argc, argv, call) < 0) {
        complain(EXIT_USAGE, "%s", last_error());
        return complain(EXIT_USAGE, "see `gpuwatt %s%s--help`",
                        call->names_command ? commands[call->command].name : "",
                        call->names_command ? " " : "");
    }
    if (call_number(call, OPTION_HELP))
        return show_help(call);
    if (call_number(call, OPTION_VERSION))
        return show_version();
    if (apply_settings(call) < 0)
        return complain(EXIT_USAGE, "%s", last_error());
    return commands[call->command].run(call);
}

int main(int argc, char **argv)
{
    struct call call = {0};
    int status = obey(argc, argv, &call);

    call_free(&call);
    if (driver_is_stuck())
        _exit(status);
    return status;
}
