/* Text from drivers, files and users, made safe to show. */
#ifndef GPUWATT_BASE_TEXT_H
#define GPUWATT_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

#define REPLACEMENT_CHARACTER 0xFFFDu

/* Reads one character. A byte that is not valid UTF-8 gives REPLACEMENT_CHARACTER. */
uint32_t utf8_next(const char **cursor);
void utf8_put(struct buffer *out, uint32_t character);

/* Characters that move a terminal's cursor, change its state or reorder its text. */
bool is_control(uint32_t character);

/* Appends valid UTF-8 in which control characters are spelled out, as in \x1b. */
void text_put_safe(struct buffer *out, const char *text);
/* Terminal columns taken by text that is already safe. */
size_t text_width(const char *text);
/* How many bytes of it fit in `width` columns. */
size_t text_fit(const char *text, size_t width);

/* Finds the likeliest intended word: set `typed`, offer each candidate, then read `best`. */
struct suggestion {
    const char *typed;
    const char *best; /* NULL if nothing is close */
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *candidate);

static inline const char *or_empty(const char *text)
{
    return text ? text : "";
}

#endif
