/* Writes CSV as in RFC 4180, except that lines end with a plain line feed. */
#ifndef GPUWATT_RENDER_CSV_H
#define GPUWATT_RENDER_CSV_H

#include <stdbool.h>

#include "base/buffer.h"
#include "render/units.h"

#define NUMBER_CACHE_BITS 7

/* The texts of recent numbers, indexed by a hash of the value. A zeroed cache is empty. */
struct number_cache {
    struct formatted_number {
        double value;
        struct short_text text;
    } entries[1 << NUMBER_CACHE_BITS];
};

/* Start with {.out = &buffer}. */
struct csv {
    struct buffer *out;
    bool has_cells;      /* whether the current row has a cell yet */
    size_t row_offset;   /* where the current row starts in `out` */
    size_t start_offset; /* where the cells that csv_mark_start() marked are */
    size_t start_length;
    struct number_cache *numbers; /* optional; pays where numbers often repeat */
};

/*
 * Writes a cell, which is empty for NULL. Text that a spreadsheet would run as a formula gets a
 * leading apostrophe.
 */
void csv_text(struct csv *csv, const char *text);
/* Writes a cell, which is empty for NaN. */
void csv_number(struct csv *csv, double value);
void csv_end_row(struct csv *csv);

/* Marks the cells of this row so far, of which there must be one, for csv_repeat_start(). */
void csv_mark_start(struct csv *csv);
/* Begins a row with the marked cells, which is faster than writing them again. */
void csv_repeat_start(struct csv *csv);

#endif
