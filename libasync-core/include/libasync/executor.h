/* SPDX-License-Identifier: MIT */
/** @file
 * The executor interface, for writing an executor of your own.
 *
 * An executor embeds an async_executor_t, queues the tasks that it admits and that are woken, and
 * calls async_task_run() on each, never on two threads at once for one task. `task->next` and
 * `task->state` are its own, and zero at admission.
 *
 * The three operations can be called from any thread and under a lock of the library's. They must
 * not block, and must not call the library.
 */
#ifndef LIBASYNC_EXECUTOR_H
#define LIBASYNC_EXECUTOR_H

#include <libasync/task.h>

ASYNC__BEGIN_DECLS

/** What an executor implements. */
typedef struct async_executor_ops_t {
    /** The target of its tasks' wakers. Set `mark`, to queue the task whose address is the tag. */
    async_wake_target_t wake;
    /**
     * Queues a new task and returns 0, or returns ASYNC_ESHUTDOWN. It may store a waker in `after`,
     * to be woken outside the locks.
     */
    int (*admit)(async_executor_t *executor, async_task_t *task, async_waker_t *after);
    /**
     * Called within async_task_run() when the future has ended. Forgets the task and returns true,
     * or returns false if a wake has left it in a queue, to be asked again at its next run.
     */
    bool (*retire)(async_executor_t *executor, async_task_t *task);
    ASYNC__SPARE(3)
} async_executor_ops_t;

/** What tasks are spawned on. */
struct async_executor_t {
    const async_executor_ops_t *ops; /**< The implementation. */
};

/**
 * Polls the task once, or drops it if it was aborted. The caller supplies the drivers in `cx`, and
 * this sets the waker, the executor and the budget. Returns true if the task has finished, after
 * which its memory may already be gone. Within it, the calls that block return ASYNC_EDEADLK.
 */
ASYNC__API bool async_task_run(async_task_t *task, async_context_t *cx);

ASYNC__END_DECLS

#endif
