#include "kernels/input/csv_reader.h"

#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/parse.h"
#include "base/text_file.h"
#include "base/xalloc.h"
#include "kernels/input/bit_lists.h"

#define READ_SIZE (128 << 10)
#define PADDING (MASK_BYTES + 1) /* lets whole blocks be loaded at the end of the buffer */
#define MOST_TITLE_ROWS 100000   /* ncu's table follows the application's own output */

/* Reads on after the unparsed part. The file's last line gets a line feed if it has none. */
static int refill(struct csv_reader *reader)
{
    size_t kept = reader->end - reader->begin;

    if (kept > LONGEST_CSV_LINE)
        return fail(EFBIG, "%s line %ld: it is longer than %d MiB, or a quote is not closed",
                    reader->path, reader->next_line, LONGEST_CSV_LINE >> 20);
    memmove(reader->bytes, reader->bytes + reader->begin, kept);

    ssize_t length = input_read(&reader->file, reader->bytes + kept, READ_SIZE);

    if (length < 0)
        return (int)length;
    reader->begin = 0;
    reader->end = kept + (size_t)length;
    reader->is_at_end = length == 0;
    reader->lacks_last_feed = reader->is_at_end && kept > 0 && reader->bytes[kept - 1] != '\n';
    if (reader->lacks_last_feed)
        reader->bytes[reader->end++] = '\n';
    memset(reader->bytes + reader->end, 0, MASK_BYTES);
    return reader->is_at_end ? input_check_whole(&reader->file) : 0;
}

/*
 * Makes `row` the start of the next line, without consuming it, and sets the line's length. Returns
 * 1, 0 at the end of the file, or a negative errno value.
 */
static int peek_line(struct csv_reader *reader, size_t *length)
{
    const char *feed;

    while (!(feed = memchr(reader->bytes + reader->begin, '\n', reader->end - reader->begin))) {
        int result = reader->is_at_end ? 0 : refill(reader);

        if (result < 0 || reader->begin == reader->end)
            return result;
    }
    if (starts_with(reader->bytes + reader->begin, UTF8_MARK))
        reader->begin += strlen(UTF8_MARK);
    reader->row = reader->bytes + reader->begin;
    reader->line = reader->next_line;
    *length = (size_t)(feed - reader->row);
    return 1;
}

static void consume(struct csv_reader *reader, size_t length, long lines)
{
    reader->begin += length + 1;
    reader->next_line += lines;
}

/*
 * Records where the cells in the first `length` bytes of `row` start. Returns false if those bytes
 * end within quotes.
 */
static bool split_row(struct csv_reader *reader, size_t length)
{
    const struct bit_table *table = bit_table();
    uint32_t *starts = reader->starts;
    const char *last_quote = memrchr(reader->row, '"', length);
    const char delimiter = reader->delimiter;
    uint64_t quoted = 0;

    length -= length > 0 && reader->row[length - 1] == '\r';
    *starts++ = 0;
    for (size_t offset = 0; offset < length; offset += MASK_BYTES) {
        uint64_t within =
            length - offset < MASK_BYTES ? (UINT64_C(1) << (length - offset)) - 1 : UINT64_MAX;
        bool has_quotes = last_quote && reader->row + offset <= last_quote;
        uint64_t quotes = has_quotes ? mask_of(reader->row + offset, '"') & within : 0;

        quoted = (quoted >> 63 ? UINT64_MAX : 0) ^ (quotes ? between_quotes(quotes) : 0);
        starts = list_bits(table, mask_of(reader->row + offset, delimiter) & within & ~quoted,
                           (uint32_t)offset + 1, starts);
    }
    reader->cell_count = (size_t)(starts - reader->starts);
    *starts = (uint32_t)length + 1;
    return quoted >> 63 == 0;
}

/* Finds the end of a row that has a line feed within quotes. `length` is that of its first line. */
static int extend_row(struct csv_reader *reader, size_t *length, long *lines)
{
    bool is_quoted = true;

    for (; is_quoted || reader->bytes[reader->begin + *length] != '\n'; ++*length) {
        char byte = reader->bytes[reader->begin + *length];

        is_quoted ^= byte == '"';
        *lines += byte == '\n';
        if (reader->begin + *length + 1 < reader->end)
            continue;

        int result = reader->is_at_end ? 0 : refill(reader);

        if (result < 0)
            return result;
        if (reader->begin + *length + 1 == reader->end)
            return fail(EBADMSG, "%s line %ld: a quote is not closed; the file seems cut",
                        reader->path, reader->line);
    }
    reader->row = reader->bytes + reader->begin;
    split_row(reader, *length);
    return 0;
}

