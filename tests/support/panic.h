/* SPDX-License-Identifier: MIT */
/* Catching panics, by jumping out of the hook. For one thread, and panics raised outside locks. */
#ifndef TESTS_PANIC_H
#define TESTS_PANIC_H

#include "test.h"

typedef struct {
    jmp_buf jump;
    const char *file, *message;
    int line;
} caught_panic_t;

/* What the latest assert_panics() caught. */
extern caught_panic_t caught_panic;

void panic_catch_begin(void);
void panic_catch_end(void);
bool text_contains(const char *text, const char *words);

/* The expression must panic, with `words` in the message. */
#define assert_panics(words, ...)                                \
    do {                                                         \
        panic_catch_begin();                                     \
        if (setjmp(caught_panic.jump) == 0) (void)(__VA_ARGS__); \
        panic_catch_end();                                       \
        assert_true(text_contains(caught_panic.message, words)); \
    } while (0)

#endif
