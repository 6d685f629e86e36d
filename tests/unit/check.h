/* cmocka, with the headers that it needs and a comparison of doubles. */
#ifndef GPUWATT_TESTS_UNIT_CHECK_H
#define GPUWATT_TESTS_UNIT_CHECK_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* cmocka's fail() is not used here, and its name is that of the function in base/error.h. */
#undef fail

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define assert_near(actual, expected) check_near((actual), (expected), __FILE__, __LINE__)

static inline void check_near(double actual, double expected, const char *file, int line)
{
    if (fabs(actual - expected) <= 1e-9 * fabs(expected))
        return;
    print_error("%.12g is not %.12g\n", actual, expected);
    _fail(file, line);
}

#endif
