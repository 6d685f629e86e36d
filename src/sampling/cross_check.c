#include "sampling/cross_check.h"

#include <math.h>

#include "model/sensor_model.h"

#define SHORTEST_BLOCK_NS (2 * SECOND)
/* Power can speak for a block only if its readings cover this share of the block. */
#define LEAST_POWER_SHARE 0.9
/* A power sensor that sees a quarter of the time can read at most four times too high. */
#define LARGEST_ALIAS_FACTOR 4
/* Over seconds, a GPU stays within this multiple of its power limit. */
#define LARGEST_OVERSHOOT 1.2
/* A block is disturbed if this many reads can have drained this share of its energy. */
#define FEWEST_DISTURBING_READS 3
#define LEAST_DISTURBED_SHARE 0.015

/* Adds `sign` times `other`, where `sign` is 1 or -1. */
static void add_energy(struct paired_energy *sum, struct paired_energy other, int sign)
{
    sum->time_ns += sign * other.time_ns;
    sum->counter_j += sign * other.counter_j;
    sum->counter_ns += sign * other.counter_ns;
    sum->power_j += sign * other.power_j;
    sum->power_ns += sign * other.power_ns;
    sum->unseen_s += sign * other.unseen_s;
    sum->breaks += (unsigned)sign * other.breaks;
    sum->most_drained_j += sign * other.most_drained_j;
    sum->draining_reads += (unsigned)sign * other.draining_reads;
}

/* Sets the power side for `totals->time_ns`, holding the last reading if that is a little older. */
static void set_power(struct paired_energy *totals, const struct power_integral *power)
{
    int64_t held_ns = power->has_reading ? totals->time_ns - power->last_ns : 0;

    if (held_ns > LONGEST_POWER_SILENCE_NS)
        held_ns = 0;
    totals->power_j = power_integral_joules(power) + power->last_w * to_seconds(held_ns);
    totals->power_ns = power->covered_ns + held_ns;
    totals->unseen_s = power->unseen_s;
}

static bool is_impossible(const struct cross_check *check, struct paired_energy block,
                          const struct gpuwatt_sensor *counter, const struct gpuwatt_sensor *power)
{
    double longest_s = to_seconds(block.time_ns + 2 * counter->update_ns);
    double by_power_j = check->highest_w * (longest_s + to_seconds(sensor_settling_ns(power)));
    double by_limit_j = check->limit_w * longest_s;

    if (block.breaks > 0 || block.counter_ns != block.time_ns)
        return true;
    if (block.counter_j == 0 && block.time_ns >= counter_stall_ns(counter))
        return true;
    return block.counter_j > MAX(REJECTION_FACTOR * by_power_j, LARGEST_OVERSHOOT * by_limit_j);
}

/* Files the open block under one of the sums, unless there is nothing to say of it. */
static void close_block(struct cross_check *check, const struct gpuwatt_sensor *counter,
                        const struct power_integral *power)
{
    struct paired_energy block = check->newest;

    add_energy(&block, check->start, -1);
    check->start = check->newest;
    if (block.power_j <= 0 || (double)block.power_ns < LEAST_POWER_SHARE * (double)block.time_ns)
        return;
    block.power_j *= (double)block.time_ns / (double)block.power_ns;

    double unknown_s = to_seconds(sensor_settling_ns(power->sensor)) + block.unseen_s;
    double timing_j = 2 * to_seconds(counter->update_ns) * check->highest_w +
                      unknown_s * (check->highest_w - check->lowest_w);
    double highest_j = block.counter_j + block.most_drained_j + timing_j;
    double lowest_j = block.counter_j - timing_j;

    if (is_impossible(check, block, counter, power->sensor) ||
        highest_j * LARGEST_ALIAS_FACTOR < block.power_j)
        add_energy(&check->faulty, block, 1);
    else if (highest_j < (1 - AGREEMENT) * block.power_j ||
             lowest_j > (1 + AGREEMENT) * block.power_j)
        add_energy(&check->disputed, block, 1);
    else if (block.draining_reads >= FEWEST_DISTURBING_READS &&
             block.most_drained_j > LEAST_DISTURBED_SHARE * block.power_j)
        add_energy(&check->disturbed, block, 1);
}

