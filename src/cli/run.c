/* gpuwatt run */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/parse.h"
#include "cli/messages.h"
#include "cli/probe.h"
#include "cli/report.h"
#include "jobs/job_gpus.h"
#include "jobs/recorder.h"
#include "jobs/run_folder.h"
#include "jobs/supervisor.h"

/* As env and timeout do when they themselves fail. */
#define EXIT_OWN_FAILURE 125
#define LONGEST_RECORDED_COMMAND (64 << 10)

struct run {
    const struct call *call;
    struct gpuwatt_machine *machine;
    struct buffer name;
    struct description description;
    struct run_folder folder;
    struct recorder recorder;
    struct summary summary;
    bool is_measuring;
};

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash && slash[1] ? slash + 1 : path;
}

/* `python -u train.py` is called "train". */
static void put_default_name(char *const *command, struct buffer *name)
{
    static const char *const script_suffixes[] = {".py", ".sh", ".jl", ".R"};

    for (char *const *argument = command; *argument; argument++) {
        const char *base = base_name(*argument);

        for (size_t i = 0; i < ARRAY_LENGTH(script_suffixes) && !strpbrk(*argument, " =;"); i++) {
            if (ends_with(base, script_suffixes[i]) && base[0] != '.') {
                buffer_append(name, base, strlen(base) - strlen(script_suffixes[i]));
                return;
            }
        }
    }
    buffer_put(name, base_name(command[0]));
}

/* 20261225-100000, in UTC. */
static struct timestamp default_run_id(int64_t wall_ns)
{
    struct timestamp id;
    time_t seconds = wall_ns / SECOND;
    struct tm utc;

    strftime(id.text, sizeof(id.text), "%Y%m%d-%H%M%S", gmtime_r(&seconds, &utc));
    return id;
}

static void describe_job(struct run *run)
{
    struct description *description = &run->description;
    size_t length = 0;

    buffer_put(&run->name, call_text(run->call, OPTION_NAME));
    if (run->name.length == 0)
        put_default_name(run->call->operands, &run->name);
    description->name = buffer_text(&run->name);
    description->started_ns = wall_clock_ns();
    description->period_ns = call_number(run->call, OPTION_PERIOD);
    for (char **argument = run->call->operands; *argument; argument++) {
        length += strlen(*argument) + sizeof("argument");
        strings_add(&description->command, "%s",
                    length > LONGEST_RECORDED_COMMAND ? "..." : *argument);
        if (length > LONGEST_RECORDED_COMMAND)
            break;
    }
}

static void describe_machine(struct run *run)
{
    const struct gpuwatt_machine *machine = run->machine;
    struct description *description = &run->description;

    description->hostname = machine->hostname;
    description->is_simulated = machine->is_simulated;
    description->inventory = machine->inventory;
    list_broken_sources(machine, &description->warnings);
    for (size_t i = 0; i < machine->source_count; i++) {
        const struct machine_source *entry = &machine->sources[i];
        bool is_usual = entry->type == &powercap_source || entry->type == &nvml_source ||
                        entry->type == &amdgpu_source;

        if (is_usual && entry->outcome.state == GPUWATT_UNSUPPORTED)
            strings_add(&description->unavailable, "%s: %s", entry->outcome.name,
                        entry->outcome.reason);
    }
}

/* Cluster nodes without a GPU often have NVIDIA's library and no driver. That alone hides nothing.
 */
static bool may_use_hidden_gpus(const struct run *run)
{
    const struct gpuwatt_source *broken = machine_blind_spot(run->machine);
    const char *mask = getenv("CUDA_VISIBLE_DEVICES");

    if (!broken || call_has(run->call, OPTION_GPU))
        return false;
    return mask ? *mask != '\0' : !broken->may_have_no_device;
}

static int choose_gpus(struct run *run)
{
    struct description *description = &run->description;
    const struct inventory *inventory = &description->inventory;
    struct gpu_choice choice = {calloc(inventory->count + 1, sizeof(bool)), &description->notes,
                                &description->warnings,
                                source_hides_gpus(&run->machine->sources[0])};

    description->layout = calloc(inventory->count + 1, sizeof(*description->layout));

    int result = choice.chosen && description->layout
                     ? choose_job_gpus(inventory, call_text(run->call, OPTION_GPU), getenv, &choice)
                     : fail_no_memory();

    for (size_t i = 0; result == 0 && i < inventory->count; i++)
        description->layout[i] = recorded_device_of(inventory->devices[i], choice.chosen[i]);
    description->misses_gpus = choice.misses_gpus || may_use_hidden_gpus(run);
    free(choice.chosen);
    return result;
}

static bool is_strict(const struct run *run)
{
    return call_number(run->call, OPTION_STRICT);
}

static int create_folder(struct run *run)
{
    struct description *description = &run->description;
    struct timestamp time_id = default_run_id(description->started_ns);
    const char *run_id = call_text(run->call, OPTION_RUN_ID);
    int result =
        run_folder_create(&run->folder, call_text(run->call, OPTION_RESULTS), description->name,
                          *run_id ? run_id : time_id.text, description->hostname);

    description->run_id = buffer_text(&run->folder.run_id);
    if (result == 0 || is_strict(run))
        return result;
    warn("%s. The job runs, and gets a summary but no recording.", last_error());
    return 0;
}

