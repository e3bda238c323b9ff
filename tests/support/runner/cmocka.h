/* SPDX-License-Identifier: MIT */
/* The part of cmocka's interface that the tests use, for targets with no operating system. It needs
 * only stdio and string functions, and reports in the same lines.
 *
 * WebAssembly cannot jump out of a function. There a failure ends the program, and skip() returns,
 * so it belongs in the test's own body. */
#ifndef TESTS_RUNNER_CMOCKA_H
#define TESTS_RUNNER_CMOCKA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RUNNER_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

typedef int runner_fixture_t(void **state);

struct CMUnitTest {
    const char *name;
    void (*test_func)(void **state);
    runner_fixture_t *setup_func, *teardown_func;
};

#define cmocka_unit_test(test) cmocka_unit_test_setup_teardown(test, NULL, NULL)
#define cmocka_unit_test_setup_teardown(test, setup, teardown) \
    { #test, test, setup, teardown }

/* Returns the number of failures. */
#define cmocka_run_group_tests(tests, setup, teardown) \
    runner_run(tests, sizeof(tests) / sizeof *(tests), setup, teardown)

#define RUNNER_HERE __FILE__, __LINE__
#define RUNNER_PTR(pointer) ((uintptr_t)(pointer))

#define assert_true(value) runner_check((uintmax_t)(value) != 0, #value, RUNNER_HERE)
#define assert_false(value) runner_check((uintmax_t)(value) == 0, "!(" #value ")", RUNNER_HERE)
#define assert_null(pointer) assert_false(RUNNER_PTR(pointer))
#define assert_non_null(pointer) assert_true(RUNNER_PTR(pointer))
#define assert_int_equal(a, b) runner_compare((uintmax_t)(a), (uintmax_t)(b), true, RUNNER_HERE)
#define assert_int_not_equal(a, b) \
    runner_compare((uintmax_t)(a), (uintmax_t)(b), false, RUNNER_HERE)
#define assert_ptr_equal(a, b) assert_int_equal(RUNNER_PTR(a), RUNNER_PTR(b))
#define assert_ptr_not_equal(a, b) assert_int_not_equal(RUNNER_PTR(a), RUNNER_PTR(b))
#define assert_in_range(value, least, most) \
    runner_in_range((uintmax_t)(value), (uintmax_t)(least), (uintmax_t)(most), RUNNER_HERE)
#define assert_string_equal(a, b) runner_same_text(a, b, RUNNER_HERE)
#define assert_memory_equal(a, b, size) runner_same_memory(a, b, size, RUNNER_HERE)
#define fail() fail_msg("failed")
#define fail_msg(...) runner_fail(RUNNER_HERE, __VA_ARGS__)

#ifdef __wasm__
#define skip()         \
    do {               \
        runner_skip(); \
        return;        \
    } while (0)
#else
#define skip() runner_skip()
#endif

RUNNER_PRINTF(1) void print_message(const char *format, ...);

int runner_run(const struct CMUnitTest *tests, size_t count, runner_fixture_t *setup,
               runner_fixture_t *teardown);
RUNNER_PRINTF(3) _Noreturn void runner_fail(const char *file, int line, const char *format, ...);
void runner_skip(void);
void runner_check(bool holds, const char *claim, const char *file, int line);
void runner_compare(uintmax_t a, uintmax_t b, bool equal, const char *file, int line);
void runner_in_range(uintmax_t value, uintmax_t least, uintmax_t most, const char *file, int line);
void runner_same_text(const char *a, const char *b, const char *file, int line);
void runner_same_memory(const void *a, const void *b, size_t size, const char *file, int line);

#endif
