/* SPDX-License-Identifier: MIT */
/* Each of the runner's assertions can fail, and ends its test when it does. */
#include "cmocka.h"

static int carried_on, teardowns;

#define FAILING(X)                                   \
    X(is_true, assert_true(0))                       \
    X(is_false, assert_false(UINT64_C(1) << 40))     \
    X(null, assert_null(state))                      \
    X(non_null, assert_non_null(NULL))               \
    X(equal, assert_int_equal(UINT64_C(1) << 40, 0)) \
    X(unequal, assert_int_not_equal(-1, -1))         \
    X(same_ptr, assert_ptr_equal(state, NULL))       \
    X(other_ptr, assert_ptr_not_equal(state, state)) \
    X(below, assert_in_range(1, 2, 3))               \
    X(above, assert_in_range(4, 2, 3))               \
    X(text, assert_string_equal("ab", "abc"))        \
    X(memory, assert_memory_equal("ab", "ac", 2))    \
    X(outright, fail())

#define DEFINE(name, statement)      \
    static void name(void **state) { \
        (void)state;                 \
        statement;                   \
        carried_on++;                \
    }
#define LIST(name, statement) cmocka_unit_test_setup_teardown(name, NULL, count_teardown),

FAILING(DEFINE)
DEFINE(skipped, skip())

static int count_teardown(void **state) {
    (void)state;
    teardowns++;
    return 0;
}

static int refuse(void **state) {
    (void)state;
    return -1;
}

int main(void) {
    const struct CMUnitTest failing[] = {FAILING(LIST)};
    const struct CMUnitTest fixtures[] = {
        cmocka_unit_test(skipped),
        cmocka_unit_test_setup_teardown(skipped, refuse, NULL),
        cmocka_unit_test_setup_teardown(skipped, NULL, refuse),
    };
    int count = sizeof failing / sizeof *failing;
    return cmocka_run_group_tests(failing, NULL, NULL) != count || teardowns != count ||
           cmocka_run_group_tests(fixtures, NULL, NULL) != 2 || carried_on != 0;
}
