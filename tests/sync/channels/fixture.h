/* SPDX-License-Identifier: MIT */
/* Three counted wakers, of which a test must leave no clone behind, and a channel of numbers. */
#ifndef TESTS_CHANNELS_FIXTURE_H
#define TESTS_CHANNELS_FIXTURE_H

#include "test.h"
#include <libasync/sync.h>

typedef ASYNC_CHANNEL(int) ints_t;

#define SPY_TEST(name)                                                       \
    static void name##_body(spy_t *a, spy_t *b, spy_t *c);                   \
    TEST(name) {                                                             \
        spy_t spies[3];                                                      \
        for (size_t i = 0; i < 3; i++) spy_init(&spies[i]);                  \
        name##_body(&spies[0], &spies[1], &spies[2]);                        \
        for (size_t i = 0; i < 3; i++) assert_int_equal(spies[i].clones, 0); \
    }                                                                        \
    static void name##_body(ASYNC__UNUSED spy_t *a, ASYNC__UNUSED spy_t *b, ASYNC__UNUSED spy_t *c)

#define assert_wakes(first, second, third)  \
    do {                                    \
        assert_int_equal(a->wakes, first);  \
        assert_int_equal(b->wakes, second); \
        assert_int_equal(c->wakes, third);  \
    } while (0)

/* The program's one channel, made anew to hold the numbers from 1 to `length`. */
static inline ints_t *ints_new(size_t capacity, int length) {
    static int storage[8];
    static ints_t ints;
    assert_true(capacity <= COUNT_OF(storage));
    assert_int_equal(async_channel_init(&ints, storage, capacity), 0);
    for (int i = 1; i <= length; i++) assert_int_equal(async_channel_try_send(&ints, &i), 0);
    return &ints;
}

static inline void assert_next(ints_t *ints, int expected) {
    int item = -1;
    assert_int_equal(async_channel_try_receive(ints, &item), 0);
    assert_int_equal(item, expected);
}

#endif
