/* The statistics of a value over dispatches. */
#include <stdlib.h>

#include "check.h"

#include "base/macros.h"
#include "kernels/eval/operations.h"
#include "kernels/eval/tally.h"

/* Adds the values block by block. The caller frees the tally. */
static struct tally tally_of(const double *values, size_t count)
{
    struct tally tally;

    tally_init(&tally);
    tally.keeps_values = true;
    tally.has_deviation = true;
    for (size_t first = 0; first < count; first += BLOCK_ROWS)
        tally_add(&tally, values + first, MIN(count - first, BLOCK_ROWS));
    tally_finalize(&tally);
    return tally;
}

TEST(dispatches_without_a_value_are_left_out)
{
    static const double values[] = {4, NAN, 9, 2, 4, 5, NAN, 7, 4, 5};
    struct tally tally = tally_of(values, ARRAY_LENGTH(values));

    assert_near(tally_mean(&tally), 5);
    assert_near(tally_lowest(&tally), 2);
    assert_near(tally_highest(&tally), 9);
    assert_near(tally.deviation, sqrt(32.0 / 7));
    /* Sorted they are 2 4 4 4 5 5 7 9, with quartiles at the ranks 1.75, 3.5 and 5.25. */
    assert_near(tally.quartiles[0], 4);
    assert_near(tally.quartiles[1], 4.5);
    assert_near(tally.quartiles[2], 5.5);
    tally_free(&tally);
}

TEST(several_blocks_add_up)
{
    double values[101];

    /* 37 is coprime to 101, so these are -200 to -100 in a shuffled order. */
    for (int i = 0; i < 101; i++)
        values[i] = i * 37 % 101 - 200;

    struct tally tally = tally_of(values, ARRAY_LENGTH(values));

    assert_near(tally_mean(&tally), -150);
    assert_near(tally_lowest(&tally), -200);
    assert_near(tally_highest(&tally), -100);
    assert_near(tally.deviation, sqrt(101.0 * 102 / 12));
    assert_near(tally.quartiles[0], -175);
    assert_near(tally.quartiles[1], -150);
    assert_near(tally.quartiles[2], -125);
    tally_free(&tally);
}

TEST(one_value_in_any_lane_is_every_statistic_but_the_deviation)
{
    for (size_t lane = 0; lane < TALLY_LANES; lane++) {
        double values[] = {NAN, NAN, NAN, NAN};

        values[lane] = 3;

        struct tally tally = tally_of(values, TALLY_LANES);

        assert_near(tally_mean(&tally), 3);
        assert_near(tally_lowest(&tally), 3);
        assert_near(tally_highest(&tally), 3);
        assert_near(tally.quartiles[2], 3);
        assert_true(isnan(tally.deviation));
        tally_free(&tally);
    }
}

TEST(no_values_give_no_statistics)
{
    struct tally tally = tally_of(&(double){NAN}, 1);

    assert_true(isnan(tally_mean(&tally)));
    assert_true(isnan(tally_lowest(&tally)));
    assert_true(isnan(tally_highest(&tally)));
    assert_true(isnan(tally.deviation));
    assert_true(isnan(tally.quartiles[1]));
    tally_free(&tally);
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void check_against_sorting(double *values, size_t count)
{
    struct tally tally = tally_of(values, count);
    size_t kept = 0;
    double sum = 0;

    for (size_t i = 0; i < count; i++) {
        sum += isnan(values[i]) ? 0 : values[i];
        values[kept] = values[i];
        kept += !isnan(values[i]);
    }
    assert_int_equal(tally.count, kept);
    assert_near(tally_mean(&tally), sum / (double)kept);
    qsort(values, kept, sizeof(*values), compare_doubles);
    assert_near(tally_lowest(&tally), values[0]);
    assert_near(tally_highest(&tally), values[kept - 1]);
    for (size_t i = 0; i < ARRAY_LENGTH(tally.quartiles); i++) {
        size_t quarters = (i + 1) * (kept - 1);
        double below = values[quarters / 4];
        double above = values[(quarters + 3) / 4];

        assert_near(tally.quartiles[i], below + (above - below) * (double)(quarters % 4) / 4);
    }
    tally_free(&tally);
}

TEST(a_series_that_is_constant_at_first_has_the_statistics_of_all_its_values)
{
    unsigned seed = 1;

    for (int round = 0; round < 500; round++) {
        double values[5 * BLOCK_ROWS] = {7};
        size_t count = 1 + (size_t)rand_r(&seed) % ARRAY_LENGTH(values);
        size_t constant = (size_t)rand_r(&seed) % ARRAY_LENGTH(values);

        for (size_t i = 1; i < count; i++) {
            values[i] = i < constant ? 7 : 1 + rand_r(&seed) % 20;
            values[i] = round % 2 && rand_r(&seed) % 30 == 0 ? NAN : values[i];
        }
        check_against_sorting(values, count);
    }
}

TEST(equal_values_do_not_deviate)
{
    struct tally tally = tally_of((double[]){0.1, 0.1, NAN, 0.1}, 4);

    assert_true(tally.deviation == 0);
    assert_null(tally.last_chunk);
}

TEST(a_quantile_interpolates_between_neighbouring_ranks)
{
    double values[] = {40, 10, 80, 20};

    assert_near(quantile(values, 4, 0), 10);
    assert_near(quantile(values, 4, 0.25), 17.5);
    assert_near(quantile(values, 4, 0.5), 30);
    assert_near(quantile(values, 4, 0.75), 50);
    assert_near(quantile(values, 4, 1), 80);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dispatches_without_a_value_are_left_out),
        cmocka_unit_test(several_blocks_add_up),
        cmocka_unit_test(one_value_in_any_lane_is_every_statistic_but_the_deviation),
        cmocka_unit_test(no_values_give_no_statistics),
        cmocka_unit_test(a_series_that_is_constant_at_first_has_the_statistics_of_all_its_values),
        cmocka_unit_test(equal_values_do_not_deviate),
        cmocka_unit_test(a_quantile_interpolates_between_neighbouring_ranks),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
