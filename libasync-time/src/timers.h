/* SPDX-License-Identifier: MIT */
/* What a sleep does to its queue. Each call takes the lock of a shared queue itself.
 *
 * A timer is waiting while it is queued, or while its deadline is ASYNC_FOREVER, which is never
 * queued. One that is deferred is waiting too: see hosted/batching.h.
 */
#ifndef LIBASYNC_SRC_TIMERS_H
#define LIBASYNC_SRC_TIMERS_H

#include <libasync/timers.h>

/* What takes over the calls below for a tick park's queue, or NULL. */
#if ASYNC_HOSTED
#define driver_of(timers) ((const async__driver_t *)NULL)
#else
#define driver_of(timers) ((timers)->driver_)
#endif

/* How a time is meant. */
typedef enum { TIME_DURATION, TIME_DEADLINE } time_kind_t;

/* Starts an idle timer, with a clone of `waker`. Returns false, leaving it idle, if it has passed.
 */
bool async__timers_start(async_timers_t *timers, async__timer_t *timer, time_kind_t kind,
                         const async_waker_t *waker);

/* Moves a started timer, which keeps its waker. */
void async__timers_move(async_timers_t *timers, async__timer_t *timer, time_kind_t kind,
                        int64_t time_ns);

/* Makes a started timer idle, unless it is still waiting and there is a `waker` to replace its own
 * with a clone of. With a `waker`, returns whether it was still waiting. */
bool async__timers_renew(async_timers_t *timers, async__timer_t *timer, const async_waker_t *waker);

bool async__timers_is_waiting(async_timers_t *timers, const async__timer_t *timer);

#endif
