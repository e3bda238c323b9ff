/* SPDX-License-Identifier: MIT */
/* A timer queue on the virtual clock, with a context for polling by hand and an executor. */
#ifndef TESTS_TIME_FIXTURE_H
#define TESTS_TIME_FIXTURE_H

#include "test.h"
#include <libasync/time.h>

static async_virtual_clock_t virtual_clock;
static async_timers_t timers;
static async_local_t local;
static spy_t spy;

/* Starts afresh over `inner`, and returns the context. */
static inline async_context_t *start_over(async_park_t *inner) {
    async_virtual_clock_init(&virtual_clock);
    async_timers_init(&timers, inner);
    async_local_init(&local, &timers.park);
    spy_init(&spy);
    spy.cx.timers = &timers;
    return &spy.cx;
}

static inline async_context_t *start(void) { return start_over(&virtual_clock.park); }

/* Lets time pass and the queue notice. */
static inline void pass(int64_t duration_ns) {
    async_virtual_clock_advance(&virtual_clock, duration_ns);
    assert_int_equal(async_park_wait(&timers.park, 0), 0);
}

#define assert_now(time_ns) assert_int_equal(async_timers_now(&timers), time_ns)

#define assert_nothing_left()                                                 \
    do {                                                                      \
        assert_int_equal(async_timers_count(&timers), 0);                     \
        assert_int_equal(async_timers_next_deadline(&timers), ASYNC_FOREVER); \
        assert_int_equal(spy.clones, 0);                                      \
    } while (0)

#endif
