/* SPDX-License-Identifier: MIT */
/* One timer in its queue. The caller keeps others out of the queue. */
#ifndef LIBASYNC_SRC_TIMER_H
#define LIBASYNC_SRC_TIMER_H

#include "queue.h"
#include <libasync/internal/port.h>
#include <libasync/timers.h>

/* The sum of two times that are not negative, saturating. */
static ASYNC__INLINE_ON_BOARDS int64_t deadline_after(int64_t now_ns, int64_t duration_ns) {
    uint64_t sum = (uint64_t)now_ns + (uint64_t)duration_ns;
    return sum >> 63 ? ASYNC_FOREVER : (int64_t)sum;
}

static ASYNC__INLINE_ON_BOARDS void enqueue(async_timers_t *timers, async__timer_t *timer,
                                            int64_t deadline_ns) {
    ASYNC__ASSERT(!timer_is_queued(timer));
    timer->deadline_ns = deadline_ns;
    if (deadline_ns == ASYNC_FOREVER) return;
    timers->count_++;
    async__queue_insert(&timers->queue_, timer);
}

/* Takes a timer out of the queue, if it is there. */
static ASYNC__INLINE_ON_BOARDS void unlink_timer(async_timers_t *timers, async__timer_t *timer) {
    if (!timer_is_queued(timer)) return;
    ASYNC__ASSERT(timers->count_ > 0);
    timers->count_--;
    async__queue_remove(&timers->queue_, timer);
}

static inline bool timer_is_waiting(const async_timers_t *timers, const async__timer_t *timer) {
    if (!timer_is_queued(timer)) return timer->deadline_ns == ASYNC_FOREVER;
    return timer->deadline_ns > timers->queue_.now_ns;
}

#endif
