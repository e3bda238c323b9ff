/* SPDX-License-Identifier: MIT */
/* Pools on the heap, and tasks that block their worker or keep it busy. Nothing here is timed: what
 * is stranded hangs until the test's time limit. */
#ifndef TESTS_STEALING_FIXTURE_H
#define TESTS_STEALING_FIXTURE_H

#include "../../core/tasks/threads.h"
#include <libasync/thread_pool.h>

static inline async_pool_t *pool_new(size_t count, async_park_t *driver) {
    async_pool_t *pool = allocate(sizeof *pool + count * sizeof(async_pool_worker_t));
    CHECK(async_pool_init(pool, (async_pool_worker_t *)(void *)(pool + 1), count, driver) == 0);
    return pool;
}

static inline void pool_free(async_pool_t *pool) {
    CHECK(async_pool_close(pool, ASYNC_FOREVER) == 0);
    free(pool);
}

/* Starts the future in `slot`, which has a member `task`. */
#define SPAWN(executor, slot) CHECK(async_spawn(executor, &(slot).task, &(slot).future) == 0)

/* A count that threads block on. */
typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t raised;
    int count;
} latch_t;

#define LATCH_INIT \
    { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0 }

static inline void latch_raise(latch_t *latch) {
    pthread_mutex_lock(&latch->mutex);
    latch->count++;
    pthread_cond_broadcast(&latch->raised);
    pthread_mutex_unlock(&latch->mutex);
}

static inline void latch_await(latch_t *latch, int count) {
    pthread_mutex_lock(&latch->mutex);
    while (latch->count < count) pthread_cond_wait(&latch->raised, &latch->mutex);
    pthread_mutex_unlock(&latch->mutex);
}

/* Takes these steps in order, each only if its member is set. */
typedef struct errand {
    ASYNC_CORO_VOID;
    latch_t *started;     /* raises it */
    gate_t *after;        /* awaits it */
    int naps;             /* sleeps so many times */
    atomic_bool *spin;    /* yields until it is true */
    struct errand *spawn; /* spawns `spawn_count` of them */
    int spawn_count;
    gate_t *wake;   /* opens it */
    latch_t *raise; /* raises it */
    latch_t *block; /* blocks the thread until it reaches `block_count` */
    int block_count;
    async_sleep_t sleep;
    async_task_t task;
} errand_t;

ASYNC_FN(errand_t) {
    ASYNC_BEGIN;
    if (self->started) latch_raise(self->started);
    if (self->after) AWAIT_TRY(*self->after);
    for (; self->naps > 0; self->naps--) AWAIT_TRY(self->sleep, async_sleep(ASYNC_MS(1)));
    while (self->spin && !*self->spin) ASYNC_YIELD;
    for (int i = 0; i < self->spawn_count; i++) SPAWN(cx->executor, self->spawn[i]);
    if (self->wake) async_waker_slot_wake(&self->wake->slot);
    if (self->raise) latch_raise(self->raise);
    if (self->block) latch_await(self->block, self->block_count);
    ASYNC_END;
}

static inline void await_waiting(gate_t *gate) {
    while (!async_waker_slot_is_waiting(&gate->slot)) sched_yield();
}

#endif
