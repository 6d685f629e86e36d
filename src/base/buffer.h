/*
 * Growable text or bytes, lists of strings, and arrays. A zeroed struct is empty and ready for use.
 */
#ifndef GPUWATT_BASE_BUFFER_H
#define GPUWATT_BASE_BUFFER_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/macros.h"

/* After a failed allocation `failed` is set, and further appends do nothing. */
struct buffer {
    char *data; /* followed by a NUL once anything was appended */
    size_t length;
    size_t capacity;
    bool failed;
};

/* Makes room for `extra` more bytes and a NUL. */
bool buffer_reserve(struct buffer *buffer, size_t extra);
void buffer_append(struct buffer *buffer, const void *bytes, size_t length);
void buffer_put(struct buffer *buffer, const char *text);
void buffer_repeat(struct buffer *buffer, char character, size_t count);
void buffer_put_little_endian(struct buffer *buffer, uint64_t value, size_t width);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments);
/* Appends `item`, after `separator` unless the buffer is empty. */
void buffer_join(struct buffer *buffer, const char *separator, const char *item);
void buffer_truncate(struct buffer *buffer, size_t length);
/* The contents as a C string, which the buffer owns. An empty buffer gives "", never NULL. */
const char *buffer_text(const struct buffer *buffer);
void buffer_free(struct buffer *buffer);

/* Inline, since writers call this for most separators. */
static inline void buffer_put_char(struct buffer *buffer, char character)
{
    bool has_room = buffer->length + 1 < buffer->capacity && !buffer->failed;

    if (!has_room && !buffer_reserve(buffer, 1))
        return;
    buffer->data[buffer->length++] = character;
    buffer->data[buffer->length] = '\0';
}

/* A list of strings, which it owns. */
struct strings {
    char **items;
    size_t count;
};

int strings_add(struct strings *list, const char *format, ...) PRINTF_LIKE(2);
void strings_add_all(struct strings *list, const char *const *texts, size_t count);
bool strings_contain(const struct strings *list, const char *text);
/* strings_add_once() and strings_merge() skip a string that the list holds already. */
void strings_add_once(struct strings *list, const char *format, ...) PRINTF_LIKE(2);
void strings_merge(struct strings *list, const struct strings *more);
void strings_free(struct strings *list);

/*
 * Appends a zeroed item to the heap array at *array_address, and returns it, or NULL without
 * memory. Capacity is implied by the count, so the array must have grown by this function alone.
 */
void *array_push(void *array_address, size_t *count, size_t item_size);
#define ARRAY_PUSH(array, count) \
    ((__typeof__(array))array_push(&(array), &(count), sizeof(__typeof__(*(array)))))

#endif
