/* SPDX-License-Identifier: MIT */
/* ASYNC_US() and its kin, given fractions. */
#include "test.h"

_Static_assert(ASYNC_SECONDS(9000000001) == 9000000001000000000, "whole numbers are exact");

TEST(a_fraction_is_rounded_to_the_nearest_nanosecond) {
    static const int64_t constants[] = {ASYNC_SECONDS(0.3), ASYNC_MS(1.5), ASYNC_US(-0.0016)};
    assert_true(constants[0] == 300000000 && constants[1] == 1500000 && constants[2] == -2);
    volatile float half = 0.5F;
    volatile double tenth = 0.1;
    assert_true(ASYNC_SECONDS(half) == 500000000 && ASYNC_SECONDS(tenth) == 100000000);
}

TEST(a_half_rounds_away_from_zero_and_a_whole_number_stays) {
    volatile double tie = 0.0625, odd = 4503599627370.625; /* in nanoseconds, above 2^52 */
    assert_true(ASYNC_US(tie) == 63 && ASYNC_US(-tie) == -63);
    assert_true(ASYNC_US(odd) == 4503599627370625 && ASYNC_US(-odd) == -4503599627370625);
}

TEST(a_fraction_saturates_and_is_evaluated_once) {
    volatile double huge = 1e300, zero = 0;
    assert_true(ASYNC_SECONDS(huge) == ASYNC_FOREVER && ASYNC_SECONDS(-huge) == INT64_MIN);
    assert_true(ASYNC_SECONDS(1 / zero) == ASYNC_FOREVER && ASYNC_SECONDS(zero / zero) == 0);
    double count = 1;
    assert_true(ASYNC_MS(count += 0.5) == 1500000);
    assert_true(ASYNC_MS(count) == 1500000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fraction_is_rounded_to_the_nearest_nanosecond),
        cmocka_unit_test(a_half_rounds_away_from_zero_and_a_whole_number_stays),
        cmocka_unit_test(a_fraction_saturates_and_is_evaluated_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
