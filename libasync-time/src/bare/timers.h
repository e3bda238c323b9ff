/* SPDX-License-Identifier: MIT */
/* Without an operating system, a timer queue is never shared and never batches. A part of timers.c.
 */
#ifndef LIBASYNC_TIME_BARE_TIMERS_H
#define LIBASYNC_TIME_BARE_TIMERS_H

#define is_shared(timers) true /* which leaves out the paths that would spare a lock */
#define lock(timers) ((void)0)
#define unlock(timers) ((void)0)
#define unlock_armed(timers, deadline_ns) ((void)0)
#define note_asleep(timers, now_ns, timeout_ns) ((void)0)
#define note_awake(timers) ((void)0)

#define note_armed(timers) ((void)0)
#define note_empty(timers) ((void)0)

#define is_deferred(timer) false
#define withdraw_deferred(timers, timer) ((void)0)
#define can_defer(timers, kind, time_ns) false
#define defer_idle(timers, timer, duration_ns) ((void)0)
#define defer_move(timers, timer, duration_ns) ((void)0)
#define start_deferred(timers, now_ns) ((void)0)
#define has_deferred(timers) false
#define coalescing_ns(timers, timeout_ns) 0
#define note_fired(timers, fired) ((void)0)

#endif
