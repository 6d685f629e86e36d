/*
 * Parsing, compiling and evaluating formulas. Each is evaluated on one dispatch, whose counters are
 * in `inputs`.
 */
#include <stdio.h>
#include <string.h>

#include "check.h"

#include "kernels/catalog/statements.h"
#include "kernels/catalog/validation.h"
#include "kernels/eval/program.h"

static const struct {
    const char *name;
    double value;
} inputs[] = {{"SEVEN", 7},  {"TWO", 2},           {"ZERO", 0},          {"EMPTY", NAN},
              {"HIT[0]", 1}, {"HIT[1]", 10},       {"HIT[2]", 100},      {"LEVEL.TWO", 20},
              {"WEIGHT", 4}, {"a__rate.pct", 200}, {"a__bytes.sum", 200}};

/* The note of the last formula that was evaluated. */
static char note[256];

static double run_on_inputs(struct program *program, struct compiled compiled)
{
    double row[ARRAY_LENGTH(inputs)];

    for (size_t i = 0; i < ARRAY_LENGTH(inputs); i++) {
        if (program->places[i] >= 0)
            row[program->places[i]] = inputs[i].value;
    }
    program_prepare(program);
    program_set_rows(program, row, 1);
    program_run(program, NULL);
    return compiled.step < 0 ? NAN : *program_values(program, compiled.step);
}

static double evaluate(const char *formula)
{
    struct catalog catalog = {0};
    struct workload workload = {0};
    struct program program;
    char text[256];

    snprintf(text, sizeof(text), "let rate [x] \"\" = SEVEN peak 14 * TWO let x [x] \"\" = %s",
             formula);
    assert_int_equal(
        apply_statements(&catalog, (struct named_text){"test", text}, &(struct strings){0}, true),
        0);
    assert_int_equal(check_catalog(&catalog), 0);
    for (size_t i = 0; i < ARRAY_LENGTH(inputs); i++)
        workload_add_counter(&workload, inputs[i].name);
    sysinfo_set(&workload.sysinfo, "cu_per_gpu", "104");
    program_init(&program, &catalog, &workload);

    struct compiled compiled = program_term(&program, catalog_term(&catalog, "x"), NO_CHANNEL);
    double value = run_on_inputs(&program, compiled);

    snprintf(note, sizeof(note), "%s", compiled.note ? compiled.note : "");
    program_free(&program);
    workload_close(&workload);
    catalog_free(&catalog);
    return value;
}

#define assert_gives(formula, expected) assert_near(evaluate(formula), expected)
#define assert_no_value(formula) assert_true(isnan(evaluate(formula)))

TEST(operators)
{
    assert_gives("SEVEN + TWO", 9);
    assert_gives("SEVEN - TWO", 5);
    assert_gives("SEVEN * TWO", 14);
    assert_gives("SEVEN / TWO", 3.5);
    assert_gives("-SEVEN", -7);
    assert_gives("TWO < SEVEN", 1);
    assert_gives("SEVEN < TWO", 0);
    assert_gives("SEVEN > TWO", 1);
    assert_gives("TWO > SEVEN", 0);
    assert_gives("(TWO < 2) + (TWO > 2)", 0);
}

TEST(precedence_and_associativity)
{
    assert_gives("1 + 2 * 3", 7);
    assert_gives("(1 + 2) * 3", 9);
    assert_gives("10 - 6 / 2", 7);
    assert_gives("10 - 4 - 3", 3);
    assert_gives("10 - 4 + 3", 9);
    assert_gives("24 / 4 / 2", 3);
    assert_gives("24 / 4 * 2", 12);
    assert_gives("-2 + 5", 3);
    assert_gives("2 - -3 * 4", 14);
    assert_gives("1 + 1 < 1 + 2", 1);
    assert_gives("5 - 1 > 6 - 3", 1);
    assert_gives("5 or 1 < 2", 5);
    assert_gives("5 or 1 + 2", 5);
}

TEST(min_max_and_share)
{
    assert_gives("min(SEVEN, TWO)", 2);
    assert_gives("min(TWO, SEVEN)", 2);
    assert_gives("max(SEVEN, TWO)", 7);
    assert_gives("max(TWO, SEVEN)", 7);
    assert_gives("share(TWO, 6)", 25);
}

TEST(mod_has_the_sign_of_its_divisor)
{
    assert_gives("mod(SEVEN, 4)", 3);
    assert_gives("mod(SEVEN, 3)", 1);
    assert_gives("mod(8, TWO)", 0);
    assert_gives("mod(-SEVEN, 4)", 1);
    assert_gives("mod(7.5, TWO)", 1.5);
}

