/* A JSON writer. Whatever bytes it is given, its output is valid UTF-8 and safe on a terminal. */
#ifndef GPUWATT_RENDER_JSON_H
#define GPUWATT_RENDER_JSON_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

/* Start with {.out = &buffer}. `key` names a value inside an object, and is NULL elsewhere. */
struct json {
    struct buffer *out;
    unsigned indent; /* spaces a level; 0 keeps the document on one line */
    unsigned depth;
    bool has_items;
    bool is_in_page; /* nothing in it may look like a tag */
};

void json_begin_object(struct json *json, const char *key);
/* Ending the outermost object also ends the line. */
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

void json_null(struct json *json, const char *key);
/* NULL is null. */
void json_string(struct json *json, const char *key, const char *text);
void json_strings(struct json *json, const char *key, const struct strings *list);
void json_integer(struct json *json, const char *key, int64_t value);
/* NaN and infinities are null. */
void json_number(struct json *json, const char *key, double value);
void json_bool(struct json *json, const char *key, bool value);

#endif
