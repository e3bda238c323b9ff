/* SPDX-License-Identifier: MIT */
/* Error codes and the two process-wide hooks. */
#include "panic.h"
#include <limits.h>
#include <string.h>

TEST(every_code_has_its_own_description) {
    for (int code = 0; code >= ASYNC_ECERTREQUIRED; code--) {
        assert_non_null(async_strerror(code));
        assert_true(strcmp(async_strerror(code), "unknown error") != 0);
        for (int other = 0; other > code; other--)
            assert_true(strcmp(async_strerror(code), async_strerror(other)) != 0);
    }
}

TEST(any_other_number_is_described_too) {
    static const int unknown[] = {1, INT_MAX, -999, ASYNC_EOS(0)};
    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        assert_string_equal(async_strerror(unknown[i]), "unknown error");
    for (int code = ASYNC_ENOTFOUND; code > ASYNC_EOS(0); code--)
        assert_non_null(async_strerror(code));
    assert_string_equal(async_strerror(ASYNC_EUSER(0)), "application error");
    assert_string_equal(async_strerror(INT_MIN), "application error");
#ifdef _WIN32
    const char *first = async_strerror(ASYNC_EOS(2));
    assert_true(strcmp(async_strerror(ASYNC_EOS(5)), first) != 0); /* in the user's language */
    assert_true(strcmp(first, "operating system error") != 0);
    assert_ptr_equal(async_strerror(ASYNC_EOS(2)), first);
    assert_string_equal(async_strerror(ASYNC_EOS(998999)), "operating system error");
#elif ASYNC_HOSTED
    assert_string_equal(async_strerror(ASYNC_EOS(2)), strerror(2));
#else
    assert_string_equal(async_strerror(ASYNC_EOS(2)), "operating system error");
#endif
}

TEST(only_the_systems_range_holds_a_number) {
    assert_int_equal(async_error_os_number(ASYNC_EOS(1)), 1);
    assert_int_equal(async_error_os_number(ASYNC_EOS(998999)), 998999);
    assert_int_equal(async_error_os_number(ASYNC_EUSER(0)), 0);
    assert_int_equal(async_error_os_number(ASYNC_EPIPE), 0);
    assert_int_equal(async_error_os_number(INT_MIN), 0);
    assert_int_equal(async_error_os_number(INT_MAX), 0);
}

TEST(a_panic_reaches_the_hook_with_its_place) {
    assert_panics("a remedy", ASYNC_PANIC("a remedy"));
    assert_panicked_on(__LINE__ - 1);
    assert_panicked_in(__FILE__);
}

static void ignore_panic(const char *file, int line, const char *message) {
    (void)file;
    (void)line;
    (void)message;
}

TEST(setting_the_panic_hook_returns_the_previous_one) {
    async_panic_hook_t *usual = async_panic_set_hook(NULL); /* a board's build has one */
    assert_true(async_panic_set_hook(ignore_panic) == NULL);
    assert_true(async_panic_set_hook(usual) == ignore_panic);
}

static void ignore(const char *name, int error) {
    (void)name;
    (void)error;
}

TEST(setting_the_unhandled_hook_returns_the_previous_one) {
    assert_true(async_unhandled_set_hook(ignore) == NULL);
    assert_true(async_unhandled_set_hook(NULL) == ignore);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_code_has_its_own_description),
        cmocka_unit_test(any_other_number_is_described_too),
        cmocka_unit_test(only_the_systems_range_holds_a_number),
        cmocka_unit_test(a_panic_reaches_the_hook_with_its_place),
        cmocka_unit_test(setting_the_panic_hook_returns_the_previous_one),
        cmocka_unit_test(setting_the_unhandled_hook_returns_the_previous_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
