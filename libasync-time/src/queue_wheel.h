/* SPDX-License-Identifier: MIT */
/* The rest of the wheel's calls. A part of queue.h. */
#ifndef LIBASYNC_TIME_QUEUE_WHEEL_H
#define LIBASYNC_TIME_QUEUE_WHEEL_H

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

/* Removes and returns a timer whose deadline is no later than the queue's time, or NULL. */
async__timer_t *async__queue_pop_due(async__queue_t *queue);

#endif
