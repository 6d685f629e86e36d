#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/error.h"

#define LEAST_CAPACITY 4

bool buffer_reserve(struct buffer *buffer, size_t extra)
{
    if (buffer->failed)
        return false;
    if (buffer->data && extra < buffer->capacity - buffer->length)
        return true;

    size_t capacity = MAX(2 * buffer->capacity, buffer->length + extra + 64);
    char *data = alloc_resize(buffer->data, capacity, 1);

    if (!data) {
        buffer->failed = true;
        return false;
    }
    data[buffer->length] = '\0';
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t length)
{
    if (length == 0 || !buffer_reserve(buffer, length))
        return;
    memcpy(buffer->data + buffer->length, bytes, length);
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
}

void buffer_put(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_repeat(struct buffer *buffer, char character, size_t count)
{
    if (!buffer_reserve(buffer, count))
        return;
    memset(buffer->data + buffer->length, character, count);
    buffer->length += count;
    buffer->data[buffer->length] = '\0';
}

void buffer_put_little_endian(struct buffer *buffer, uint64_t value, size_t width)
{
    for (size_t i = 0; i < width; i++)
        buffer_put_char(buffer, (char)(value >> 8 * i));
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
    size_t wanted = 48;

    while (buffer_reserve(buffer, wanted)) {
        size_t room = buffer->capacity - buffer->length;
        va_list copy;

        va_copy(copy, arguments);
        int length = vsnprintf(buffer->data + buffer->length, room, format, copy);
        va_end(copy);
        if (length >= 0 && (size_t)length < room) {
            buffer->length += (size_t)length;
            return;
        }
        buffer->data[buffer->length] = '\0';
        buffer->failed = length < 0;
        wanted = (size_t)length;
    }
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void buffer_join(struct buffer *buffer, const char *separator, const char *item)
{
    if (buffer->length > 0)
        buffer_put(buffer, separator);
    buffer_put(buffer, item);
}

void buffer_truncate(struct buffer *buffer, size_t length)
{
    if (length >= buffer->length)
        return;
    buffer->length = length;
    buffer->data[length] = '\0';
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

int strings_add(struct strings *list, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);

    char **slot = text.failed ? NULL : ARRAY_PUSH(list->items, list->count);

    if (!slot) {
        buffer_free(&text);
        return fail_no_memory();
    }
    *slot = text.data;
    return 0;
}

void strings_add_all(struct strings *list, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        strings_add(list, "%s", texts[i]);
}

bool strings_contain(const struct strings *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i], text) == 0)
            return true;
    }
    return false;
}

void strings_add_once(struct strings *list, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    if (!strings_contain(list, buffer_text(&text)))
        strings_add(list, "%s", buffer_text(&text));
    buffer_free(&text);
}

void strings_merge(struct strings *list, const struct strings *more)
{
    for (size_t i = 0; i < more->count; i++)
        strings_add_once(list, "%s", more->items[i]);
}

void strings_free(struct strings *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct strings){0};
}

/* The capacity is the count rounded up to a power of two, and at least LEAST_CAPACITY. */
void *array_push(void *array_address, size_t *count, size_t item_size)
{
    bool is_full = *count == 0 || (*count >= LEAST_CAPACITY && (*count & (*count - 1)) == 0);
    char *items;

    memcpy(&items, array_address, sizeof(items));
    if (is_full) {
        items = alloc_resize(items, MAX(2 * *count, LEAST_CAPACITY), item_size);
        if (!items)
            return NULL;
        memcpy(array_address, &items, sizeof(items));
    }
    return memset(items + (*count)++ * item_size, 0, item_size);
}
