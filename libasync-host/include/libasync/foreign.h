/* SPDX-License-Identifier: MIT */
/** @file
 * Foreign loops: tasks that run inside somebody else's event loop, on its thread.
 *
 *     static const async_foreign_ops_t ops = {.schedule = post_a_dispatch, .released = quit};
 *     int error = async_foreign_register(&foreign, &ops, loop);
 *     if (!error) error = async_spawn(&foreign.executor, &task, &work.future);
 *
 * The library asks the loop for a dispatch when a task is awake, and never otherwise. Tasks have
 * timers and no reactor. Spawns and wakes may come from any thread; the calls below are for the
 * loop's.
 */
#ifndef LIBASYNC_FOREIGN_H
#define LIBASYNC_FOREIGN_H

#include <libasync/host_park.h>
#include <libasync/internal/thread.h>
#include <libasync/local.h>
#include <libasync/timers.h>

ASYNC__BEGIN_DECLS

/** What a loop supplies. Each callback is given the `data` of async_foreign_register(). */
typedef struct async_foreign_ops_t {
    /**
     * Has the loop call async_foreign_dispatch() once, later, on its own thread. It is called from
     * any thread, and not again until that dispatch. It must not wait for the loop, call the
     * library or fail.
     */
    void (*schedule)(void *data);
    /**
     * Has the loop call async_foreign_timer_fired() once, `timeout_ns` from now, in place of any
     * earlier setting. ASYNC_FOREVER only clears the timer. Firing early does no harm. It is called
     * on the loop's thread. With NULL, one helper thread serves all the timers.
     */
    void (*set_timer)(void *data, int64_t timeout_ns);
    /** The clock of `set_timer`, as async_park_ops_t::now. NULL is async_host_now(). */
    int64_t (*now)(void *data);
    /**
     * Ends async_foreign_unregister(), on the loop's thread: every task has finished, the timer is
     * clear, no dispatch is owed, and no other callback is running or will run. It may free the
     * async_foreign_t and these operations. It may be NULL.
     */
    void (*released)(void *data);
    ASYNC__SPARE(4)
} async_foreign_ops_t;

/** An executor in a foreign loop. It stays put from its registration until `released` is called. */
typedef struct async_foreign_t {
    ASYNC__EXTENSION union {
        async_executor_t executor; /**< Spawn on this. */
        async_local_t local_;
    };
    const async_foreign_ops_t *ops_;
    void *data_;
    async_park_t park_;
    ASYNC__ATOMIC(uint32_t) scheduled_;
    uint8_t phase_;
    bool dispatching_;
    /* With the loop's timer. */
    int64_t last_now_ns_, armed_for_ns_;
    /* Without it. */
    async_host_park_t helper_park_;
    async__thread_t helper_;
    ASYNC__ATOMIC(uint32_t) helper_stops_;
    async_timers_t timers_;
    uintptr_t generation_;
    ASYNC__SPARE(7)
} async_foreign_t;

/**
 * Prepares `foreign`, which borrows `ops`, and calls none of them yet.
 *
 * Returns 0; ASYNC_EINVAL if there is no `schedule`, or a `now` without a `set_timer`; or the
 * system's error if the helper thread cannot start. After an error there is nothing to unregister.
 */
ASYNC__API ASYNC__MUST_USE int async_foreign_register(async_foreign_t *foreign,
                                                      const async_foreign_ops_t *ops, void *data);

/**
 * Answers `schedule`: polls the tasks that are awake, once each, and schedules again if any still
 * is. It never sleeps. From inside a dispatch, or after `released`, it does nothing.
 *
 * A loop may also call it unasked. That counts as the answer to a `schedule` that is outstanding,
 * so such a loop withdraws its own pending call before it frees `foreign`.
 */
ASYNC__API void async_foreign_dispatch(async_foreign_t *foreign);

/** Answers `set_timer`. It runs no task, and schedules the dispatch that will. */
ASYNC__API void async_foreign_timer_fired(async_foreign_t *foreign);

/**
 * Begins the end, and returns at once. The next dispatch refuses further spawns and aborts every
 * task; the loop keeps running until their drops have ended, and a last dispatch calls `released`.
 * Callable from a task or a task's hook, and more than once.
 */
ASYNC__API void async_foreign_unregister(async_foreign_t *foreign);

ASYNC__END_DECLS

#endif
