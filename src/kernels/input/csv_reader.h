/*
 * Reads a CSV file row by row, as a profiler or a spreadsheet wrote it. The delimiter (comma,
 * semicolon, tab or bar), the encoding and the line ends are detected. Errors name the file and
 * line.
 */
#ifndef GPUWATT_KERNELS_INPUT_CSV_READER_H
#define GPUWATT_KERNELS_INPUT_CSV_READER_H

#include "kernels/input/input_file.h"

#define MOST_CSV_COLUMNS 65536
#define LONGEST_CSV_LINE (4 << 20)

struct csv_reader {
    const char *path; /* for messages */
    char delimiter;
    long line;             /* the line on which the current row starts */
    struct strings header; /* the reader owns it; its strings cannot be freed one by one */
    /*
     * Files that were appended to each other hold several tables, each under its own header. This
     * is the current row's table, from 0, and `header` is that table's.
     */
    size_t table;

    /* The caller may set these two after csv_open(). */
    const char *last_needed_title; /* rows may end after this column; NULL if they may not */
    bool skips_other_output;       /* lines that a program printed between the rows are skipped */

    /* The current row. Cell i lies from offset starts[i] up to the delimiter before the next. */
    char *row;
    uint32_t *starts;
    size_t cell_count;

    struct input_file file;
    bool (*is_header_cell)(const char *title);
    bool is_header_quoted;
    char *titles; /* holds the strings of `header` */
    char *bytes;  /* the read buffer, whose unparsed part is from `begin` to `end` */
    size_t begin;
    size_t end;
    long next_line;
    bool is_at_end;
    bool lacks_last_feed;
    struct buffer cell; /* holds the result of csv_cell() */
};

/*
 * Opens a file and reads its header, which is the first line that has a cell that `is_header_cell`
 * accepts. Up to 100,000 lines are tried, and the failure to find one is -ENOMSG. Call csv_close()
 * even after a failure.
 */
int csv_open(struct csv_reader *reader, const char *path, bool (*is_header_cell)(const char *));
/*
 * Advances to the next row, skipping blank rows and a spreadsheet's totals. Returns 1, 0 at the end
 * of the file, or a negative errno value, as for a row with too few or too many cells.
 */
int csv_next(struct csv_reader *reader);
/* After a failure: whether it is in the file's last row, and that row has no end. */
bool csv_is_cut(const struct csv_reader *reader);
void csv_close(struct csv_reader *reader);

/* Returns the length of a cell as the file has it, with any quotes and blanks. */
static inline size_t csv_cell_length(const struct csv_reader *reader, size_t column)
{
    return reader->starts[column + 1] - reader->starts[column] - 1;
}

/* Returns the first column with this title, ignoring letter case, or -1. */
int csv_column(const struct csv_reader *reader, const char *title);
/*
 * Returns a cell of the current row, without surrounding quotes or blanks. The text is valid until
 * the next call on this reader. `length` may be NULL.
 */
const char *csv_cell(struct csv_reader *reader, size_t column, size_t *length);
/* Like csv_cell(), but gives "" for a column that is -1, or that the row lacks. */
const char *csv_optional_cell(struct csv_reader *reader, int column);
/* Likewise for the column with this title. It is searched for in every call. */
const char *csv_titled_cell(struct csv_reader *reader, const char *title);
/*
 * Whether a cell has the same bytes as when this was last called with `previous`, which keeps them.
 * This is quicker than csv_cell(). A column that is -1, or that the row lacks, is an empty cell.
 */
bool csv_cell_repeats(const struct csv_reader *reader, int column, struct buffer *previous);
/* Whether the text is what a spreadsheet puts at the start of a row of sums. */
bool is_total_label(const char *text);
/* Returns -EBADMSG, with a message that quotes the cell and ends "which is WHAT". */
int csv_refuse_cell(struct csv_reader *reader, size_t column, const char *what);

#endif
