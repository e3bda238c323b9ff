/* SPDX-License-Identifier: MIT */
/* Timers in order of deadline. queue_wheel.c and queue_heap.c each implement this. Deadlines and
 * times run from 0 to just short of ASYNC_FOREVER. A zeroed timer is in no queue. */
#ifndef LIBASYNC_QUEUE_H
#define LIBASYNC_QUEUE_H

#include <libasync/internal/timer.h>

/* The deadline may have passed. */
void async__queue_insert(async__queue_t *queue, async__timer_t *timer);

void async__queue_remove(async__queue_t *queue, async__timer_t *timer);

/* Removes and returns a timer whose deadline is no later than the queue's time, or NULL. */
async__timer_t *async__queue_pop_due(async__queue_t *queue);

#if ASYNC__TIMER_WHEEL

static inline bool timer_is_queued(const async__timer_t *timer) { return timer->link.next != NULL; }

void async__queue_init(async__queue_t *queue);

/* Moves the queue's time on to a later one. */
void async__queue_advance(async__queue_t *queue, int64_t now_ns);

/* The earliest deadline, or ASYNC_FOREVER. */
int64_t async__queue_earliest(const async__queue_t *queue);

/* In constant time, a time no later than that, or than the queue's own if a timer is due. With none
 * due it is later than the queue's own. */
int64_t async__queue_bound(const async__queue_t *queue);

/* Whether a timer that is queued under `was_ns`, which has not passed, is in place for `is_ns`. */
bool async__queue_same_place(const async__queue_t *queue, int64_t was_ns, int64_t is_ns);

#else

static inline bool timer_is_queued(const async__timer_t *timer) { return timer->back != NULL; }

static inline void async__queue_init(async__queue_t *queue) {
    queue->now_ns = 0;
    queue->root = NULL;
}

static inline void async__queue_advance(async__queue_t *queue, int64_t now_ns) {
    queue->now_ns = now_ns;
}

static inline int64_t async__queue_earliest(const async__queue_t *queue) {
    return queue->root ? queue->root->deadline_ns : ASYNC_FOREVER;
}

static inline int64_t async__queue_bound(const async__queue_t *queue) {
    return async__queue_earliest(queue);
}

#endif

#endif