static int fail_to_write(const struct run *run)
{
    return fail(run->recorder.write_error, "cannot write the recording in %s: %s",
                buffer_text(&run->folder.path), errno_text(run->recorder.write_error));
}

static int fail_to_measure(const struct run *run)
{
    const struct strings *warnings = &run->description.warnings;

    return fail(ENODATA, "the job's energy cannot be measured here%s%s",
                warnings->count ? ": " : "", warnings->count ? warnings->items[0] : "");
}

/* Everything up to the moment at which the job may start. */
static int prepare(struct run *run)
{
    struct gpuwatt_options machine_options;
    struct host_account *account = summary_add_host(&run->summary);

    describe_job(run);
    call_machine_options(run->call, &machine_options);
    machine_options.gpu[0] = '\0'; /* the others are recorded too, but not counted */

    int result = account ? open_machine(&machine_options, &run->machine) : fail_no_memory();

    if (result < 0)
        return result;
    describe_machine(run);
    result = choose_gpus(run);
    if (result == 0)
        result = create_folder(run);
    if (result == 0)
        result =
            recorder_open(&run->recorder, run->machine, &run->description, run->folder.fd, account);
    if (result < 0)
        return result;

    bool can_measure = recorder_sample_start(&run->recorder);

    if (is_strict(run) && run->recorder.write_error)
        return fail_to_write(run);
    return is_strict(run) && (!can_measure || run->description.misses_gpus) ? fail_to_measure(run)
                                                                            : 0;
}

static void print_outcome(const struct run *run)
{
    const struct strings *warnings = &run->summary.findings.warnings;
    struct output output = standard_error();

    if (call_number(run->call, OPTION_QUIET)) {
        for (size_t i = 0; i < warnings->count; i++)
            warn("%s", warnings->items[i]);
        return;
    }
    for (size_t i = 0; i < warnings->count; i++)
        log_only(LOG_WARNING, warnings->items[i]);
    print_summary(&run->summary, run->call->format, &output);
    if (run->call->format == FORMAT_TEXT && run->folder.fd >= 0 && !run->recorder.write_error) {
        struct document document = {0};

        document_add(&document, BLOCK_PARAGRAPH, "Recorded in %s", buffer_text(&run->folder.path));
        output_document(&output, &document);
    }
    output_close(&output);
}

/* Returns the exit status. */
static int conclude(struct run *run, struct ending *ending)
{
    recorder_finish(&run->recorder, ending);
    summary_settle(&run->summary);
    if (run->recorder.write_error) {
        fail_to_write(run);
        strings_add(&run->summary.findings.warnings,
                    "%s. This summary is whole, but the file is not.", last_error());
    }
    print_outcome(run);

    bool fell_short = run->recorder.write_error || run->summary.findings.is_incomplete ||
                      isnan(run->summary.joules);

    return is_strict(run) && fell_short && ending->exit_status == 0 ? EXIT_OWN_FAILURE
                                                                    : (int)ending->exit_status;
}

static void release(struct run *run)
{
    struct description *description = &run->description;

    if (!run->is_measuring && run->machine)
        run_folder_discard(&run->folder, run->machine->hostname);
    run_folder_close(&run->folder);
    recorder_close(&run->recorder);
    summary_free(&run->summary);
    strings_free(&description->command);
    strings_free(&description->notes);
    strings_free(&description->warnings);
    strings_free(&description->unavailable);
    free(description->layout);
    buffer_free(&run->name);
    close_machine(run->machine);
}

static int supervise(struct run *run, struct job *job, struct ending *ending)
{
    int result = prepare(run);

    /* A --gpu that fits nothing is a wrong call, unless a broken driver may be hiding that GPU. */
    bool is_wrong_call = (result == -ENODEV || result == -ENOTUNIQ) &&
                         !machine_blind_spot(run->machine) &&
                         !has_unopened_gpu(&run->machine->inventory);

    if (result < 0 && (is_wrong_call || is_strict(run))) {
        job_cancel(job);
        return complain(is_wrong_call ? EXIT_USAGE : EXIT_OWN_FAILURE, "%s", last_error());
    }
    if (result < 0)
        warn("%s. The job runs unmeasured.", last_error());
    if (result < 0 && run->machine)
        warn_of_broken_sources(run->machine);

    int exec_error = job_start(job);

    if (exec_error)
        tell(LOG_ERROR, "cannot run '%s': %s", run->call->operands[0], errno_text(exec_error));
    run->is_measuring = result == 0 && !exec_error;
    if (run->is_measuring && recorder_follow(&run->recorder, job->started_ns) < 0)
        warn("%s. Only the job's start and end are sampled.", last_error());
    job_wait(job, ending);
    return run->is_measuring ? conclude(run, ending) : (int)ending->exit_status;
}

int command_run(const struct call *call)
{
    struct run run = {.call = call, .folder.fd = -1};
    struct ending ending = {0};
    struct job job;

    if (call->operand_count == 0)
        return complain(EXIT_USAGE, "run needs a command, as in: gpuwatt run -- python train.py");
    if (job_prepare(&job, call->operands) < 0)
        return complain(EXIT_OWN_FAILURE, "%s", last_error());

    int status = supervise(&run, &job, &ending);

    job_release(&job);
    release(&run);
    die_as_job_did(&ending);
    return status;
}
