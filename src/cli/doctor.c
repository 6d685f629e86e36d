/* gpuwatt doctor */
#include "views/doctor.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/parse.h"
#include "cli/messages.h"
#include "cli/output.h"
#include "cli/probe.h"
#include "diagnosis/archive.h"
#include "diagnosis/capture.h"

static int save_capture(const struct call *call)
{
    const char *path = call_text(call, OPTION_CAPTURE);
    bool is_gzip = ends_with(path, ".gz") || ends_with(path, ".tgz");
    struct output file = {.path = path, .fd = -1};
    struct output notice = standard_error();
    struct document document = {0};
    struct buffer tar = {0};
    struct sysroot root;

    if (sysroot_open(&root, call->values[OPTION_SYSROOT].text) < 0)
        return complain(EXIT_FAILURE, "%s", last_error());

    size_t count = capture_finish(&root, is_gzip ? &tar : &file.pending);

    sysroot_close(&root);
    if (is_gzip)
        gzip_wrap(&tar, &file.pending);
    file.pending.failed |= tar.failed;
    buffer_free(&tar);
    if (output_close(&file) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    document_add(&document, BLOCK_PARAGRAPH,
                 "Saved %zu files in %s. What vendors' libraries said is not in it. To replay it, "
                 "unpack it with tar and give the folder to --sysroot.",
                 count, path);
    output_document(&notice, &document);
    output_close(&notice);
    return EXIT_SUCCESS;
}

static int examine(const struct call *call, struct probe *probe)
{
    struct output output = chosen_output(call);
    struct json json = output_json(&output);
    struct document document = {0};
    struct device_calibration *calibrations = NULL;

    gpuwatt_sample_list_processes(probe->sample, true);

    struct snapshot snapshot = probe_look(probe);

    if (call_number(call, OPTION_MEASURE)) {
        calibrations = calibrate(probe->machine, call_number(call, OPTION_MEASURE_FOR));
        if (!calibrations)
            return complain(EXIT_FAILURE, "out of memory");
    }
    if (call->format == FORMAT_JSON) {
        doctor_json(&snapshot, calibrations, &json);
    } else {
        doctor_document(&snapshot, calibrations, &document);
        output_document(&output, &document);
    }
    free(calibrations);
    return output_close(&output);
}

int command_doctor(const struct call *call)
{
    bool captures = call_has(call, OPTION_CAPTURE);
    struct probe probe;

    if (captures && call_number(call, OPTION_SIMULATE))
        return complain(EXIT_USAGE, "a simulated machine has no files to capture");
    if (captures)
        capture_begin();

    int status = probe_open(&probe, call);

    if (status != EXIT_SUCCESS)
        return status;
    status = examine(call, &probe);
    probe_close(&probe);
    return status == EXIT_SUCCESS && captures ? save_capture(call) : status;
}
