/* What `run` borrows from `report`. */
#ifndef GPUWATT_CLI_REPORT_H
#define GPUWATT_CLI_REPORT_H

#include "cli/output.h"
#include "jobs/summary.h"

void print_summary(const struct summary *summary, enum format format, struct output *output);

#endif
