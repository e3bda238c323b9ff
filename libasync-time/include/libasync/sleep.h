/* SPDX-License-Identifier: MIT */
/** @file
 * Sleeps: futures that are Ready once a time has passed, and never sooner.
 *
 *     AWAIT_TRY(self->sleep, async_sleep(ASYNC_MS(100)));
 *
 * A sleep uses the timer queue of its first poll until it finishes, and fails with ASYNC_ENOTIMERS
 * if there is none. The calls here are for a thread that may poll it, and not during a poll of it.
 */
#ifndef LIBASYNC_SLEEP_H
#define LIBASYNC_SLEEP_H

#include <libasync/future.h>
#include <libasync/timers.h>

ASYNC__BEGIN_DECLS

/** See async_sleep() and async_sleep_until(). */
typedef struct async_sleep_t {
    ASYNC_FUTURE_VOID;
    async__timer_t timer_;
    async_timers_t *timers_;
} async_sleep_t;

/**
 * Sleeps for `duration_ns` from the first poll; ASYNC_FOREVER never ends. Zero or less is Ready at
 * once, but spends budget, so a loop of them still yields.
 *
 * Dropped: the timer is removed, at once.
 */
ASYNC__API ASYNC__MUST_USE async_sleep_t async_sleep(int64_t duration_ns);

/** As async_sleep(), until async_now() has reached `deadline_ns`. */
ASYNC__API ASYNC__MUST_USE async_sleep_t async_sleep_until(int64_t deadline_ns);

/**
 * Gives a sleep a new duration. One that is being awaited goes on waiting, for `duration_ns` from
 * now, and need not be polled for that. One that is zeroed, unpolled or finished becomes new.
 */
ASYNC__API void async_sleep_reset(async_sleep_t *sleep, int64_t duration_ns);

/** As async_sleep_reset(), with a deadline. */
ASYNC__API void async_sleep_reset_until(async_sleep_t *sleep, int64_t deadline_ns);

/**
 * Whether the sleep has succeeded, or would at its next poll. It is false before the first poll,
 * and goes by the queue's last advance, without reading the clock.
 */
ASYNC__API bool async_sleep_is_elapsed(const async_sleep_t *sleep);

/** @cond PRIVATE */
ASYNC__EXPORTED extern const async_future_ops_t async__ops_async_sleep_t;

/* The `step` of a new sleep whose time is a deadline. */
#define ASYNC__SLEEP_UNTIL 1U

#if ASYNC__BOARD
/* Sets just the members that are read before they are next written: a board's memset() may take
 * four instructions for each byte. */
#define ASYNC__SLEEP_START(sleep, kind, time_ns)                                 \
    (ASYNC__START(sleep, async_sleep_t), (sleep).future.step = (kind),           \
     (sleep).timer_.deadline_ns = (time_ns), (sleep).timer_.waker.target = NULL, \
     (sleep).timer_.back = NULL)
#elif ASYNC__INLINE_FORM || defined(ASYNC__SLEEP_HOME)
ASYNC__CONSTRUCTOR(ASYNC__SLEEP_HOME)
async_sleep_t async_sleep(int64_t duration_ns) {
    return ASYNC_NEW(async_sleep_t, .timer_ = ASYNC__TIMER_INIT(duration_ns), .timers_ = NULL);
}

ASYNC__CONSTRUCTOR(ASYNC__SLEEP_HOME)
async_sleep_t async_sleep_until(int64_t deadline_ns) {
    async_sleep_t sleep =
        ASYNC_NEW(async_sleep_t, .timer_ = ASYNC__TIMER_INIT(deadline_ns), .timers_ = NULL);
    sleep.future.step = ASYNC__SLEEP_UNTIL;
    return sleep;
}
#endif
/** @endcond */

ASYNC__END_DECLS

#endif