/* Under a header in quotes, every row has a cell in quotes. */
static bool is_other_output(const struct csv_reader *reader, size_t length)
{
    const char opening[] = {reader->delimiter, '"'};

    if (*reader->row == '"')
        return false;
    return starts_with(reader->row, "==") ||
           !memmem(reader->row, length, opening, reader->is_header_quoted ? 2 : 1);
}

/* Consumes and splits the next row. Returns as peek_line() does. */
static int next_row(struct csv_reader *reader)
{
    size_t length = 0;
    long lines = 1;
    int result;

    while ((result = peek_line(reader, &length)) > 0 && reader->skips_other_output &&
           is_other_output(reader, length))
        consume(reader, length, 1);
    if (result <= 0)
        return result;
    if (!split_row(reader, length) && extend_row(reader, &length, &lines) < 0)
        return -EBADMSG;
    consume(reader, length, lines);
    return 1;
}

static bool is_blank(char character)
{
    return character == ' ' || character == '\t';
}

const char *csv_cell(struct csv_reader *reader, size_t column, size_t *length)
{
    const char *start = reader->row + reader->starts[column];
    const char *end = reader->row + reader->starts[column + 1] - 1;

    while (start < end && is_blank(*start))
        start++;
    while (end > start && is_blank(end[-1]))
        end--;

    bool is_quoted = end - start >= 2 && *start == '"' && end[-1] == '"';

    start += is_quoted;
    end -= is_quoted;
    buffer_truncate(&reader->cell, 0);
    while (start < end) {
        const char *quote = is_quoted ? memchr(start, '"', (size_t)(end - start)) : NULL;
        const char *stop = quote ? quote + 1 : end;

        buffer_append(&reader->cell, start, (size_t)(stop - start));
        start = stop + (quote != NULL); /* a quote within quotes is doubled */
    }
    if (length)
        *length = strlen(buffer_text(&reader->cell));
    return buffer_text(&reader->cell);
}

static bool has_column(const struct csv_reader *reader, int column)
{
    return column >= 0 && (size_t)column < reader->cell_count;
}

const char *csv_optional_cell(struct csv_reader *reader, int column)
{
    return has_column(reader, column) ? csv_cell(reader, (size_t)column, NULL) : "";
}

bool csv_cell_repeats(const struct csv_reader *reader, int column, struct buffer *previous)
{
    size_t length = has_column(reader, column) ? csv_cell_length(reader, (size_t)column) : 0;
    const char *text = length > 0 ? reader->row + reader->starts[column] : "";

    if (length == previous->length && (length == 0 || memcmp(text, previous->data, length) == 0))
        return true;
    buffer_truncate(previous, 0);
    buffer_append(previous, text, length);
    return false;
}

/* Returns the first column from `column` on whose cell is not empty, or else `cell_count`. */
static size_t first_filled_cell(struct csv_reader *reader, size_t column)
{
    while (column < reader->cell_count && !*csv_cell(reader, column, NULL))
        column++;
    return MIN(column, reader->cell_count);
}

/* Returns a header cell without surrounding blanks, even those inside its quotes. */
static const char *title_of(struct csv_reader *reader, size_t column)
{
    csv_cell(reader, column, NULL);
    return reader->cell.data ? trim(reader->cell.data) : "";
}

static bool has_header_cell(struct csv_reader *reader)
{
    for (size_t i = 0; reader->cell_count > 1 && i < reader->cell_count; i++) {
        if (reader->is_header_cell(title_of(reader, i)))
            return true;
    }
    return false;
}

static int take_header(struct csv_reader *reader)
{
    if (reader->cell_count > MOST_CSV_COLUMNS)
        return fail(EFBIG, "%s has more than %d columns", reader->path, MOST_CSV_COLUMNS);

    /* No title is longer than its cell, and each NUL takes the place of a delimiter. */
    reader->titles =
        alloc_or_exit(alloc_resize(reader->titles, reader->starts[reader->cell_count], 1));
    reader->header.items =
        alloc_or_exit(alloc_resize(reader->header.items, reader->cell_count, sizeof(char *)));
    reader->header.count = reader->cell_count;

    char *next = reader->titles;

    for (size_t i = 0; i < reader->cell_count; i++) {
        reader->header.items[i] = next;
        next = stpcpy(next, title_of(reader, i)) + 1;
    }
    reader->is_header_quoted = *reader->row == '"';
    return 0;
}

static int find_header(struct csv_reader *reader)
{
    size_t length = 0;
    int result;

    while ((result = peek_line(reader, &length)) > 0 && reader->line <= MOST_TITLE_ROWS) {
        consume(reader, length, 1);
        for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
            reader->delimiter = *delimiter;
            split_row(reader, length);
            if (has_header_cell(reader))
                return take_header(reader);
        }
    }
    if (result < 0)
        return result;
    return fail(ENOMSG, "%s %s", reader->path,
                reader->file.bytes_read ? "has no header row with the columns that belong there"
                                        : "is empty");
}

