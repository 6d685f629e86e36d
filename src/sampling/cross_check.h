/*
 * Holds a device's energy counter against its power readings, in blocks of a few seconds. That
 * shows where the counter stalled or jumped, and how much reading has drained it.
 */
#ifndef GPUWATT_SAMPLING_CROSS_CHECK_H
#define GPUWATT_SAMPLING_CROSS_CHECK_H

#include "sampling/counter.h"
#include "sampling/power_integral.h"

/* A sound counter and the integral of power agree within this share. */
#define AGREEMENT 0.10
/* And they usually differ by no more than this one. */
#define USUAL_MISMATCH 0.04
/* A counter that is off from power by this factor is at fault. */
#define REJECTION_FACTOR 3

/* What both sensors measured: up to a moment, in a block, or in a sum of blocks. */
struct paired_energy {
    int64_t time_ns;
    double counter_j;
    int64_t counter_ns; /* how much of the time the counter covers */
    double power_j;
    int64_t power_ns;
    double unseen_s; /* by the power sensor */
    unsigned breaks;
    double most_drained_j; /* if every read cost the counter LONGEST_DRAIN_NS */
    unsigned draining_reads;
};

/* Zeroed, it has seen nothing. */
struct cross_check {
    bool has_begun;
    struct paired_energy first;  /* at the counter's first reading */
    struct paired_energy start;  /* at the start of the open block */
    struct paired_energy newest; /* at the counter's newest reading */
    double lowest_w;             /* of the power readings in the open block */
    double highest_w;
    double most_drained_j;
    unsigned draining_reads;

    struct paired_energy faulty; /* blocks in which the counter cannot be right */
    struct paired_energy
        disputed; /* blocks in which the sensors disagree, and either may be right */
    struct paired_energy disturbed; /* blocks with enough draining reads to matter */
};

/* Call these after the reading has been added to its own total. */
void cross_check_counter(struct cross_check *check, const struct counter_total *counter,
                         const struct power_integral *power);
void cross_check_power(struct cross_check *check, const struct counter_total *counter,
                       const struct power_integral *power);
/* Notes a read of a SENSOR_DRAINS sensor. */
void cross_check_drain(struct cross_check *check, const struct power_integral *power);

/* The counter's total, corrected by the power readings. */
struct corrected_counter {
    double joules;
    int64_t covered_ns;
    int64_t bridged_ns;  /* of that time, what power stands in for */
    int64_t repaired_ns; /* of the bridged time, what was due to a stall, reset or jump */
    double drained_j;    /* added back */
    double disputed_j;   /* by how much the sensors disagree, where either may be right */
    double error_j;      /* from these corrections, and from disagreement */
};

struct corrected_counter cross_check_correct(const struct cross_check *check,
                                             const struct counter_total *counter,
                                             const struct power_integral *power);

#endif
