/* SPDX-License-Identifier: MIT */
/* A tick park's timers: a list in order of deadline, through `child`. A part of tick_park.c.
 *
 * It is used in the critical section, where the worst case counts. Taking a timer out of the heap
 * may meld all the others. Here that takes constant time, and putting one in costs one comparison
 * for each earlier timer. The root and `back` mean what they do in the heap, so queries serve both.
 */
#ifndef LIBASYNC_TIME_BARE_TICK_QUEUE_H
#define LIBASYNC_TIME_BARE_TICK_QUEUE_H

#include "../timer.h"

static ASYNC__INLINE_ON_BOARDS void insert_timer(async_timers_t *timers, async__timer_t *timer,
                                                 int64_t deadline_ns) {
    ASYNC__ASSERT(!timer_is_queued(timer));
    timer->deadline_ns = deadline_ns;
    if (deadline_ns == ASYNC_FOREVER) return;
    timers->count_++;
    async__timer_t **place = &timers->queue_.root;
    async__timer_t *later;
    while ((later = *place) && later->deadline_ns <= deadline_ns) place = &later->child;
    timer->child = later;
    timer->back = place;
    *place = timer;
    if (later) later->back = &timer->child;
}

/* Takes a timer out of the list, if it is there. */
static ASYNC__INLINE_ON_BOARDS void remove_timer(async_timers_t *timers, async__timer_t *timer) {
    if (!timer_is_queued(timer)) return;
    ASYNC__ASSERT(timers->count_ > 0 && *timer->back == timer);
    timers->count_--;
    async__timer_t *later = timer->child;
    if (later) later->back = timer->back;
    *timer->back = later;
    timer->back = NULL;
}

#endif
