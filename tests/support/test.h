/* SPDX-License-Identifier: MIT */
/* What every test includes: cmocka, and assertions for polling by hand. */
#ifndef TESTS_TEST_H
#define TESTS_TEST_H

#include <libasync/core.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#ifndef __wasm__
#include <setjmp.h>
#endif

#include <cmocka.h>

/* cmocka 2 deprecates the only name that cmocka 1 has for this. */
#ifdef assert_uint_in_range
#undef assert_in_range
#define assert_in_range assert_uint_in_range
#endif

#define TEST(name) static void name(void **state __attribute__((unused)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* How often to repeat a race between threads, which Wine is slow to start and to switch. */
#ifdef _WIN32
#define RACE_ROUNDS(count) ((count) / 10)
#else
#define RACE_ROUNDS(count) (count)
#endif

/* How many of something to make: `few` on a board, which may have just 16 KiB of RAM. */
#ifdef TEST_ON_BOARD
#define MANY(count, few) (few)
#else
#define MANY(count, few) (count)
#endif

#define assert_pending(slot, cx) \
    assert_int_equal(async_future_poll(&(slot).future, cx), ASYNC_PENDING)

/* Polls once, which must be Ready with `code`. */
#define assert_ready(slot, cx, code)                                          \
    do {                                                                      \
        assert_int_equal(async_future_poll(&(slot).future, cx), ASYNC_READY); \
        assert_int_equal((slot).error, code);                                 \
    } while (0)

#define assert_drop_pending(slot, cx) \
    assert_int_equal(async_future_drop(&(slot).future, cx), ASYNC_PENDING)

/* Drops once, which must be Ready and leave `code`. */
#define assert_dropped(slot, cx, code)                                        \
    do {                                                                      \
        assert_int_equal(async_future_drop(&(slot).future, cx), ASYNC_READY); \
        assert_int_equal((slot).error, code);                                 \
    } while (0)

/* A context whose counted waker records what is done to it. It stays put. */
typedef struct {
    async_context_t cx;
    async_wake_target_t target;
    int wakes;
    int clones; /* still held by others: 0 once every future has finished */
} spy_t;

void spy_init(spy_t *spy);

/* The next number of the repeatable sequence whose state is `*seed`. */
uint32_t test_random(uint64_t *seed);

#endif
