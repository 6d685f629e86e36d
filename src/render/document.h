/* What a command has to say to a person, apart from how it is laid out. */
#ifndef GPUWATT_RENDER_DOCUMENT_H
#define GPUWATT_RENDER_DOCUMENT_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"

#define MOST_COLUMNS 64

enum column_flag {
    COLUMN_RIGHT = 1 << 0,
    COLUMN_SHRINKS = 1 << 1,   /* may be cut short to fit the width */
    COLUMN_OPTIONAL = 1 << 2,  /* left out if none of its cells has text */
    COLUMN_YIELDS = 1 << 3,    /* left out if the table is too wide even so */
    COLUMN_WRAPS = 1 << 4,     /* goes on in further lines; for the last column only */
    COLUMN_KEEPS_END = 1 << 5, /* if it must be cut, it loses its middle */
    COLUMN_NAME =
        COLUMN_SHRINKS | COLUMN_KEEPS_END, /* for names that often differ only at the end */
};

struct column {
    const char *title;
    unsigned flags;
};

enum block_kind {
    BLOCK_HEADING,
    BLOCK_PARAGRAPH,
    BLOCK_WARNING,
    BLOCK_DETAIL,  /* belongs to the block before it */
    BLOCK_DRAWING, /* a line of a picture in text, which is never wrapped */
    BLOCK_GAP,
    BLOCK_TABLE,
};

struct block {
    enum block_kind kind;
    size_t column_count;
    struct column *columns; /* titles are owned too */
    struct strings texts;   /* the one text, or a table's cells row by row */
};

/* Zeroed, it is empty. It holds text as it came; making that safe is each writer's job. */
struct document {
    struct block *blocks;
    size_t count;
    bool failed; /* ran out of memory */
};

void document_add(struct document *document, enum block_kind kind, const char *format, ...)
    PRINTF_LIKE(3);
void document_gap(struct document *document);
/* Starts a table of at most MOST_COLUMNS columns, which document_cell() then fills row by row. */
void document_table(struct document *document, const struct column *columns, size_t count);
void document_cell(struct document *document, const char *text);
void document_free(struct document *document);

struct text_style {
    size_t width; /* 0 for no limit */
    bool colour;
};

void document_write_text(const struct document *document, struct text_style style,
                         struct buffer *out);

void document_write_markdown(const struct document *document, struct buffer *out);

#endif
