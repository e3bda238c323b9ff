/* SPDX-License-Identifier: MIT */
/** @file
 * The timer queue: a park that wraps another, and wakes sleeps when their time has come.
 *
 *     async_timers_init(&timers, &board.park);
 *     async_local_init(&local, &timers.park);
 *
 * The calls here, and the futures that use a queue, are for one thread at a time and not for
 * interrupt handlers, unless async_timers_share() has been called or the queue is a tick park's.
 */
#ifndef LIBASYNC_TIMERS_H
#define LIBASYNC_TIMERS_H

#include <libasync/context.h>
#include <libasync/error.h>
#include <libasync/internal/timer.h>
#include <libasync/park.h>

ASYNC__BEGIN_DECLS

/** @cond PRIVATE */
/* What stands in for the calls of src/timers.h in a queue that a handler fires: a tick park's. */
typedef struct async__driver_t {
    async_park_ops_t park;
    bool (*start)(async_timers_t *timers, async__timer_t *timer, unsigned kind,
                  const async_waker_t *waker);
    void (*move)(async_timers_t *timers, async__timer_t *timer, unsigned kind, int64_t time_ns);
    bool (*renew)(async_timers_t *timers, async__timer_t *timer, const async_waker_t *waker);
    void (*stop)(async_timers_t *timers, async__timer_t *timer);
} async__driver_t;
/** @endcond */

/**
 * Any number of timers, each stored in its own future. It stays put and needs no closing: it is
 * free once the futures that use it have finished and every call on it has returned.
 */
struct async_timers_t {
    async_park_t park; /**< Give this to an executor. */
    async_park_t *inner_;
    size_t count_;
#if ASYNC_HOSTED
    int64_t asleep_until_ns_, recent_ns_;
    uint32_t recently_fired_, deferred_count_;
    async__lock_t lock_;
    bool shared_, batched_;
#else
    const async__driver_t *driver_;
#endif
    async__queue_t queue_;
#if ASYNC_HOSTED
    async__deferred_t deferred_[ASYNC__DEFERRED_LIMIT];
#endif
    ASYNC__SPARE(4)
};

/**
 * Prepares a queue that borrows `inner` for its clock, its sleep and its reactor.
 *
 * With NULL the queue is manual: its time starts at 0 and is moved only by async_timers_advance().
 * Its park cannot sleep, and returns ASYNC_ESTALLED when asked to.
 */
ASYNC__API void async_timers_init(async_timers_t *timers, async_park_t *inner);

/**
 * async_timers_init() as a C initialiser for the variable `self`, over a park with no reactor:
 *
 *     static async_timers_t timers = ASYNC_TIMERS_INIT(timers, &board.park);
 */
#define ASYNC_TIMERS_INIT(self, inner)                                             \
    {                                                                              \
        .park = {.ops = &async__timers_ops, .timers = &(self)}, .inner_ = (inner), \
        .queue_ = ASYNC__QUEUE_INIT((self).queue_)                                 \
    }

/** @cond PRIVATE */
ASYNC__EXPORTED extern const async_park_ops_t async__timers_ops;
/** @endcond */

#if ASYNC_HOSTED
/**
 * Before first use: lets any thread use the queue and its futures, at the price of a lock. One
 * thread at a time may park, and a timer armed for sooner than it would wake unparks it.
 */
ASYNC__API void async_timers_share(async_timers_t *timers);

/**
 * Before first use, for a real clock: durations start by the end of the local executor's round, or
 * the queue's next park or advance, so that one reading of the clock serves many; and once 64
 * timers have fired within a millisecond, the others of that millisecond share one wake-up at its
 * end. Timers may end later for it, and never sooner. It has no effect on a manual or shared queue.
 */
ASYNC__API void async_timers_batch_clock_reads(async_timers_t *timers);
#endif

/**
 * Moves the queue's time on to `now_ns`, never back, and wakes every timer that is then due, in no
 * particular order. Their wakers may use the queue. Returns how many fired.
 */
ASYNC__API size_t async_timers_advance(async_timers_t *timers, int64_t now_ns);

/** A fresh reading of the clock, or the time last advanced to if that is later. */
ASYNC__API int64_t async_timers_now(async_timers_t *timers);

/** The earliest deadline, or ASYNC_FOREVER. It may have to look at every timer. */
ASYNC__API int64_t async_timers_next_deadline(async_timers_t *timers);

/**
 * How long a loop may sleep before it advances the queue: 0 if a timer is due, and ASYNC_FOREVER if
 * there is none. It takes constant time and is never too long, but may be too short.
 */
ASYNC__API int64_t async_timers_park_timeout(async_timers_t *timers);

/** How many timers are waiting to fire. One whose deadline is ASYNC_FOREVER is not among them. */
ASYNC__API size_t async_timers_count(async_timers_t *timers);

/** async_timers_now() for the context's queue, or ASYNC_ENOTIMERS: a time is never negative. */
static inline int64_t async_now(const async_context_t *cx) {
    return cx->timers ? async_timers_now(cx->timers) : (int64_t)ASYNC_ENOTIMERS;
}

ASYNC__END_DECLS

#endif
