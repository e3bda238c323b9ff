/* SPDX-License-Identifier: MIT */
/* The rest of the heap's calls, which mean what the wheel's do. A part of queue.h. */
#ifndef LIBASYNC_TIME_QUEUE_HEAP_H
#define LIBASYNC_TIME_QUEUE_HEAP_H

static inline bool timer_is_queued(const async__timer_t *timer) { return timer->back != NULL; }

static inline void async__queue_init(async__queue_t *queue) {
    queue->now_ns = 0;
    queue->root = NULL;
}

static inline void async__queue_advance(async__queue_t *queue, int64_t now_ns) {
    queue->now_ns = now_ns;
}

static ASYNC__INLINE_ON_BOARDS async__timer_t *async__queue_pop_due(async__queue_t *queue) {
    async__timer_t *timer = queue->root;
    if (!timer || timer->deadline_ns > queue->now_ns) return NULL;
    async__queue_remove(queue, timer);
    return timer;
}

static inline int64_t async__queue_earliest(const async__queue_t *queue) {
    return queue->root ? queue->root->deadline_ns : ASYNC_FOREVER;
}

static inline int64_t async__queue_bound(const async__queue_t *queue) {
    return async__queue_earliest(queue);
}

#endif
