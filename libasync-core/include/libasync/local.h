/* SPDX-License-Identifier: MIT */
/** @file
 * The local executor: any number of tasks on one thread.
 *
 * It runs in rounds. A round polls the tasks that were awake when it began, once each, in spawn
 * order or, if asked, in wake order. While tasks stay runnable, it looks at timers and I/O after at
 * most 16 rounds, or after the round in which 64 polls or, with a timer armed, a millisecond have
 * passed. If another thread ended its last sleep, it spins for up to 50 microseconds before the
 * next, for as long as that pays.
 *
 * Spawns and wakes may come from any thread or interrupt handler. The calls below are for one
 * thread at a time, and those that run tasks return ASYNC_EDEADLK from inside one of its tasks.
 */
#ifndef LIBASYNC_LOCAL_H
#define LIBASYNC_LOCAL_H

#include <libasync/executor.h>
#include <libasync/park.h>

ASYNC__BEGIN_DECLS

/** A single-thread executor. It stays put from its initialisation until it is closed. */
typedef struct async_local_t {
    async_executor_t executor; /**< Spawn on this. */
    async_park_t *park_;
#if ASYNC__BOARD
    bool running_;
    /* Shared, under the lock. */
    uint8_t sleeping_;
    bool closed_;
    uint8_t unparking_;
    async__lock_t lock_;
    async_task_t *woken_;
    ASYNC__EXTENSION union {
        async__link_t live_; /* only `next` */
        ASYNC__EXTENSION struct {
            async__link_t *first_live_;
            uint32_t *wake_flag_;
        };
    };
    uintptr_t last_order_;
#else
    /* The running thread's. */
    async_task_t *first_ready_, *last_ready_, *polling_;
    async__list_t live_;
    size_t live_count_;
    uintptr_t last_order_, lowest_, highest_;
    size_t descents_, since_drivers_, polls_, wakes_, parks_;
    bool running_, woken_remotely_;
    uint8_t spin_penalty_, spins_to_skip_;
    /* Shared, under the lock. */
    async__lock_t lock_;
    ASYNC__ATOMIC(async_task_t *) first_inbox_;
    async_task_t *last_inbox_;
    size_t outside_wakes_;
    uint16_t unparking_;
    bool sleeping_, closed_;
#endif
#if ASYNC_HOSTED
    uintptr_t unsorted_; /* whether rounds are in wake order */
#endif
    ASYNC__SPARE(7)
} async_local_t;

/** Prepares an executor that sleeps through `park`, which it borrows until it is closed. */
ASYNC__API void async_local_init(async_local_t *local, async_park_t *park);

/** async_local_init() as a C initialiser, for a static executor. */
#define ASYNC_LOCAL_INIT(park) \
    { .executor = {&async__local_ops}, .park_ = (park) }

/** @cond PRIVATE */
ASYNC__EXPORTED extern const async_executor_ops_t async__local_ops;
/** @endcond */

#if ASYNC_HOSTED
/**
 * Before first use: has each round poll its tasks in the order in which they were spawned or first
 * woken for it. That saves sorting them, and serves first whoever has waited longest. Spawns and
 * wakes from outside its tasks and drivers keep their own order, and count from when it sees them.
 */
ASYNC__API void async_local_use_wake_order(async_local_t *local);
#endif

/** Runs one round, and neither sleeps nor looks at the drivers. Returns 0 or ASYNC_EDEADLK. */
ASYNC__API int async_local_round(async_local_t *local);

/**
 * Runs the drivers, sleeping for up to `timeout_ns` if no task is awake, and then one round.
 * Returns 0 or the park's error.
 */
ASYNC__API int async_local_turn(async_local_t *local, int64_t timeout_ns);

/** Runs until no task is left. Returns 0, or the park's error with the tasks still live. */
ASYNC__API int async_local_run(async_local_t *local);

/**
 * Runs `future` as a task, beside the others, until it has finished, and returns its `error`. If
 * the park fails, it drops the future and returns the park's error; it panics if that drop cannot
 * end either. After ASYNC_EDEADLK or ASYNC_ESHUTDOWN from this call the future is untouched.
 */
ASYNC__API int async_local_block_on(async_local_t *local, async_future_t *future);

/** How many tasks have been spawned and have not finished. */
ASYNC__API size_t async_local_live_count(async_local_t *local);

/**
 * Whether a task is awake for the next round. After a false answer, the next spawn or wake from
 * outside the executor calls the park's `unpark`, so the caller may sleep in a loop of its own.
 */
ASYNC__API bool async_local_has_ready(async_local_t *local);

/**
 * Refuses further spawns, aborts every task, and runs until their drops have ended. After 0 the
 * executor, its park and its tasks are free. After ASYNC_EBUSY, when `timeout_ns` has passed, or
 * an error of the park's, they are still in use: call it again.
 */
ASYNC__API int async_local_close(async_local_t *local, int64_t timeout_ns);

ASYNC__END_DECLS

#endif
