/* Numbers and small texts, read the same in every locale. */
#ifndef GPUWATT_BASE_PARSE_H
#define GPUWATT_BASE_PARSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* scan_*: skip blanks, read one number and move the cursor past it. False if none, or too big. */
bool scan_uint(const char **cursor, unsigned base, uint64_t *value);
bool scan_int(const char **cursor, int64_t *value);
bool scan_decimal(const char **cursor, double *value);
/* Moves the cursor past `prefix` if the text starts with it. */
bool scan_prefix(const char **cursor, const char *prefix);

/* parse_*: the whole text is one value, apart from white space around it. */
bool parse_uint(const char *text, unsigned base, uint64_t *value);
bool parse_int(const char *text, int64_t *value);
bool parse_decimal(const char *text, double *value);
/* A name such as "card3": `prefix`, then decimal digits and nothing else. */
bool parse_numbered(const char *text, const char *prefix, unsigned *number);

/* What users type. These explain a failure through last_error(). */
int parse_switch(const char *text, bool *value);
int parse_duration(const char *text, int64_t *duration_ns);
int parse_size(const char *text, int64_t *bytes);

/* The text after `key` and its separator (blank, ':' or '=') on the first line that starts so. */
const char *find_value(const char *lines, const char *key);
bool find_uint(const char *lines, const char *key, uint64_t *value);
/* The start of the following line, or NULL. */
const char *next_line(const char *text);

/* Copies the next item of a comma-separated list, trimmed and cut to fit. False at the end. */
bool next_item(const char **cursor, char *item, size_t size);
/* Removes white space from both ends, in place. */
char *trim(char *text);
bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
bool is_digit(char character);

#endif
