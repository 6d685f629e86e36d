/*
 * The scanners' quick ways against the plain ones, and the JSON scanner across its buffer's ends.
 */
#include <stdio.h>
#include <stdlib.h>

#include "check.h"

#include "base/error.h"
#include "kernels/input/bit_lists.h"
#include "kernels/input/json_scanner.h"
#include "kernels/input/short_numbers.h"

#define ROUNDS 20000

static unsigned seed = 1;

TEST(the_portable_mask_equals_the_processors)
{
    for (int round = 0; round < ROUNDS; round++) {
        char bytes[VECTOR_BYTES];

        for (size_t i = 0; i < sizeof(bytes); i++)
            bytes[i] = (char)rand_r(&seed);
        assert_int_equal(portable_top_bits(load_vector(bytes)), top_bits(load_vector(bytes)));
    }
}

static void check_list_of_bits(uint64_t mask)
{
    uint32_t list[MASK_BYTES + MOST_SPACED_BITS];
    const uint32_t *end = list_bits(bit_table(), mask, 1000, list);
    const uint32_t *next = list;

    for (uint32_t place = 0; place < MASK_BYTES; place++) {
        if (mask >> place & 1)
            assert_int_equal(*next++, 1000 + place);
    }
    assert_ptr_equal(next, end);
}

TEST(a_list_has_each_bit_of_its_mask_in_order)
{
    check_list_of_bits(0);
    check_list_of_bits(UINT64_MAX);
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t mask = 0;

        for (size_t i = 0; i < sizeof(mask); i++)
            mask = mask << 8 | (uint8_t)rand_r(&seed);
        check_list_of_bits(mask);
        check_list_of_bits(mask & ~(mask >> 1));
    }
}

TEST(a_short_number_is_what_strtod_makes_of_it)
{
    int accepted = 0;

    for (int round = 0; round < ROUNDS; round++) {
        static const char signs[] = "01234567890123456789012345678900000..-e ";
        size_t length = 1 + (size_t)rand_r(&seed) % 20;
        char text[32] = "";
        char *end;
        double value;

        for (size_t i = 0; i < length; i++)
            text[i] = signs[(size_t)rand_r(&seed) % strlen(signs)];
        if (!read_short_decimal(text, length, &value))
            continue;
        accepted++;
        assert_true(value == strtod(text, &end) && !*end);
    }
    assert_true(accepted > ROUNDS / 5);
}

static int64_t thousandths_of(const char *text)
{
    struct json_scanner json;

    json_scan_open_text(&json, "a test", text);

    int64_t value = json_scan_thousandths(&json, -7);

    assert_int_equal(json_scan_close(&json), 0);
    return value;
}

TEST(microseconds_become_exact_nanoseconds)
{
    assert_int_equal(thousandths_of("1712867402348667.123 "), INT64_C(1712867402348667123));
    assert_int_equal(thousandths_of("1712867402348667 "), INT64_C(1712867402348667000));
    assert_int_equal(thousandths_of("\"2.5\""), 2500);
    assert_int_equal(thousandths_of("0.0019999 "), 2);
    assert_int_equal(thousandths_of("-1.5e3 "), -1500000);
    assert_int_equal(thousandths_of("1e30 "), -7);
    assert_int_equal(thousandths_of("[1]"), -7);
}

/* Each padding puts the end of the first read at another byte of the object. */
TEST(a_value_may_lie_across_two_reads)
{
    static const char object[] =
        "{\"skip\": [{\"a\": \"]\\\"\"}, 1], \"text\" : \"a\\n\\u00e9\\ud83d\\ude00\\q\", "
        "\"number\":12345.5,}";

    for (size_t shift = 0; shift <= sizeof(object); shift++) {
        struct buffer text = {0};
        struct json_scanner json;
        int found = 0;

        buffer_repeat(&text, ' ', (128 << 10) - shift);
        buffer_put(&text, object);
        json_scan_open_text(&json, "a test", text.data);
        FOR_EACH_KEY (&json) {
            if (json_text_is(&json, "text"))
                found += strcmp(json_scan_text(&json), "a\n\u00e9\U0001F600\\q") == 0;
            else if (json_text_is(&json, "number"))
                found += json_scan_number(&json) == 12345.5;
            else
                json_scan_skip(&json);
        }
        assert_int_equal(json_scan_close(&json), 0);
        assert_int_equal(found, 2);
        buffer_free(&text);
    }
}

static void assert_refused(const char *text, bool is_cut, const char *words)
{
    struct json_scanner json;

    json_scan_open_text(&json, "a test", text);
    FOR_EACH_KEY (&json)
        json_scan_skip(&json);
    assert_int_equal(json.is_cut, is_cut);
    assert_true(json_scan_close(&json) < 0);
    assert_non_null(strstr(last_error(), words));
}

TEST(what_is_cut_is_told_from_what_is_wrong)
{
    static const char whole[] = "{\"a\": [\"b\\\"\", {}], \"c\": 12}";
    char deep[DEEPEST_JSON + 16] = "{\"a\":";

    for (int length = 1; whole[length]; length++) {
        char start[sizeof(whole)];

        snprintf(start, sizeof(start), "%.*s", length, whole);
        assert_refused(start, true, "cut short");
    }
    assert_refused("{\"a\": \"b\"c\"}", false, "at byte 9: a comma is missing");
    assert_refused("{\"a\": }", false, "a value is missing");
    assert_refused("{a: 1}", false, "a key in quotes");
    memset(deep + strlen(deep), '[', DEEPEST_JSON);
    assert_refused(deep, false, "nested more than");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_portable_mask_equals_the_processors),
        cmocka_unit_test(a_list_has_each_bit_of_its_mask_in_order),
        cmocka_unit_test(a_short_number_is_what_strtod_makes_of_it),
        cmocka_unit_test(microseconds_become_exact_nanoseconds),
        cmocka_unit_test(a_value_may_lie_across_two_reads),
        cmocka_unit_test(what_is_cut_is_told_from_what_is_wrong),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
