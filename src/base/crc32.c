#include "base/crc32.h"

#include <pthread.h>

#define POLYNOMIAL 0xEDB88320u

static uint32_t remainders[256];

static void fill_remainders(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t remainder = byte;

        for (int bit = 0; bit < 8; bit++)
            remainder = remainder >> 1 ^ (remainder & 1 ? POLYNOMIAL : 0);
        remainders[byte] = remainder;
    }
}

uint32_t crc32_of(const void *bytes, size_t length)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const unsigned char *data = bytes;
    uint32_t crc = UINT32_MAX;

    pthread_once(&once, fill_remainders);
    for (size_t i = 0; i < length; i++)
        crc = crc >> 8 ^ remainders[(crc ^ data[i]) & 0xFF];
    return ~crc;
}
