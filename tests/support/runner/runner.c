/* SPDX-License-Identifier: MIT */
#include "cmocka.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum { PASSED, SKIPPED, FAILED, OUTCOMES } outcome_t;

/* Of the test, setup or teardown that is running. */
static outcome_t outcome;

#ifdef __wasm__
#define ENTER() true
#define LEAVE_SKIPPED() (void)0
#define LEAVE_FAILED() exit(EXIT_FAILURE)
#else
#include <setjmp.h>

static jmp_buf way_out;

#define ENTER() setjmp(way_out) == 0
#define LEAVE_SKIPPED() longjmp(way_out, 1)
#define LEAVE_FAILED() longjmp(way_out, 1)
#endif

/* Flushes, so that a crash leaves the name of its test behind. */
void print_message(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vprintf(format, arguments);
    va_end(arguments);
    (void)fflush(stdout);
}

void runner_fail(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)fputs("[  ERROR   ] --- ", stderr);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "\n[   LINE   ] --- %s:%d: error: Failure!\n", file, line);
    (void)fflush(stderr);
    outcome = FAILED;
    LEAVE_FAILED();
}

void runner_skip(void) {
    outcome = SKIPPED;
    LEAVE_SKIPPED();
}

void runner_check(bool holds, const char *claim, const char *file, int line) {
    if (!holds) runner_fail(file, line, "%s", claim);
}

void runner_compare(uintmax_t a, uintmax_t b, bool equal, const char *file, int line) {
    if ((a == b) != equal)
        runner_fail(file, line, "%lld %s %lld", (long long)a, equal ? "!=" : "==", (long long)b);
}

void runner_in_range(uintmax_t value, uintmax_t least, uintmax_t most, const char *file, int line) {
    if (value < least || value > most)
        runner_fail(file, line, "%lld is not within %lld to %lld", (long long)value,
                    (long long)least, (long long)most);
}

void runner_same_text(const char *a, const char *b, const char *file, int line) {
    if (!a || !b) runner_fail(file, line, "a string is NULL");
    if (strcmp(a, b) != 0) runner_fail(file, line, "\"%s\" != \"%s\"", a, b);
}

void runner_same_memory(const void *a, const void *b, size_t size, const char *file, int line) {
    for (size_t i = 0; i < size; i++)
        if (((const char *)a)[i] != ((const char *)b)[i])
            runner_fail(file, line, "the bytes at offset %lu differ", (unsigned long)i);
}

static outcome_t run_fixture(runner_fixture_t *fixture, void **state) {
    outcome = PASSED;
    if (ENTER()) assert_int_equal(fixture ? fixture(state) : 0, 0);
    return outcome;
}

static outcome_t run_body(const struct CMUnitTest *test, void **state) {
    outcome = PASSED;
    if (ENTER()) test->test_func(state);
    return outcome;
}

static outcome_t run_test(const struct CMUnitTest *test, void *state) {
    if (run_fixture(test->setup_func, &state) != PASSED) return FAILED;
    outcome_t result = run_body(test, &state);
    return run_fixture(test->teardown_func, &state) == PASSED ? result : FAILED;
}

int runner_run(const struct CMUnitTest *tests, size_t count, runner_fixture_t *setup,
               runner_fixture_t *teardown) {
    static const char *const labels[OUTCOMES] = {"[       OK ]", "[  SKIPPED ]", "[  FAILED  ]"};
    int totals[OUTCOMES] = {0};
    void *state = NULL;
    print_message("[==========] Running %d test(s).\n", (int)count);
    if (run_fixture(setup, &state) != PASSED) return (int)count;
    for (size_t i = 0; i < count; i++) {
        print_message("[ RUN      ] %s\n", tests[i].name);
        outcome_t result = run_test(&tests[i], state);
        print_message("%s %s\n", labels[result], tests[i].name);
        totals[result]++;
    }
    totals[FAILED] += run_fixture(teardown, &state) != PASSED;
    print_message("[==========] %d test(s) run.\n", (int)count);
    (void)fprintf(stderr, "[  PASSED  ] %d test(s).\n", totals[PASSED]);
    for (int i = SKIPPED; i < OUTCOMES; i++)
        if (totals[i]) (void)fprintf(stderr, "%s %d test(s).\n", labels[i], totals[i]);
    return totals[FAILED];
}
