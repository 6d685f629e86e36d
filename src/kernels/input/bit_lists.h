/* Lists the places of the bits in a mask, such as those of a CSV row's delimiters. */
#ifndef GPUWATT_KERNELS_INPUT_BIT_LISTS_H
#define GPUWATT_KERNELS_INPUT_BIT_LISTS_H

#include "kernels/input/byte_masks.h"

/* A byte in which no two bits are neighbours has at most this many. */
#define MOST_SPACED_BITS 4

typedef uint32_t place_vector __attribute__((vector_size(MOST_SPACED_BITS * sizeof(uint32_t))));

/* For each byte in which no two bits are neighbours: their places, and their number. */
struct bit_table {
    place_vector places[UINT8_MAX + 1];
    uint8_t counts[UINT8_MAX + 1];
};

/* Returns the table, which is filled at the first call. Any thread may call this. */
const struct bit_table *bit_table(void);

/*
 * Writes `base` plus the place of each bit, and returns the end of the list. Up to MOST_SPACED_BITS
 * items after the end are overwritten. Unless two bits are neighbours, as around an empty cell, it
 * handles a byte of the mask at a time, with no branch to mispredict.
 */
static inline uint32_t *list_bits(const struct bit_table *table, uint64_t mask, uint32_t base,
                                  uint32_t *list)
{
    place_vector bases = {base, base, base, base};

    if (mask & mask >> 1) {
        for (; mask; mask &= mask - 1)
            *list++ = base + (uint32_t)first_bit(mask);
        return list;
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < sizeof(mask); i++, mask >>= 8, bases += 8) {
        place_vector places = table->places[mask & UINT8_MAX] + bases;

        memcpy(list, &places, sizeof(places));
        list += table->counts[mask & UINT8_MAX];
    }
    return list;
}

#endif
