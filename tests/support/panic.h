/* SPDX-License-Identifier: MIT */
/* Catching panics, by jumping out of the hook. For one thread, and panics raised outside locks. */
#ifndef TESTS_PANIC_H
#define TESTS_PANIC_H

#include "test.h"

typedef struct {
#ifndef __wasm__
    jmp_buf jump;
#endif
    const char *file, *message;
    int line;
} caught_panic_t;

/* What the latest assert_panics() caught. */
extern caught_panic_t caught_panic;

void panic_catch_begin(void);
void panic_catch_end(void);
bool text_contains(const char *text, const char *words);

#ifdef __wasm__
#define PANICS_ARE_CAUGHT false

/* Leaves the expression out. The rest of the test runs and can fail, but it counts as skipped. */
#define assert_panics(words, ...)                                                             \
    do {                                                                                      \
        if (0) (void)(__VA_ARGS__);                                                           \
        print_message("Not checked, as WebAssembly cannot jump out of a panic: %s\n", words); \
        runner_skip();                                                                        \
    } while (0)
#define assert_panicked_in(source) (void)(source)
#define assert_panicked_on(source_line) (void)(source_line)
#else
#define PANICS_ARE_CAUGHT true

/* The expression must panic, with `words` in the message. */
#define assert_panics(words, ...)                                \
    do {                                                         \
        panic_catch_begin();                                     \
        if (setjmp(caught_panic.jump) == 0) (void)(__VA_ARGS__); \
        panic_catch_end();                                       \
        assert_true(text_contains(caught_panic.message, words)); \
    } while (0)

/* The file and the line that the latest panic named. */
#define assert_panicked_in(source) assert_string_equal(caught_panic.file, source)
#define assert_panicked_on(source_line) assert_int_equal(caught_panic.line, source_line)
#endif

#endif
