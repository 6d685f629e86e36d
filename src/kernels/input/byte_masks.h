/*
 * Finds bytes in text 64 at a time, for the scanners of CSV and JSON. In a mask, bit i stands for
 * byte i of the block.
 */
#ifndef GPUWATT_KERNELS_INPUT_BYTE_MASKS_H
#define GPUWATT_KERNELS_INPUT_BYTE_MASKS_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

#define MASK_BYTES 64
#define VECTOR_BYTES 16
#define EACH_BYTE UINT64_C(0x0101010101010101)

typedef char byte_vector __attribute__((vector_size(VECTOR_BYTES)));

static inline uint64_t load_word(const char *bytes)
{
    uint64_t word;

    memcpy(&word, bytes, sizeof(word));
    return le64toh(word);
}

static inline byte_vector load_vector(const char *bytes)
{
    byte_vector vector;

    memcpy(&vector, bytes, sizeof(vector));
    return vector;
}

/* Gathers the top bit of each byte into 16 bits, with arithmetic that any processor has. */
static inline uint64_t portable_top_bits(byte_vector vector)
{
    const uint64_t gatherer = UINT64_C(0x0002040810204081);
    uint64_t low = load_word((const char *)&vector) & 0x80 * EACH_BYTE;
    uint64_t high = load_word((const char *)&vector + sizeof(low)) & 0x80 * EACH_BYTE;

    return (low * gatherer) >> 56 | (high * gatherer) >> 56 << 8;
}

/* As portable_top_bits(). x86 has one instruction for it. */
static inline uint64_t top_bits(byte_vector vector)
{
#ifdef __SSE2__
    return (uint64_t)__builtin_ia32_pmovmskb128(vector);
#else
    return portable_top_bits(vector);
#endif
}

/* Returns the mask of the bytes that equal `byte`. MASK_BYTES bytes must be readable. */
static inline uint64_t mask_of(const char *block, char byte)
{
    return top_bits((byte_vector)(load_vector(block) == byte)) |
           top_bits((byte_vector)(load_vector(block + 16) == byte)) << 16 |
           top_bits((byte_vector)(load_vector(block + 32) == byte)) << 32 |
           top_bits((byte_vector)(load_vector(block + 48) == byte)) << 48;
}

/* Returns the mask of the bytes from each odd-numbered quote up to the next quote. */
static inline uint64_t between_quotes(uint64_t quotes)
{
    quotes ^= quotes << 1;
    quotes ^= quotes << 2;
    quotes ^= quotes << 4;
    quotes ^= quotes << 8;
    quotes ^= quotes << 16;
    return quotes ^ quotes << 32;
}

/* Returns the place of the lowest bit. `mask` must not be 0. */
static inline size_t first_bit(uint64_t mask)
{
    return (size_t)__builtin_ctzll(mask);
}

#endif
