/* SPDX-License-Identifier: MIT */
/* A worker's run queue: a FIFO that its owner pushes to and that anyone takes from.
 *
 * Only the owner writes `tail` and the slots. A taker reads slots and then moves `head` past them;
 * if that fails, what it read may have been overwritten, and it starts again. The release on `head`
 * keeps the owner from reusing a slot before a successful taker has read it, and the release on
 * `tail` shows a taker the slots, and the tasks in them, as the owner left them. Both indices only
 * grow, so of the takers that read the same `head` one succeeds, and each task is taken once.
 */
#ifndef LIBASYNC_POOL_RING_H
#define LIBASYNC_POOL_RING_H

#include <libasync/internal/assert.h>
#include <libasync/internal/port.h>
#include <libasync/thread_pool.h>

static inline ASYNC__ATOMIC(async_task_t *) *ring_slot(async__ring_t *ring, uintptr_t index) {
    return &ring->slots[index % ASYNC__RING_SIZE];
}

/* For a worker about to sleep: ordered against an announced push. */
static inline bool ring_is_empty(async__ring_t *ring) {
    uintptr_t head = async__load(&ring->head, ACQUIRE);
    return head == async__load(&ring->tail, SEQ_CST);
}

/* For the owner. Returns false if it is full. With `announce`, the owner's next sequentially
 * consistent load cannot miss a sleeper who misses this task. */
static inline bool ring_push(async__ring_t *ring, async_task_t *task, bool announce) {
    uintptr_t tail = async__load(&ring->tail, RELAXED);
    uintptr_t length = tail - async__load(&ring->head, ACQUIRE);
    ASYNC__ASSERT(length <= ASYNC__RING_SIZE);
    if (length == ASYNC__RING_SIZE) return false;
    async__store(ring_slot(ring, tail), task, RELAXED);
    if (announce)
        async__store(&ring->tail, tail + 1, SEQ_CST);
    else
        async__store(&ring->tail, tail + 1, RELEASE);
    return true;
}

/* For the owner. Returns NULL if it is empty. */
static inline async_task_t *ring_pop(async__ring_t *ring) {
    uintptr_t head = async__load(&ring->head, RELAXED);
    while (head != async__load(&ring->tail, RELAXED)) {
        async_task_t *task = async__load(ring_slot(ring, head), RELAXED);
        if (async__cas(&ring->head, &head, head + 1, RELEASE, RELAXED)) return task;
    }
    return NULL;
}

/* Exact for the owner but for thefts, and a hint for anyone else. */
static inline uintptr_t ring_length(async__ring_t *ring) {
    uintptr_t head = async__load(&ring->head, RELAXED);
    return async__load(&ring->tail, RELAXED) - head;
}

typedef enum { RING_HALF, RING_ALL } ring_share_t;

/* For anyone. Moves all, or the older half rounded up, to `taken`. Returns how many that was. */
static inline size_t ring_take(async__ring_t *ring, ring_share_t share, async_task_t **taken) {
    for (;;) {
        uintptr_t head = async__load(&ring->head, ACQUIRE);
        uintptr_t length = async__load(&ring->tail, ACQUIRE) - head;
        if (length == 0) return 0;
        if (length > ASYNC__RING_SIZE) continue; /* the two were read far apart */
        size_t count = share == RING_ALL ? length : length - length / 2;
        for (size_t i = 0; i < count; i++)
            taken[i] = async__load(ring_slot(ring, head + i), RELAXED);
        if (async__cas(&ring->head, &head, head + count, RELEASE, RELAXED)) return count;
    }
}

#endif
