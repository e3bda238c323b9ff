/* SPDX-License-Identifier: MIT */
/* Three contexts with counted wakers, for polling by hand. */
#ifndef TESTS_LOCKS_FIXTURE_H
#define TESTS_LOCKS_FIXTURE_H

#include "test.h"
#include <libasync/sync.h>

static spy_t a, b, c;

static inline void spies_init(void) {
    spy_init(&a);
    spy_init(&b);
    spy_init(&c);
}

#define assert_wakes(of_a, of_b, of_c)   \
    do {                                 \
        assert_int_equal(a.wakes, of_a); \
        assert_int_equal(b.wakes, of_b); \
        assert_int_equal(c.wakes, of_c); \
    } while (0)

#define assert_no_waker_left() assert_true(a.clones == 0 && b.clones == 0 && c.clones == 0)

#endif
