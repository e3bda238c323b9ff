/* SPDX-License-Identifier: MIT */
/* Without an operating system, a timer queue has no lock and never batches. A part of timers.c. */
#ifndef LIBASYNC_TIME_BARE_UNSHARED_H
#define LIBASYNC_TIME_BARE_UNSHARED_H

#define is_shared(timers) false
#define lock(timers) ((void)0)
#define unlock(timers) ((void)0)

#define is_deferred(timer) false
#define withdraw_deferred(timers, timer) ((void)0)
#define start_deferred(timers, now_ns) ((void)0)
#define has_deferred(timers) false
#define note_fired(timers, fired) ((void)0)

/* A tick park's queue may change at any instruction. */
static int64_t peek(int64_t (*query)(const async__queue_t *), const async_timers_t *timers) {
    uint32_t saved = async_critical_enter();
    int64_t answer_ns = query(&timers->queue_);
    async_critical_exit(saved);
    return answer_ns;
}

#endif
