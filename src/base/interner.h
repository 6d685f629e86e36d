/* Gives each distinct string a number, from 0, and keeps a copy of it. Zeroed, it is empty. */
#ifndef GPUWATT_BASE_INTERNER_H
#define GPUWATT_BASE_INTERNER_H

#include <stddef.h>

#include "base/buffer.h"

#define NOT_FOUND (-1)

struct interner {
    struct strings names;
    int *slots; /* a number + 1, or 0 */
    size_t slot_count;
};

/* NOT_FOUND only without memory. */
int intern(struct interner *interner, const char *text, size_t length);
int interner_find(const struct interner *interner, const char *text);
void interner_free(struct interner *interner);

#endif
