/* SPDX-License-Identifier: MIT */
/* Executors on threads, and gates for them to wait at, all on the heap for the sanitizers' sake. */
#ifndef TESTS_TASKS_THREADS_H
#define TESTS_TASKS_THREADS_H

#include "test.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* cmocka's assertions belong to the main thread. */
#define CHECK(condition) ((condition) ? (void)0 : ASYNC_PANIC("check failed: " #condition))

static inline void *allocate(size_t size) {
    void *memory = calloc(1, size);
    CHECK(memory);
    return memory;
}

/* Takes from 0 to 1000 or so steps, to move a race about. */
static inline void jitter(uint64_t *seed) {
    for (uint32_t n = test_random(seed) % 1024 >> test_random(seed) % 8; n > 0; n--)
        atomic_signal_fence(memory_order_seq_cst), (void)*(volatile uint64_t *)seed;
}

/* An executor with a park that has no clock. A lost wake-up hangs it until the time limit. */
typedef struct {
    async_local_t local;
    async_park_t park;
    pthread_mutex_t mutex;
    pthread_cond_t wakeup;
    bool unparked;
} runner_t;

static inline int64_t runner_now(async_park_t *park) {
    (void)park;
    return 0;
}

static inline int runner_park(async_park_t *park, int64_t timeout_ns) {
    runner_t *self = ASYNC_CONTAINER_OF(park, runner_t, park);
    if (timeout_ns == 0) return 0;
    pthread_mutex_lock(&self->mutex);
    while (!self->unparked) pthread_cond_wait(&self->wakeup, &self->mutex);
    self->unparked = false;
    pthread_mutex_unlock(&self->mutex);
    return 0;
}

/* It signals after the unlock, so it relies on the executor's close waiting for it. */
static inline void runner_unpark(async_park_t *park) {
    runner_t *self = ASYNC_CONTAINER_OF(park, runner_t, park);
    pthread_mutex_lock(&self->mutex);
    self->unparked = true;
    pthread_mutex_unlock(&self->mutex);
    pthread_cond_signal(&self->wakeup);
}

static inline runner_t *runner_new(void) {
    static const async_park_ops_t ops = {runner_now, runner_park, runner_unpark};
    runner_t *self = allocate(sizeof *self);
    self->park.ops = &ops;
    pthread_mutex_init(&self->mutex, NULL);
    pthread_cond_init(&self->wakeup, NULL);
    async_local_init(&self->local, &self->park);
    return self;
}

static inline void runner_free(runner_t *self) {
    CHECK(async_local_close(&self->local, ASYNC_FOREVER) == 0);
    pthread_mutex_destroy(&self->mutex);
    pthread_cond_destroy(&self->wakeup);
    free(self);
}

/* Runs `future` on an executor that is freed straight afterwards. */
static inline int run_alone(async_future_t *future) {
    runner_t *runner = runner_new();
    int error = async_local_block_on(&runner->local, future);
    runner_free(runner);
    return error;
}

/* Ready once its slot has been woken. */
typedef struct {
    ASYNC_FUTURE_VOID;
    async_waker_slot_t slot;
} gate_t;

static inline async_poll_t gate_poll(gate_t *self, async_context_t *cx) {
    return async_waker_slot_register(&self->slot, cx->waker) ? ASYNC_READY : ASYNC_PENDING;
}

static inline async_poll_t gate_drop(gate_t *self, async_context_t *cx) {
    (void)cx;
    async_waker_slot_remove(&self->slot);
    return ASYNC_READY;
}

ASYNC_LEAF(gate_t, gate_poll, gate_drop);

/* A thread that runs an executor until it is stopped, and then closes it. */
typedef struct {
    async_executor_t *executor;
    runner_t *runner;
    gate_t stop;
    pthread_t thread;
} worker_t;

static inline void *worker_main(void *data) {
    worker_t *self = data;
    CHECK(async_local_block_on(&self->runner->local, &self->stop.future) == 0);
    CHECK(async_local_close(&self->runner->local, ASYNC_FOREVER) == 0);
    return NULL;
}

static inline void worker_start(worker_t *self) {
    *self = (worker_t){.runner = runner_new(), .stop = ASYNC_NEW(gate_t)};
    self->executor = &self->runner->local.executor;
    CHECK(pthread_create(&self->thread, NULL, worker_main, self) == 0);
}

static inline void worker_join(worker_t *self) {
    async_waker_slot_wake(&self->stop.slot);
    CHECK(pthread_join(self->thread, NULL) == 0);
    runner_free(self->runner);
}

#endif
