/* Accumulates the statistics of one value over dispatches. Dispatches with NaN are left out. */
#ifndef GPUWATT_KERNELS_EVAL_TALLY_H
#define GPUWATT_KERNELS_EVAL_TALLY_H

#include <stdbool.h>
#include <stddef.h>

#define TALLY_LANES 2

struct tally {
    /* Independent partial results, which let compilers use vector instructions. */
    double sums[TALLY_LANES];
    double lows[TALLY_LANES];
    double highs[TALLY_LANES];
    size_t count; /* of the values that are not NaN */

    bool keeps_values;              /* set this before adding values, to get quartiles */
    bool has_deviation;             /* set this as well, to get the deviation */
    struct value_chunk *last_chunk; /* of the kept values; NULL while all values are equal */

    /* These two are set by tally_finalize(). */
    double quartiles[3];
    double deviation; /* the sample's (divisor n - 1); NaN for fewer than two values */
};

void tally_init(struct tally *tally);
void tally_free(struct tally *tally);
void tally_add(struct tally *tally, const double *values, size_t count);

/* The mean and the extremes are NaN if no value was added. */
double tally_mean(const struct tally *tally);
double tally_lowest(const struct tally *tally);
double tally_highest(const struct tally *tally);

/* Computes `quartiles` and `deviation` from the kept values. */
void tally_finalize(struct tally *tally);

/*
 * Returns the quantile at `share`, from 0 to 1, interpolating linearly between ranks. Reorders the
 * values. Returns NaN if there are none.
 */
double quantile(double *values, size_t count, double share);

#endif
