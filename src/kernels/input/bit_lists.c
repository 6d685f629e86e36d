#include "kernels/input/bit_lists.h"

#include <pthread.h>

static struct bit_table table;

static void fill_table(void)
{
    for (unsigned byte = 0; byte <= UINT8_MAX; byte++) {
        if (byte & byte >> 1)
            continue;
        for (unsigned rest = byte; rest; rest &= rest - 1)
            table.places[byte][table.counts[byte]++] = (uint32_t)first_bit(rest);
    }
}

const struct bit_table *bit_table(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, fill_table);
    return &table;
}
