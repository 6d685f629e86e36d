/* The FNV-1a hash, which is quick on short names and the same on every host and version. */
#ifndef GPUWATT_BASE_HASH_H
#define GPUWATT_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

#define HASH_START UINT64_C(0xCBF29CE484222325)
/* The high bits of a product with this number depend on every bit of the other factor. */
#define ODD_MULTIPLIER UINT64_C(0x9E3779B97F4A7C15)

/* Returns `hash` updated with the text, up to its NUL or `most` bytes. */
static inline uint64_t hash_text(uint64_t hash, const char *text, size_t most)
{
    for (size_t i = 0; i < most && text[i]; i++)
        hash = (hash ^ (unsigned char)text[i]) * UINT64_C(0x100000001B3);
    return hash;
}

/* Like hash_text(), with a separator after the text, so that "a","bc" differs from "ab","c". */
static inline uint64_t hash_field(uint64_t hash, const char *text, size_t most)
{
    return hash_text(hash_text(hash, text, most), "\n", 1);
}

#endif