static bool has_cr_line_ends(const struct csv_reader *reader)
{
    const char *carriage = memchr(reader->bytes, '\r', reader->end);

    return carriage && carriage + 1 < reader->bytes + reader->end &&
           !memchr(reader->bytes, '\n', reader->end);
}

int csv_open(struct csv_reader *reader, const char *path, bool (*is_header_cell)(const char *))
{
    const size_t room = LONGEST_CSV_LINE + READ_SIZE + PADDING;

    /* Both buffers have room for the longest line. Pages that are never touched cost no memory. */
    *reader = (struct csv_reader){.path = path,
                                  .is_header_cell = is_header_cell,
                                  .next_line = 1,
                                  .bytes = alloc_or_exit(malloc(room)),
                                  .starts = alloc_or_exit(malloc(room * sizeof(uint32_t)))};

    int result = input_open(&reader->file, path);

    if (result == 0)
        result = refill(reader);
    if (result == 0 && (is_utf16(reader->bytes, reader->end) || has_cr_line_ends(reader))) {
        reader->end = 0;
        result = input_restart_as_text(&reader->file);
    }
    return result < 0 ? result : find_header(reader);
}

int csv_column(const struct csv_reader *reader, const char *title)
{
    for (size_t i = 0; i < reader->header.count; i++) {
        if (strcasecmp(reader->header.items[i], title) == 0)
            return (int)i;
    }
    return -1;
}

const char *csv_titled_cell(struct csv_reader *reader, const char *title)
{
    return csv_optional_cell(reader, csv_column(reader, title));
}

bool is_total_label(const char *text)
{
    static const char *const labels[] = {"Total", "TOTAL", "Total:", "Totals", "Grand Total"};

    for (size_t i = 0; i < ARRAY_LENGTH(labels); i++) {
        if (strcmp(text, labels[i]) == 0)
            return true;
    }
    return false;
}

static int check_width(struct csv_reader *reader)
{
    size_t width = reader->header.count;

    while (width > 0 && !*reader->header.items[width - 1])
        width--;
    if (reader->cell_count < width && reader->last_needed_title &&
        csv_column(reader, reader->last_needed_title) >= 0)
        width = (size_t)csv_column(reader, reader->last_needed_title) + 1;
    if (reader->cell_count >= width &&
        first_filled_cell(reader, reader->header.count) == reader->cell_count)
        return 0;
    return fail(EBADMSG, "%s line %ld has %zu cells where the header has %zu: %s", reader->path,
                reader->line, reader->cell_count, width,
                reader->cell_count < width ? "the row is cut or ragged"
                                           : "a name with commas may lack its quotes");
}

/* Such a row, as nearly all are, is neither blank, nor a total, nor a header. */
static bool starts_with_digit(const struct csv_reader *reader)
{
    return is_digit(reader->row[*reader->row == '"']) && !is_digit(*reader->header.items[0]);
}

/* A row of the same width is a header only if it begins as the first did, or among other output. */
static bool is_another_header(struct csv_reader *reader)
{
    return (reader->skips_other_output || reader->cell_count != reader->header.count ||
            strcasecmp(title_of(reader, 0), reader->header.items[0]) == 0) &&
           has_header_cell(reader);
}

int csv_next(struct csv_reader *reader)
{
    int result;

    while ((result = next_row(reader)) > 0) {
        if (reader->cell_count == reader->header.count && starts_with_digit(reader))
            return 1;

        size_t first = first_filled_cell(reader, 0);

        if (first == reader->cell_count || is_total_label(csv_cell(reader, first, NULL)))
            continue;
        if (!is_another_header(reader))
            return check_width(reader) < 0 ? -EBADMSG : 1;
        if (take_header(reader) < 0)
            return -EFBIG;
        reader->table++;
    }
    return result;
}

bool csv_is_cut(const struct csv_reader *reader)
{
    return reader->file.is_cut || reader->lacks_last_feed;
}

void csv_close(struct csv_reader *reader)
{
    input_close(&reader->file);
    free(reader->bytes);
    free(reader->starts);
    free(reader->header.items);
    free(reader->titles);
    buffer_free(&reader->cell);
}

int csv_refuse_cell(struct csv_reader *reader, size_t column, const char *what)
{
    return fail(EBADMSG, "%s line %ld: %.60s is '%.60s', which is %s", reader->path, reader->line,
                reader->header.items[column], csv_cell(reader, column, NULL), what);
}
