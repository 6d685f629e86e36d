/* CSV as RFC 4180 has it, but with plain line feeds. */
#ifndef GPUWATT_RENDER_CSV_H
#define GPUWATT_RENDER_CSV_H

#include <stdbool.h>

#include "base/buffer.h"

struct csv {
    struct buffer *out;
    bool has_cells; /* in the current row */
};

/* Text that a spreadsheet would run as a formula gets an apostrophe in front. NULL is empty. */
void csv_text(struct csv *csv, const char *text);
/* NaN is empty. */
void csv_number(struct csv *csv, double value);
void csv_end_row(struct csv *csv);

#endif
