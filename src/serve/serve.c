/* gpuwatt-serve: the companion executable that implements `serve` and `analyze --gui`. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "cli/commands/command_table.h"
#include "cli/common/messages.h"
#include "cli/main/cli_main.h"
#include "kernels/input/pipe_copy.h"
#include "serve/browse.h"
#include "serve/server.h"

static char **saved_argv;

/* Each page is made by a process of its own, which reads the inputs anew. */
static int check_input(const char *path)
{
    if (is_stream(path))
        return fail(EINVAL,
                    "%s can be read only once, and each page reads it anew. Save it to a file",
                    path);
    if (access(path, R_OK) < 0)
        return fail(ENOENT, "cannot read %s: %s", path, errno_text(errno));
    return 0;
}

static int check_inputs(const struct invocation *invocation)
{
    struct strings catalogs = option_list(invocation, OPTION_CATALOG);
    int result = 0;

    for (char *const *path = invocation->operands; result == 0 && *path; path++)
        result = check_input(*path);
    for (size_t i = 0; result == 0 && i < catalogs.count; i++)
        result = check_input(catalogs.items[i]);
    strings_free(&catalogs);
    return result;
}

static int check_usage(const struct invocation *invocation)
{
    bool is_gui = invocation->command == &analyze_command;
    const char *mapping = is_gui ? "" : option_text(invocation, OPTION_JOB_MAPPING);

    if (is_gui && (invocation->operand_count < 1 || invocation->operand_count > 2))
        return fail(
            EINVAL,
            "--gui takes a workload, or a baseline and a workload. `gpuwatt serve` takes more");
    if (is_gui && (invocation->format != FORMAT_TEXT || option_is_set(invocation, OPTION_OUTPUT)))
        return fail(EINVAL, "--gui serves a page, and writes no file. For that, use --format html");
    if (*mapping && !option_number(invocation, OPTION_JOBS))
        return fail(EINVAL, "--job-mapping-dir needs --jobs");
    if (*mapping && !is_folder(mapping))
        return fail(ENOENT, "--job-mapping-dir: %s is not a folder", mapping);

    int result = check_inputs(invocation);

    return result < 0 ? result : check_refresh_interval(invocation);
}

static int announce_and_serve(struct server *server)
{
    int result = listener_open(&server->listener, option_text(server->invocation, OPTION_LISTEN));

    if (result < 0)
        return result;
    if (!server->listener.is_loopback && server->token.length == 0)
        warn("anyone who reaches this address can read it. --token-file asks for a token.");
    if (option_number(server->invocation, OPTION_LOG_LEVEL) >= LOG_WARNING)
        fprintf(stderr, "gpuwatt: serving on %s\n", server->listener.url);
    return server_run(server);
}

static int serve_machine(struct server *server, struct served_machine *served)
{
    struct publisher publisher;

    put_live_page(server->invocation, served->live.machine->hostname, &server->front_page);

    int result = publisher_start(&publisher, served);

    server->publisher = &publisher;
    if (result == 0)
        result = announce_and_serve(server);
    publisher_stop(&publisher);
    server->publisher = NULL;
    return result;
}

static int command_serve(const struct invocation *invocation)
{
    struct server server = {.invocation = invocation, .argv = saved_argv};
    struct served_machine served;
    int status = EXIT_SUCCESS;

    if (become_worker())
        return print_requested_page(invocation);
    block_server_signals();

    int result = check_usage(invocation);

    if (result == 0 && option_is_set(invocation, OPTION_TOKEN_FILE))
        result = read_token(option_text(invocation, OPTION_TOKEN_FILE), &server.token);
    if (result == 0 && invocation->command == &analyze_command) {
        put_page_address(&server.front_page, invocation->operands[invocation->operand_count - 1],
                         invocation->operand_count > 1 ? invocation->operands[0] : NULL);
        result = announce_and_serve(&server);
    } else if (result == 0 && (status = served_machine_open(&served, invocation)) == EXIT_SUCCESS) {
        result = serve_machine(&server, &served);
        served_machine_close(&served);
    }
    buffer_free(&server.token);
    buffer_free(&server.front_page);
    return result < 0
               ? log_failure(result == -EINVAL ? EXIT_USAGE : EXIT_FAILURE, "%s", last_error())
               : status;
}

int main(int argc, char **argv)
{
    saved_argv = argv;
    return cli_main(argc, argv, command_serve);
}
