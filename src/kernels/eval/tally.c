#include "kernels/eval/tally.h"

#include <math.h>
#include <string.h>

#include "base/xalloc.h"
#include "kernels/eval/operations.h"

#define FEWEST_TO_HALVE 16 /* below this, a quartile may lie next to the median */

/*
 * A part of the kept values. One growing array would be copied at each doubling, by all tallies at
 * once, and the reader would wait for that.
 */
struct value_chunk {
    struct value_chunk *previous;
    size_t count;
    size_t capacity;
    double values[];
};

void tally_init(struct tally *tally)
{
    *tally = (struct tally){0};
    for (size_t lane = 0; lane < TALLY_LANES; lane++) {
        tally->lows[lane] = INFINITY;
        tally->highs[lane] = -INFINITY;
    }
}

void tally_free(struct tally *tally)
{
    while (tally->last_chunk) {
        struct value_chunk *previous = tally->last_chunk->previous;

        free(tally->last_chunk);
        tally->last_chunk = previous;
    }
}

/* Returns the last chunk, with room for `count` more values. A new one doubles the total room. */
static struct value_chunk *chunk_with_room(struct tally *tally, size_t count)
{
    struct value_chunk *last = tally->last_chunk;

    if (last && last->count + count <= last->capacity)
        return last;

    size_t capacity = MAX(count, tally->count);

    tally->last_chunk = alloc_or_exit(malloc(sizeof(*last) + capacity * sizeof(double)));
    *tally->last_chunk = (struct value_chunk){.previous = last, .capacity = capacity};
    return tally->last_chunk;
}

/*
 * Many values are the same in every dispatch, so they are stored only once two have differed.
 * `kept` values came before these; unless they were stored, each was `earlier`.
 */
static void keep_values(struct tally *tally, const double *values, size_t count, size_t kept,
                        double earlier)
{
    if (!(tally_lowest(tally) < tally_highest(tally)))
        return;

    size_t unstored = tally->last_chunk ? 0 : kept;
    struct value_chunk *chunk = chunk_with_room(tally, unstored + count);

    for (size_t i = 0; i < unstored; i++)
        chunk->values[chunk->count++] = earlier;
    if (tally->count == kept + count) {
        memcpy(chunk->values + chunk->count, values, count * sizeof(*values));
        chunk->count += count;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        chunk->values[chunk->count] = values[i];
        chunk->count += !isnan(values[i]);
    }
}

/*
 * Most blocks are full and have no NaN, and then need neither masks nor counting. Returns false for
 * a block with NaN, and adds nothing of it. The pragmas make gcc vectorise across the lanes.
 */
static bool add_whole_block(struct tally *restrict tally, const double *restrict block)
{
    double sums[TALLY_LANES];
    double lows[TALLY_LANES];
    double highs[TALLY_LANES];

#pragma GCC unroll 1
    for (size_t lane = 0; lane < TALLY_LANES; lane++) {
        double sum = tally->sums[lane];
        double low = tally->lows[lane];
        double high = tally->highs[lane];

#pragma GCC unroll 16
        for (size_t row = 0; row < BLOCK_ROWS; row += TALLY_LANES) {
            sum += block[row + lane];
            low = MIN(low, block[row + lane]);
            high = MAX(high, block[row + lane]);
        }
        sums[lane] = sum;
        lows[lane] = low;
        highs[lane] = high;
    }
    if (isnan(sums[0] + sums[1]))
        return false;
    memcpy(tally->sums, sums, sizeof(sums));
    memcpy(tally->lows, lows, sizeof(lows));
    memcpy(tally->highs, highs, sizeof(highs));
    tally->count += BLOCK_ROWS;
    return true;
}

static void add_to_lane(struct tally *restrict tally, size_t lane, double value)
{
    tally->sums[lane] += isnan(value) ? 0 : value;
    tally->count += !isnan(value);
    tally->lows[lane] = MIN(value, tally->lows[lane]);
    tally->highs[lane] = MAX(value, tally->highs[lane]);
}

