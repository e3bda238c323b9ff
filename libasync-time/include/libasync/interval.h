/* SPDX-License-Identifier: MIT */
/** @file
 * Intervals: ticks at a steady rate, with no drift.
 *
 *     self->interval = async_interval(ASYNC_MS(10), ASYNC_MISSED_BURST);
 *     for (;;) {
 *         AWAIT_TRY(self->tick, async_interval_tick(&self->interval));
 *         sample(self->tick.out);
 *     }
 */
#ifndef LIBASYNC_INTERVAL_H
#define LIBASYNC_INTERVAL_H

#include <libasync/sleep.h>

ASYNC__BEGIN_DECLS

/** What follows a tick that is taken a whole period or more after it was due. */
typedef enum async_missed_t {
    ASYNC_MISSED_BURST, /**< The missed ticks, at once, until the schedule is caught up with. */
    ASYNC_MISSED_SKIP,  /**< The next one on the schedule. The missed numbers are left out. */
    ASYNC_MISSED_DELAY  /**< A new schedule, whose first tick is a period later. */
} async_missed_t;

/**
 * A schedule. It holds no timer and needs no closing, but stays put while a tick is awaited. One
 * tick at a time may be awaited.
 */
typedef struct async_interval_t {
    int64_t period_ns_, due_ns_;
    uint64_t number_; /* of the tick at due_ns_, or 0 before the first poll */
    async_missed_t missed_;
    ASYNC__SPARE(1)
} async_interval_t;

/** See async_interval_tick(). */
typedef struct async_interval_tick_t {
    ASYNC_FUTURE(uint64_t);
    async_interval_t *interval_;
    async_sleep_t sleep_;
} async_interval_tick_t;

/** A schedule whose tick n is due n periods after a tick is first polled. Callable anywhere. */
ASYNC__API ASYNC__MUST_USE async_interval_t async_interval(int64_t period_ns,
                                                           async_missed_t missed);

/**
 * Waits for the next tick; `out` is its number, from 1. Fails with ASYNC_EINVAL if the period is
 * zero or less or the mode is unknown, and with ASYNC_ENOTIMERS if the context has no queue.
 *
 * Dropped: the tick is left for the next call.
 */
ASYNC__API ASYNC__MUST_USE async_interval_tick_t async_interval_tick(async_interval_t *interval);

ASYNC__END_DECLS

#endif
