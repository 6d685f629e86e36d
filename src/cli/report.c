/* gpuwatt report */
#include "cli/report.h"

#include <stdlib.h>

#include "base/error.h"
#include "cli/messages.h"
#include "jobs/run_folder.h"
#include "views/report.h"

void print_summary(const struct summary *summary, enum format format, struct output *output)
{
    struct json json = output_json(output);
    struct document document = {0};

    if (format == FORMAT_JSON) {
        report_json(summary, &json);
    } else {
        report_document(summary, &document);
        output_document(output, &document);
    }
}

int command_report(const struct call *call)
{
    const char *path = call->operand_count ? call->operands[0] : call_text(call, OPTION_RESULTS);
    struct output output = chosen_output(call);
    struct summary summary = {0};
    int status;

    if (run_folder_read(path, &summary) < 0) {
        status = complain(EXIT_FAILURE, "%s", last_error());
    } else {
        print_summary(&summary, call->format, &output);
        status = output_close(&output);
    }
    summary_free(&summary);
    return status;
}
