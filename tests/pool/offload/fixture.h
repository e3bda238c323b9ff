/* SPDX-License-Identifier: MIT */
/* Blocking calls that the test holds open. A step that never comes hangs until the time limit. */
#ifndef TESTS_OFFLOAD_FIXTURE_H
#define TESTS_OFFLOAD_FIXTURE_H

#include "test.h"
#include <libasync/internal/port.h>
#include <libasync/pool.h>
#include <stdatomic.h>
#include <stdlib.h>

/* cmocka's assertions belong to the main thread. */
#define CHECK(condition) ((condition) ? (void)0 : ASYNC_PANIC("check failed: " #condition))

#define WAIT_UNTIL(condition) \
    for (unsigned tries = 0; !(condition); tries++) async__backoff(tries)

static inline void *allocate(size_t size) {
    void *memory = calloc(1, size);
    CHECK(memory);
    return memory;
}

/* On the heap, so that the sanitizers see any use after the close. */
static inline async_blocking_pool_t *blocking_new(size_t count) {
    struct {
        async_blocking_pool_t pool;
        async_blocking_thread_t threads[4];
    } *storage = allocate(sizeof *storage);
    CHECK(count <= COUNT_OF(storage->threads));
    CHECK(async_blocking_pool_init(&storage->pool, storage->threads, count) == 0);
    return &storage->pool;
}

static inline void blocking_free(async_blocking_pool_t *pool) {
    CHECK(async_blocking_pool_close(pool, ASYNC_FOREVER) == 0);
    free(pool);
}

static inline size_t threads_started(const async_blocking_pool_t *pool) {
    size_t started = 0;
    for (size_t i = 0; i < pool->count_; i++) started += pool->threads_[i].started_;
    return started;
}

/* A call of hold(), which returns `result` once `open`, or gives up if it `obeys` a cancel. */
typedef struct {
    int result;
    bool obeys;
    atomic_bool open, told;
    atomic_int entries;
    async_blocking_t future;
} call_t;

static inline int hold(void *data, const async_blocking_job_t *job) {
    call_t *call = data;
    call->entries++;
    for (unsigned tries = 0; !call->open; tries++) {
        if (async_blocking_job_is_cancelled(job)) call->told = true;
        if (call->told && call->obeys) return ASYNC_ECANCELED;
        async__backoff(tries);
    }
    return call->result;
}

static inline void call_queue(call_t *call, async_blocking_pool_t *pool) {
    async_context_t cx = async_context_noop();
    call->future = async_blocking(pool, hold, call);
    assert_pending(call->future, &cx);
}

static inline void call_start(call_t *call, async_blocking_pool_t *pool) {
    call_queue(call, pool);
    WAIT_UNTIL(call->entries > 0);
}

static inline int call_finish(call_t *call) {
    call->open = true;
    return async_block_on(&call->future.future);
}

/* Drops `future`, however long that takes, and returns its error. */
static inline int drop_fully(async_future_t *future) {
    async_context_t cx = async_context_noop();
    WAIT_UNTIL(async_future_drop(future, &cx) == ASYNC_READY);
    return future->error;
}

#endif
