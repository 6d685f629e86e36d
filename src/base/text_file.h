/* Small text files, however an editor saved them. */
#ifndef GPUWATT_BASE_TEXT_FILE_H
#define GPUWATT_BASE_TEXT_FILE_H

#include <stddef.h>

#include "base/buffer.h"

/* Appends the file as UTF-8 with line feeds. A failure's message does not name the file. */
int read_text_file(const char *path, size_t largest, struct buffer *text);

#endif
