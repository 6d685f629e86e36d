/* Shared libraries opened at run time, so that building needs no SDK. */
#ifndef GPUWATT_BASE_LIBRARY_H
#define GPUWATT_BASE_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>

/* A function to look up, and where its pointer lives in the caller's table of functions. */
struct symbol {
    const char *name;
    size_t offset;
};

/*
 * Opens the first name of a NULL-terminated list that loads. It is never closed again: vendors'
 * libraries leave threads and exit handlers behind. Returns NULL with a message.
 */
void *library_open(const char *const *names);
/* The same, and tells whether it failed on a file that is there, such as an empty one. */
void *library_try(const char *const *names, bool *is_broken);

/* Fills the table. Where several symbols share an offset the first that exists is kept. */
void library_resolve(void *library, const struct symbol *symbols, size_t count, void *table);

#endif