static void close_block_if_full(struct cross_check *check, const struct counter_total *counter,
                                const struct power_integral *power)
{
    if (check->newest.time_ns - check->start.time_ns < SHORTEST_BLOCK_NS)
        return;
    close_block(check, counter->sensor, power);
    check->lowest_w = check->highest_w = power->last_w;
}

void cross_check_counter(struct cross_check *check, const struct counter_total *counter,
                         const struct power_integral *power)
{
    close_block_if_full(check, counter, power);
    check->newest = (struct paired_energy){
        .time_ns = counter->last.time_ns,
        .counter_j = counter_total_joules(counter),
        .counter_ns = counter->covered_ns,
        .breaks = counter->breaks,
        .most_drained_j = check->most_drained_j,
        .draining_reads = check->draining_reads,
    };
    set_power(&check->newest, power);
    if (!check->has_begun)
        check->first = check->start = check->newest;
    check->has_begun = true;
}

/* A block stays open for the power reading that comes with the counter's last in the block. */
void cross_check_power(struct cross_check *check, const struct counter_total *counter,
                       const struct power_integral *power)
{
    bool is_first = power->covered_ns == 0;

    check->lowest_w = is_first ? power->last_w : MIN(check->lowest_w, power->last_w);
    check->highest_w = MAX(check->highest_w, power->last_w);
    if (check->has_begun && power->last_ns == check->newest.time_ns)
        set_power(&check->newest, power);
    if (check->has_begun)
        close_block_if_full(check, counter, power);
}

void cross_check_drain(struct cross_check *check, const struct power_integral *power)
{
    check->most_drained_j += power->last_w * to_seconds(LONGEST_DRAIN_NS);
    check->draining_reads++;
}

/* Puts the power readings' figure for these blocks in place of the counter's. */
static void use_power(struct corrected_counter *total, struct paired_energy blocks)
{
    total->joules += blocks.power_j - blocks.counter_j;
    total->covered_ns += blocks.time_ns - blocks.counter_ns;
    total->bridged_ns += blocks.time_ns;
    total->error_j += USUAL_MISMATCH * blocks.power_j;
}

static void bridge(struct corrected_counter *total, double joules, int64_t time_ns)
{
    if (time_ns > 0)
        use_power(total, (struct paired_energy){.time_ns = time_ns, .power_j = MAX(joules, 0)});
}

/*
 * Whether reading drains this card's counter is not known beforehand. It did if the counter fell
 * short of power by more than the sensors differ anyway, or by half of what the reads can cost.
 */
static double drained_joules(struct paired_energy blocks, double counter_step_j)
{
    double shortfall_j = blocks.power_j - blocks.counter_j;
    double noise_j = MIN(USUAL_MISMATCH * blocks.power_j, blocks.most_drained_j / 2);

    return shortfall_j > MAX(noise_j, counter_step_j) ? MIN(shortfall_j, blocks.most_drained_j) : 0;
}

static void add_back_drain(struct corrected_counter *total, const struct cross_check *check,
                           double counter_step_j)
{
    struct paired_energy disturbed = check->disturbed;
    double elsewhere_j = check->newest.most_drained_j - disturbed.most_drained_j;

    total->drained_j = drained_joules(disturbed, counter_step_j);
    total->joules += total->drained_j;
    total->error_j +=
        elsewhere_j + MIN(disturbed.most_drained_j, USUAL_MISMATCH * disturbed.power_j);
}

struct corrected_counter cross_check_correct(const struct cross_check *check,
                                             const struct counter_total *counter,
                                             const struct power_integral *power)
{
    struct corrected_counter total = {counter_total_joules(counter), counter->covered_ns};
    struct cross_check closed = *check;

    close_block(&closed, counter->sensor, power);
    use_power(&total, closed.faulty);
    /* A counter that has failed once has lost the benefit of the doubt. */
    if (closed.faulty.time_ns > 0)
        use_power(&total, closed.disputed);
    else
        total.disputed_j = fabs(closed.disputed.counter_j - closed.disputed.power_j);
    total.error_j += total.disputed_j;
    total.repaired_ns = total.bridged_ns;
    bridge(&total, closed.first.power_j, closed.first.power_ns);
    bridge(&total, power_integral_joules(power) - closed.newest.power_j,
           power->covered_ns - closed.newest.power_ns);
    add_back_drain(&total, &closed, to_seconds(counter->sensor->update_ns) * power->peak_w);
    return total;
}