TEST(floor_rounds_down_and_round_takes_halves_to_even)
{
    assert_gives("floor(2.9)", 2);
    assert_gives("floor(-2.1)", -3);
    assert_gives("floor(-TWO)", -2);
    assert_gives("floor(1e20)", 1e20);
    assert_gives("round(2.4)", 2);
    assert_gives("round(2.6)", 3);
    assert_gives("round(2.5)", 2);
    assert_gives("round(SEVEN / TWO)", 4);
    assert_gives("round(-2.6)", -3);
    assert_gives("round(1e20)", 1e20);
}

TEST(terms_peaks_figures_and_channels)
{
    assert_gives("rate * rate", 49);
    assert_gives("peak(rate)", 28);
    assert_gives("of_peak(rate)", 25);
    assert_gives("cu_per_gpu / TWO", 52);
    assert_gives("across(HIT[] + 1)", 114);
    assert_gives("mean(SEVEN)", 7);
}

TEST(a_levels_own_reading_comes_before_the_usual_one)
{
    assert_gives("LEVEL.TWO", 20);
    assert_gives("LEVEL.SEVEN", 7);
}

TEST(an_nvidia_rate_is_divided_by_its_weight_and_a_sum_is_not)
{
    assert_gives("a__rate.pct", 50);
    assert_gives("a__bytes.sum", 200);
}

TEST(an_empty_cell_spreads_through_every_operation)
{
    static const char *const formulas[] = {
        "EMPTY + 1",     "1 - EMPTY",     "0 * EMPTY",       "0 / EMPTY",
        "EMPTY < 1",     "EMPTY > 1",     "min(EMPTY, 1)",   "min(1, EMPTY)",
        "max(EMPTY, 1)", "max(1, EMPTY)", "mod(EMPTY, 2)",   "mod(2, EMPTY)",
        "round(EMPTY)",  "floor(EMPTY)",  "share(1, EMPTY)", "mean(EMPTY)"};

    for (size_t i = 0; i < ARRAY_LENGTH(formulas); i++)
        assert_no_value(formulas[i]);
}

TEST(dividing_by_zero_gives_no_value)
{
    assert_no_value("SEVEN / ZERO");
    assert_no_value("ZERO / ZERO");
    assert_no_value("-1 / 0");
    assert_no_value("mod(SEVEN, ZERO)");
    assert_no_value("share(ZERO, ZERO)");
}

TEST(or_replaces_an_empty_value_and_either_a_missing_counter)
{
    assert_gives("EMPTY or 5", 5);
    assert_gives("1 / ZERO or 5", 5);
    assert_gives("ZERO or 5", 0);
    assert_no_value("MISSING or 5");
    assert_gives("either(MISSING + 1, 5)", 5);
    assert_no_value("either(EMPTY, 5)");
    assert_gives("either(SEVEN, 5, \"a guess\")", 7);
    assert_string_equal(note, "");
    assert_gives("2 * either(none, 5, \"a guess\")", 10);
    assert_string_equal(note, "a guess");
}

TEST(a_missing_input_is_named)
{
    static const char *const cases[][2] = {
        {"1 + MISSING", "needs MISSING"},
        {"LEVEL.ACCUM", "needs LEVEL_ACCUM"},
        {"max_sclk", "needs --set max_sclk=..."},
        {"none * 2", "not on this chip"},
        {"HIT[]", "HIT[] needs across(), or a table of channels"},
    };

    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        assert_no_value(cases[i][0]);
        assert_string_equal(note, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators),
        cmocka_unit_test(precedence_and_associativity),
        cmocka_unit_test(min_max_and_share),
        cmocka_unit_test(mod_has_the_sign_of_its_divisor),
        cmocka_unit_test(floor_rounds_down_and_round_takes_halves_to_even),
        cmocka_unit_test(terms_peaks_figures_and_channels),
        cmocka_unit_test(a_levels_own_reading_comes_before_the_usual_one),
        cmocka_unit_test(an_nvidia_rate_is_divided_by_its_weight_and_a_sum_is_not),
        cmocka_unit_test(an_empty_cell_spreads_through_every_operation),
        cmocka_unit_test(dividing_by_zero_gives_no_value),
        cmocka_unit_test(or_replaces_an_empty_value_and_either_a_missing_counter),
        cmocka_unit_test(a_missing_input_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
