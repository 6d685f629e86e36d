#include "render/csv.h"

#include <limits.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"

static void begin_cell(struct csv *csv)
{
    if (csv->has_cells)
        buffer_put_char(csv->out, ',');
    else
        csv->row_offset = csv->out->length;
    csv->has_cells = true;
}

/* Printable ASCII, without the quote, the comma and the semicolon. */
__extension__ static const bool is_ordinary[UCHAR_MAX + 1] = {
    [' ' ... '!'] = true, ['#' ... '+'] = true, ['-' ... ':'] = true, ['<' ... '~'] = true};

/* Returns the length of the text if it can be written as it is, as most can, and otherwise 0. */
static size_t plain_length(const char *text)
{
    size_t length = 0;

    while (is_ordinary[(unsigned char)text[length]])
        length++;
    return text[length] || (*text < 'A' && strchr(" =+-@", *text)) ? 0 : length;
}

static void put_escaped(struct csv *csv, const char *text)
{
    struct buffer safe = {0};

    text_put_safe(&safe, text);
    text = buffer_text(&safe);

    char first = text[strspn(text, " ")];
    const char *quote = strpbrk(text, ",;\"") ? "\"" : "";

    buffer_put(csv->out, quote);
    if (first && strchr("=+-@", first))
        buffer_put_char(csv->out, '\'');
    while (*text) {
        size_t length = strcspn(text, "\"");

        buffer_append(csv->out, text, length);
        buffer_put(csv->out, text[length] ? "\"\"" : "");
        text += length + (text[length] != '\0');
    }
    buffer_put(csv->out, quote);
    buffer_free(&safe);
}

void csv_text(struct csv *csv, const char *text)
{
    size_t length = text ? plain_length(text) : 0;

    begin_cell(csv);
    if (length > 0)
        buffer_append(csv->out, text, length);
    else if (text && *text)
        put_escaped(csv, text);
}

static const char *cached_text(struct number_cache *cache, double value)
{
    uint64_t bits;

    memcpy(&bits, &value, sizeof(bits));

    struct formatted_number *entry =
        &cache->entries[bits * ODD_MULTIPLIER >> (64 - NUMBER_CACHE_BITS)];

    if (entry->value != value || !*entry->text.text)
        *entry = (struct formatted_number){value, format_exact(value)};
    return entry->text.text;
}

void csv_number(struct csv *csv, double value)
{
    begin_cell(csv);
    buffer_put(csv->out,
               csv->numbers ? cached_text(csv->numbers, value) : format_exact(value).text);
}

void csv_end_row(struct csv *csv)
{
    buffer_put_char(csv->out, '\n');
    csv->has_cells = false;
}

void csv_mark_start(struct csv *csv)
{
    csv->start_offset = csv->row_offset;
    csv->start_length = csv->out->length - csv->row_offset;
}

void csv_repeat_start(struct csv *csv)
{
    begin_cell(csv);
    /* The buffer must not move while a part of it is appended. */
    if (buffer_reserve(csv->out, csv->start_length))
        buffer_append(csv->out, csv->out->data + csv->start_offset, csv->start_length);
}
