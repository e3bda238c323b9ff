/* SPDX-License-Identifier: MIT */
/** @file
 * The work-stealing pool: an executor on several threads.
 *
 *     static async_pool_worker_t workers[4];
 *     static async_pool_t pool;
 *     if (async_pool_init(&pool, workers, 4, NULL) != 0) return 1;
 *     int error = async_pool_block_on(&pool, &work.future);
 *     async_pool_close(&pool, ASYNC_FOREVER);
 *
 * A task runs on one thread at a time, but may move at any await. Idle workers sleep, and one of
 * them runs the timers and the I/O; busy workers look at those, and at tasks from outside, after
 * every 64 polls or, with a timer armed, every millisecond. While a worker is stuck in a task, the
 * others take over whatever waits for it.
 *
 * Spawns and wakes may come from any thread. The calls that block may too, but from inside a task
 * they return ASYNC_EDEADLK.
 */
#ifndef LIBASYNC_THREAD_POOL_H
#define LIBASYNC_THREAD_POOL_H

#include <libasync/dump.h>
#include <libasync/host.h>
#include <libasync/internal/thread.h>
#include <libasync/wait.h>

ASYNC__BEGIN_DECLS

/** @cond PRIVATE */
#ifndef ASYNC__RING_SIZE
#define ASYNC__RING_SIZE 256
#endif

/* Keeps apart what different threads write, without asking the caller for alignment. */
#define ASYNC__CACHE_GAP(name) char name[64]

typedef struct async__ring_t {
    ASYNC__ATOMIC(uintptr_t) head, tail;
    ASYNC__ATOMIC(async_task_t *) slots[ASYNC__RING_SIZE];
} async__ring_t;

typedef struct async__owned_tasks_t {
    async__lock_t lock;
    async__list_t tasks;
} async__owned_tasks_t;
/** @endcond */

/** What one worker needs. It takes no initialising, and is free when the pool is closed. */
typedef struct async_pool_worker_t {
    ASYNC__CACHE_GAP(gap0_);
    struct async_pool_t *pool_;
    async_task_t *running_;
    ASYNC__ATOMIC(const async_future_ops_t *) running_ops_;
    ASYNC__ATOMIC(uintptr_t) polls_, wakes_, parks_;
    bool requeue_, searching_, driving_;
    size_t watched_;
    uintptr_t watched_head_;
    async__thread_t thread_;
    uintptr_t searched_ns_; /* the clock's low bits */
    ASYNC__SPARE(3)
    ASYNC__CACHE_GAP(gap1_);
    async__link_t sleeper_;
    bool asleep_;
    async_host_park_t park_;
    ASYNC__CACHE_GAP(gap2_);
    async__owned_tasks_t owned_;
    ASYNC__CACHE_GAP(gap3_);
    async__ring_t ring_;
} async_pool_worker_t;

/** A pool. It stays put from its initialisation until it is closed. */
typedef struct async_pool_t {
    async_executor_t executor; /**< Spawn on this. */
    async_pool_worker_t *workers_;
    size_t worker_count_, started_;
    ASYNC__ATOMIC(uint32_t) closed_, stopping_;
    ASYNC__CACHE_GAP(gap0_);
    ASYNC__ATOMIC(uintptr_t) searching_, sleeping_, unparking_;
    size_t dumps_;
    ASYNC__ATOMIC(async_pool_worker_t *) driver_;
    async__lock_t idle_lock_;
    async__list_t sleepers_;
    async_wait_list_t idle_waiters_;
    ASYNC__CACHE_GAP(gap1_);
    async__lock_t inbox_lock_;
    ASYNC__ATOMIC(uintptr_t) inbox_length_, outside_wakes_;
    async_task_t *first_inbox_, *last_inbox_;
    ASYNC__CACHE_GAP(gap2_);
    async_host_park_t park_;
    async_timers_t timers_;
    uintptr_t generation_;
    uintptr_t inbox_spilled_; /* under the inbox's lock: it may hold tasks that a ring spilled */
    ASYNC__SPARE(6)
} async_pool_t;

/**
 * Starts `count` threads, one for each of `workers`. `driver` is a park on a real clock, such as a
 * reactor's, that the pool wraps in its timers and runs; with NULL it has timers only.
 *
 * Returns 0, ASYNC_EINVAL for no workers, or the system's refusal, after which there is nothing to
 * close.
 */
ASYNC__API ASYNC__MUST_USE int async_pool_init(async_pool_t *pool, async_pool_worker_t *workers,
                                               size_t count, async_park_t *driver);

/**
 * Runs `future` as a task on the pool, blocks until it has finished, and returns its `error`. After
 * ASYNC_EDEADLK or ASYNC_ESHUTDOWN from this call the future is untouched.
 */
ASYNC__API int async_pool_block_on(async_pool_t *pool, async_future_t *future);

/**
 * Blocks until no task is left, their hooks have returned and every worker sleeps. Returns 0, or
 * ASYNC_EBUSY once `timeout_ns` has passed.
 */
ASYNC__API int async_pool_wait_idle(async_pool_t *pool, int64_t timeout_ns);

/** The pool's counters, summed over its workers. Callable from any thread. */
ASYNC__API async_counters_t async_pool_counters(async_pool_t *pool);

/**
 * As async_local_dump(), from any thread, in a task or not. The tasks are held back while it
 * writes. One that a worker is polling shows only its type, and one that is spawned or put down
 * meanwhile may be missed. The writer must not wait for a task.
 */
ASYNC__API void async_pool_dump(async_pool_t *pool, const async_writer_t *writer);

/**
 * Refuses further spawns, aborts every task, keeps the driver running until their drops have ended,
 * and joins the threads. One thread at a time may call it. After 0 the pool, its workers and its
 * driver are free. After ASYNC_EBUSY, when `timeout_ns` has passed, they are in use: call it again.
 */
ASYNC__API int async_pool_close(async_pool_t *pool, int64_t timeout_ns);

ASYNC__END_DECLS

#endif
