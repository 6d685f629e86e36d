#include "render/document.h"

#include <stdlib.h>
#include <string.h>

static struct block *add_block(struct document *document, enum block_kind kind)
{
    struct block *block = document->failed ? NULL : ARRAY_PUSH(document->blocks, document->count);

    if (block)
        block->kind = kind;
    document->failed = !block;
    return block;
}

void document_add(struct document *document, enum block_kind kind, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    add_block(document, kind);
    document_cell(document, buffer_text(&text));
    document->failed |= text.failed;
    buffer_free(&text);
}

void document_gap(struct document *document)
{
    add_block(document, BLOCK_GAP);
}

void document_table(struct document *document, const struct column *columns, size_t count)
{
    struct block *block = add_block(document, BLOCK_TABLE);

    for (size_t i = 0; !document->failed && i < count; i++) {
        struct column *column = ARRAY_PUSH(block->columns, block->column_count);

        if (column)
            *column = (struct column){strdup(columns[i].title), columns[i].flags};
        document->failed = !column || !column->title;
    }
}

void document_cell(struct document *document, const char *text)
{
    if (!document->failed)
        document->failed =
            strings_add(&document->blocks[document->count - 1].texts, "%s", text) < 0;
}

void document_free(struct document *document)
{
    for (size_t i = 0; i < document->count; i++) {
        struct block *block = &document->blocks[i];

        for (size_t j = 0; j < block->column_count; j++)
            free((char *)block->columns[j].title);
        free(block->columns);
        strings_free(&block->texts);
    }
    free(document->blocks);
    *document = (struct document){0};
}