void tally_add(struct tally *restrict tally, const double *restrict values, size_t count)
{
    size_t earlier_count = tally->count;
    double earlier_value = tally_lowest(tally);
    bool is_added = count == BLOCK_ROWS && add_whole_block(tally, values);

    for (size_t row = 0; !is_added && row < count; row++)
        add_to_lane(tally, row % TALLY_LANES, values[row]);
    if (tally->keeps_values)
        keep_values(tally, values, count, earlier_count, earlier_value);
}

double tally_mean(const struct tally *tally)
{
    return tally->count > 0 ? (tally->sums[0] + tally->sums[1]) / (double)tally->count : NAN;
}

double tally_lowest(const struct tally *tally)
{
    return tally->count > 0 ? MIN(tally->lows[0], tally->lows[1]) : NAN;
}

double tally_highest(const struct tally *tally)
{
    return tally->count > 0 ? MAX(tally->highs[0], tally->highs[1]) : NAN;
}

/*
 * Moves the values below the pivot to the front, and with `with_equal` also those equal to it.
 * Returns their number. The loop has no branch to mispredict.
 */
static size_t partition(double *values, size_t count, double pivot, bool with_equal)
{
    size_t front = 0;

    for (size_t i = 0; i < count; i++) {
        double value = values[i];

        values[i] = values[front];
        values[front] = value;
        front += with_equal ? value <= pivot : value < pivot;
    }
    return front;
}

/*
 * Quickselect: afterwards no value before index `rank` is larger than values[rank], and none after
 * it is smaller.
 */
static void select_rank(double *values, size_t count, size_t rank)
{
    for (uint64_t seed = 1; count > 1;) {
        seed = seed * UINT64_C(6364136223846793005) + 1;

        double pivot = values[(seed >> 33) % count];
        size_t below = partition(values, count, pivot, false);

        if (rank < below) {
            count = below;
            continue;
        }

        size_t passed = below + partition(values + below, count - below, pivot, true);

        if (rank < passed)
            return;
        values += passed;
        count -= passed;
        rank -= passed;
    }
}

/* Returns the value at a fractional place in the sorted order. */
static double value_at(double *values, size_t count, double place)
{
    size_t rank = (size_t)place;
    double next = INFINITY;

    select_rank(values, count, rank);
    if (place == (double)rank)
        return values[rank];
    for (size_t i = rank + 1; i < count; i++)
        next = MIN(values[i], next);
    return values[rank] + (place - (double)rank) * (next - values[rank]);
}

double quantile(double *values, size_t count, double share)
{
    return count == 0 ? NAN : value_at(values, count, share * (double)(count - 1));
}

/* Finding the median splits the values, so each other quartile needs only its half. */
static void find_quartiles(double *values, size_t count, double quartiles[3])
{
    double last = (double)count - 1;
    size_t half = count >= FEWEST_TO_HALVE ? (count - 1) / 2 : 0;

    quartiles[1] = value_at(values, count, last / 2);
    quartiles[2] = value_at(values + half, count - half, 3 * last / 4 - (double)half);
    quartiles[0] = value_at(values, half > 0 ? half : count, last / 4);
}

static double deviation_of(const double *values, size_t count, double mean)
{
    double squares = 0;

    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return sqrt(squares / (double)(count - 1));
}

/* Returns the kept values in one new array, which the caller frees. */
static double *join_chunks(const struct tally *tally)
{
    double *values = alloc_or_exit(alloc_resize(NULL, tally->count, sizeof(double)));
    size_t start = tally->count;

    for (const struct value_chunk *chunk = tally->last_chunk; chunk; chunk = chunk->previous) {
        start -= chunk->count;
        memcpy(values + start, chunk->values, chunk->count * sizeof(double));
    }
    return values;
}

void tally_finalize(struct tally *tally)
{
    bool has_deviation = tally->has_deviation && tally->count > 1;

    tally->deviation = has_deviation ? 0 : NAN;
    if (!tally->last_chunk) {
        for (size_t i = 0; i < ARRAY_LENGTH(tally->quartiles); i++)
            tally->quartiles[i] = tally_lowest(tally);
        return;
    }

    double *values = join_chunks(tally);

    find_quartiles(values, tally->count, tally->quartiles);
    if (has_deviation)
        tally->deviation = deviation_of(values, tally->count, tally_mean(tally));
    free(values);
}
