/* A run's summary, as `gpuwatt run` and `gpuwatt report` show it. */
#ifndef GPUWATT_VIEWS_REPORT_H
#define GPUWATT_VIEWS_REPORT_H

#include "jobs/summary.h"
#include "render/document.h"
#include "render/json.h"

void report_document(const struct summary *summary, struct document *document);
void report_json(const struct summary *summary, struct json *json);

#endif
