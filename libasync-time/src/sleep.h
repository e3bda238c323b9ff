/* SPDX-License-Identifier: MIT */
/* A sleep as a part of another future, which does its own spending of the budget. */
#ifndef LIBASYNC_SRC_SLEEP_H
#define LIBASYNC_SRC_SLEEP_H

#include "timers.h"
#include <libasync/internal/port.h>
#include <libasync/sleep.h>

/* `step` is a time_kind_t until the first poll, for the time that is kept in the timer's deadline.
 * From then on, the timer is touched only through its queue. */
enum { SLEEP_STARTED = TIME_DEADLINE + 1 };

static inline bool sleep_is_started(const async_sleep_t *sleep) {
    return sleep->future.step == SLEEP_STARTED;
}

/* Ties a new sleep to `timers`, where the caller then starts its timer as the result says. */
static ASYNC__INLINE_ON_BOARDS time_kind_t sleep_bind(async_sleep_t *sleep,
                                                      async_timers_t *timers) {
    time_kind_t kind = (time_kind_t)sleep->future.step;
    sleep->future.step = SLEEP_STARTED;
    sleep->timers_ = timers;
    return kind;
}

/* Advances an unfinished sleep. Returns ASYNC_EINPROGRESS, 0 or ASYNC_ENOTIMERS; after the last two
 * it holds nothing, and gives the same answer again. */
int async__sleep_check(async_sleep_t *sleep, async_context_t *cx);

/* The same, in fewer calls for a new sleep on a tick park. */
static ASYNC__INLINE_ON_BOARDS int sleep_check_quickly(async_sleep_t *sleep, async_context_t *cx) {
    async_timers_t *timers = cx->timers;
    if (sleep_is_started(sleep) || !timers || !driver_of(timers))
        return async__sleep_check(sleep, cx);
    time_kind_t kind = sleep_bind(sleep, timers);
    return driver_of(timers)->start(timers, &sleep->timer_, kind, &cx->waker) ? ASYNC_EINPROGRESS
                                                                              : 0;
}

/* Gives up an unfinished sleep that will not be used again. */
static ASYNC__INLINE_ON_BOARDS void sleep_abandon(async_sleep_t *sleep) {
    if (!sleep_is_started(sleep)) return;
    if (driver_of(sleep->timers_))
        driver_of(sleep->timers_)->stop(sleep->timers_, &sleep->timer_);
    else
        (void)async__timers_renew(sleep->timers_, &sleep->timer_, NULL);
}

#endif
