/* SPDX-License-Identifier: MIT */
/* The waiting that broadcasts and latests share.
 *
 * A feed counts its values, and a cursor those that it has passed. Only their difference is used.
 * Both have 64 bits on every target, so that no idle cursor is lapped unnoticed, and are touched
 * only under the lock, so that they need no wide atomics.
 *
 * Each value and the close wake every waiter, and a wake sets nothing aside. So a poll just looks
 * again, the order of the waiters does not matter, and a drop has no turn to hand on.
 */
#ifndef LIBASYNC_SYNC_FEED_H
#define LIBASYNC_SYNC_FEED_H

#include <libasync/internal/feed.h>
#include <libasync/internal/wake.h>

/* A receive's `step`. Until it has waited, it is dropped without a touch of the feed. */
enum { FEED_FRESH, FEED_HAS_WAITED };

/* Under the lock: 0 if there is a value after the first `seen`, or else why not. */
static inline int feed_check(const async__feed_t *feed, uint64_t seen) {
    if (seen != feed->count) return 0;
    return feed->closed ? ASYNC_ECLOSED : ASYNC_EEMPTY;
}

/* Ends a send or a close. Returns whether the feed was open, and so has counted the value.
 * `wakes` is zeroed before the lock is taken, since on a board that is a slow call. */
static inline bool feed_publish_and_unlock(async__feed_t *feed, async__wakes_t *wakes,
                                           bool closes) {
    bool open = !feed->closed;
    if (closes)
        feed->closed = true;
    else if (open)
        feed->count++;
    async__wakes_add_all(wakes, &feed->waiters);
    async__unlock_and_flush(&feed->lock, wakes);
    return open;
}

/* Ends a poll whose try gave `error`, and unlocks. */
static inline async_poll_t feed_end_poll(async__feed_t *feed, async_future_t *future,
                                         async_waiter_t *waiter, async_waker_t *spare, int error) {
    bool done = error != ASYNC_EEMPTY;
    async__waiter_leave(&feed->waiters, waiter);
    future->step = FEED_HAS_WAITED;
    async__end_poll(&feed->lock, done, &feed->waiters, waiter, spare);
    return done ? async_future_finish(future, error) : ASYNC_PENDING;
}

static inline async_poll_t feed_drop(async__feed_t *feed, const async_future_t *future,
                                     async_waiter_t *waiter) {
    if (future->step != FEED_FRESH) async__drop_waiter(&feed->lock, &feed->waiters, waiter);
    return ASYNC_READY;
}

#endif
