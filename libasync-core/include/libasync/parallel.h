/* SPDX-License-Identifier: MIT */
/** @file
 * Children that run as tasks, on any executor: run-on and the parallel join.
 *
 *     self->count = count_primes(limit);
 *     AWAIT_TRY(self->run, async_run_on(&pool.executor, &self->count.future));
 *     use(self->count.out);
 *
 * A child is unpolled, and belongs to the other executor until its wrapper is Ready: do not read it
 * before then. It uses that executor's timers and I/O, and sees the locals of the await chain, so
 * their values must be fit for its thread. Inside a generator it sees none, since it may outlast
 * the request. The constructors may be called from anywhere.
 *
 * A child that never became a task, because the wrapper was dropped unpolled or the executor
 * refused it, is dropped by the task that awaits the wrapper.
 */
#ifndef LIBASYNC_PARALLEL_H
#define LIBASYNC_PARALLEL_H

#include <libasync/group.h>
#include <libasync/join.h>

ASYNC__BEGIN_DECLS

/** What async_join_parallel() needs for one child. It takes no initialising. */
typedef struct async_parallel_node_t {
    async_future_t future_;
    async_future_t *child_;
    struct async_join_parallel_t *join_;
    async_task_t task_;
} async_parallel_node_t;

/** See async_join_parallel(). */
typedef struct async_join_parallel_t {
    ASYNC_FUTURE(size_t);
    async_executor_t *executor_;
    async_futures_t children_;
    async_parallel_node_t *nodes_;
    const struct async__binding_t *locals_;
    size_t spawned_;
    int refusal_;
    async__lock_t lock_;
    async__tally_t tally_;
    async_group_t group_;
} async_join_parallel_t;

/**
 * Runs each of `children` as a task on `executor`. `mode`, `error` and `out` mean what they do for
 * async_join(). `nodes` has one element for each child, and is free again when the join is Ready.
 *
 * If the executor refuses a child, all are dropped, and `error` is ASYNC_ESHUTDOWN or, for NULL,
 * ASYNC_ENOEXECUTOR. A child that the executor aborts as it closes fails with ASYNC_ECANCELED.
 *
 * Dropped: aborts every child and waits for them. It still succeeds if all of them do.
 */
ASYNC__API ASYNC__MUST_USE async_join_parallel_t async_join_parallel(async_executor_t *executor,
                                                                     async_futures_t children,
                                                                     async_parallel_node_t *nodes,
                                                                     async_join_mode_t mode);

/** See async_run_on(). */
typedef struct async_run_on_t {
    ASYNC_FUTURE_VOID;
    async_future_t *child_;
    async_join_parallel_t join_;
    async_parallel_node_t node_;
} async_run_on_t;

/**
 * Runs `child` as a task on `executor`. `error` is the child's, and the result is in the child's
 * `out`. If the executor refuses it, the child is dropped, and `error` is ASYNC_ESHUTDOWN or, for
 * NULL, ASYNC_ENOEXECUTOR.
 *
 * Dropped: aborts the child and waits for it. A late success is reported.
 */
ASYNC__API ASYNC__MUST_USE async_run_on_t async_run_on(async_executor_t *executor,
                                                       async_future_t *child);

ASYNC__END_DECLS

#endif
