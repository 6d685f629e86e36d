/* The CRC-32 of zlib, PNG and Ethernet. */
#ifndef GPUWATT_BASE_CRC32_H
#define GPUWATT_BASE_CRC32_H

#include <stddef.h>
#include <stdint.h>

uint32_t crc32_of(const void *bytes, size_t length);

#endif
