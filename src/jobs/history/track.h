/*
 * A quantity over time, in a bounded number of equal buckets. When time outgrows them, neighbours
 * are joined. Each keeps its lowest and highest value, so no peak is ever lost.
 */
#ifndef GPUWATT_JOBS_HISTORY_TRACK_H
#define GPUWATT_JOBS_HISTORY_TRACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct bucket {
    double integral; /* over `covered_ns`, which is 0 if there was no reading */
    double covered_ns;
    double expected_ns; /* in which its devices were part of the run */
    float lowest;
    float highest;
    bool has_hole; /* some readings are missing, though perhaps not all */
};

struct track {
    int64_t step_ns; /* a millisecond times a power of two, so that any two tracks can be joined */
    size_t limit;
    size_t count;
    struct bucket *buckets;
};

/* An empty one with steps of at most `step_ns`. `limit` is even. */
struct track track_new(int64_t step_ns, size_t limit);
/* The value held from one time to the other, which may be the same. */
void track_add(struct track *track, int64_t from_ns, int64_t to_ns, double value);
void track_add_hole(struct track *track, int64_t from_ns, int64_t to_ns);
/*
 * Says when its device was part of the run. A mean stands for all of a bucket that it half covers.
 */
void track_finish(struct track *track, int64_t from_ns, int64_t to_ns);
void track_merge(struct track *track, const struct track *other);
/* Lowers the limit, and frees what that leaves unused. */
void track_thin(struct track *track, size_t limit);
void track_free(struct track *track);

#endif
