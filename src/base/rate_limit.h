/* A token bucket, kept as one time: the moment at which all that was spent is paid off. */
#ifndef GPUWATT_BASE_RATE_LIMIT_H
#define GPUWATT_BASE_RATE_LIMIT_H

#include <stdint.h>

#include "base/macros.h"

/* Zeroed, it is full. */
struct rate_limit {
    int64_t paid_off_ns;
};

/* The earliest time at which more may be spent, if up to `burst_ns` may be owed. */
static inline int64_t rate_limit_next_ns(struct rate_limit limit, int64_t burst_ns)
{
    return limit.paid_off_ns - burst_ns;
}

/* Spends something that takes `pay_off_ns` to pay off. */
static inline void rate_limit_spend(struct rate_limit *limit, int64_t now_ns, int64_t pay_off_ns)
{
    limit->paid_off_ns = MAX(limit->paid_off_ns, now_ns) + pay_off_ns;
}

#endif
