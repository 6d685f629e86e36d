#include "kernels/input/csv_numbers.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/parse.h"
#include "kernels/input/short_numbers.h"

bool csv_cell_plain_number(const struct csv_reader *reader, size_t column, bool allows_point,
                           double *value)
{
    const char *text = reader->row + reader->starts[column];
    size_t length = csv_cell_length(reader, column);
    uint64_t whole;

    if (length > 2 && text[0] == '"' && text[length - 1] == '"') {
        text++;
        length -= 2;
    }
    if (length > EXACT_DIGITS || !read_digits(text, length, &whole))
        return allows_point && read_short_decimal(text, length, value);
    *value = (double)(int64_t)whole;
    return true;
}

/*
 * Returns the cell with any decimal comma replaced by a point, unless the comma is the delimiter.
 */
static const char *number_text(struct csv_reader *reader, size_t column)
{
    const char *text = csv_cell(reader, column, NULL);
    char *comma = strchr(text, ',');

    if (comma && reader->delimiter != ',')
        *comma = '.';
    return text;
}

static bool means_nothing(const char *text)
{
    static const char *const words[] = {"", "nan", "na", "n/a", "none", "null", "#n/a"};

    for (size_t i = 0; i < ARRAY_LENGTH(words); i++) {
        if (strcasecmp(text, words[i]) == 0)
            return true;
    }
    return false;
}

/* In a file with semicolons, 16.384 may be a spreadsheet's way of writing 16384. */
static bool looks_grouped(struct csv_reader *reader, size_t column)
{
    const char *text = csv_cell(reader, column, NULL);
    size_t digits = strspn(text, "0123456789");

    return reader->delimiter == ';' && digits >= 1 && digits <= 3 && *text != '0' &&
           text[digits] == '.' && strspn(text + digits + 1, "0123456789") == 3 && !text[digits + 4];
}

/* Kept out of line, so that the loop that calls it for rare cells stays small. */
__attribute__((noinline, cold)) static int read_any_number(struct csv_reader *reader, size_t column,
                                                           double *value)
{
    if (csv_cell_plain_number(reader, column, reader->delimiter != ';', value))
        return 0;
    if (looks_grouped(reader, column))
        return csv_refuse_cell(reader, column,
                               "ambiguous; save numbers without thousands separators");

    const char *text = number_text(reader, column);

    if (parse_decimal(text, value))
        return 0;
    *value = NAN;
    return means_nothing(text) ? 0 : csv_refuse_cell(reader, column, "not a plain number");
}

int csv_cell_numbers(struct csv_reader *reader, const int *columns, const int *places, size_t count,
                     double *values)
{
    const char *row = reader->row;
    const uint32_t *starts = reader->starts;

    /* Nearly every cell is digits, perhaps followed by ".0", and about half are a single 0. */
    for (size_t i = 0; i < count; i++) {
        const char *text = row + starts[columns[i]];
        size_t length = starts[columns[i] + 1] - starts[columns[i]] - 1;
        uint64_t whole;

        if (length > 2 && text[length - 2] == '.' && text[length - 1] == '0')
            length -= 2;
        if (length == 1 && *text == '0')
            values[places[i]] = 0;
        else if (read_digits(text, length, &whole))
            values[places[i]] = (double)(int64_t)whole;
        else if (read_any_number(reader, (size_t)columns[i], &values[places[i]]) < 0)
            return -EBADMSG;
    }
    return 0;
}

int csv_cell_number(struct csv_reader *reader, size_t column, double *value)
{
    return csv_cell_numbers(reader, &(int){(int)column}, &(int){0}, 1, value);
}

int csv_cell_time(struct csv_reader *reader, size_t column, struct csv_time *time)
{
    uint64_t whole;

    if (read_digits(reader->row + reader->starts[column], csv_cell_length(reader, column),
                    &whole)) {
        *time = (struct csv_time){.whole = (int64_t)whole};
        return 0;
    }

    const char *text = number_text(reader, column);
    const char *exponent = strpbrk(text, "eE");
    const char *rest = text;
    double value;

    *time = (struct csv_time){0};
    if (!exponent && scan_int(&rest, &time->whole) && time->whole >= 0 &&
        (!*rest || (*rest == '.' && parse_decimal(rest, &time->fraction))))
        return 0;
    if (!parse_decimal(text, &value) || value < 0 || value >= 0x1p62)
        return csv_refuse_cell(reader, column, "not a time in nanoseconds");
    time->whole = (int64_t)value;
    /* For example, 1.6E+14 keeps only 2 of 15 digits. */
    time->is_rounded =
        exponent && exponent - text - 1 <= strtol(exponent + 1, NULL, 10) && value > 1e9;
    time->fraction = value - (double)time->whole;
    return 0;
}
