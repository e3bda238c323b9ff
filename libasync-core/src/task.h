/* SPDX-License-Identifier: MIT */
/* What the files of tasks, handles and groups share.
 *
 * A task's lock guards `status_` and `join_`. The status is also read without the lock, and a
 * reader who sees FINISHED may want to free the task, lock included. That is safe in two steps. The
 * executor stores FINISHED as the last thing that it does under the lock, and does not touch the
 * task after the unlock. The reader then waits until it sees the lock free. From there on the task
 * belongs to the holder of its handle.
 *
 * A task cannot finish while it is queued: the executor's `retire` refuses, and the task ends when
 * its turn comes. Nor can it be queued afterwards. Its future has given up every waker, and an
 * abort queues it only under the lock, having seen that it is live.
 *
 * A spawn holds the lock from before it changes the task until the executor has answered. So
 * whoever takes the lock finds a task that is either admitted or not live, and the task cannot
 * finish before its spawn has let go of it. Memory that no spawn has seen may hold anything in the
 * place of the lock, so nobody else takes it until the status shows that a spawn has been there.
 *
 * One spawn takes no lock: that of a zeroed or joined task on the local executor that this thread
 * is running. Nobody changes a task in either state, that executor cannot refuse it once it is seen
 * to be open, and it cannot run the task meanwhile. So storing the status last is enough.
 *
 * Locks are taken in the order group, task, executor.
 */
#ifndef LIBASYNC_PRIVATE_TASK_H
#define LIBASYNC_PRIVATE_TASK_H

#include "form.h"
#include <libasync/executor.h>
#include <libasync/group.h>
#include <libasync/internal/assert.h>
#include <libasync/internal/task.h>
#include <libasync/internal/wake.h>

enum {
    TASK_ABORTED = 1,
    TASK_FINISHED = ASYNC__STATUS_FINISHED,
    TASK_DETACHED = 4, /* nobody waits for the result */
    TASK_CONSUMED = 8, /* the result has been taken */
    TASK_GROUPED = 16, /* `group_` holds the handle */
    TASK_FLAGS = 255,
    TASK_SPAWNED = 0x7A5C3900, /* the other bits: a pattern that stale memory is unlikely to hold */
    TASK_JOINED = TASK_SPAWNED | TASK_FINISHED | TASK_CONSUMED, /* how most tasks are left */
    /* In place of the pattern after a refusal. It vouches for the lock, which on a board needs no
       value. */
    TASK_REFUSED = ASYNC__BOARD ? 0 : TASK_SPAWNED - (TASK_FLAGS + 1)
};

/* Reached through the group, so that a program without groups does not link them. */
struct async__group_ops_t {
    /* Called under the group's lock and the task's. */
    int (*admit)(async_group_t *group, async_task_t *task, async_waker_t *after);
    bool (*finish)(async_group_t *group, async_task_t *task);
};

/* Whether the task is live or has finished. */
static inline bool status_is_spawned(uint32_t status) {
    return (status & ~(uint32_t)TASK_FLAGS) == TASK_SPAWNED;
}

static inline bool status_is_live(uint32_t status) {
    return !((status ^ TASK_SPAWNED) & ~(uint32_t)(TASK_FLAGS & ~TASK_FINISHED));
}

/* Whether the task has finished, and is on its group's list for async_group_next(). */
static inline bool status_is_uncollected(uint32_t status) {
    return (status ^ TASK_SPAWNED) - (TASK_FINISHED | TASK_GROUPED) <= TASK_ABORTED;
}

/* The error of a task that has ended, unless it is only the echo of an abort. */
static inline int task_failure(const async_task_t *task, uint32_t status) {
    int error = task->future->error;
    return error == ASYNC_ECANCELED && (status & TASK_ABORTED) ? 0 : error;
}

/* Call it before storing FINISHED: with no release hook, that frees the task's hooks as well. */
static inline const async_task_hooks_t *task_releaser(const async_task_t *task) {
    return task->hooks_ && task->hooks_->release ? task->hooks_ : NULL;
}

static inline void task_release(async_task_t *task, const async_task_hooks_t *releaser) {
    if (releaser) releaser->release(task, releaser->data);
}

static inline void task_lend_context(async_task_t *task, async_executor_t *executor,
                                     const async_executor_ops_t *ops, async_context_t *cx) {
    ASYNC__ASSERT(status_is_live(async__load(&task->status_, RELAXED)));
    ASYNC__ASSERT(task->executor == executor && executor->ops == ops);
    cx->waker = async_waker(&ops->wake, (uintptr_t)task);
    cx->executor = executor;
    cx->budget = ASYNC_BUDGET;
}

/* Ends a task of any kind, whose future is done. Returns false if it is still queued. */
bool async__task_end(async_task_t *task, bool just_ended);

#include FORM_TASK_H

/* Fills in a task that is being spawned, but for its status and its lock. */
__attribute__((always_inline)) static inline void
task_prepare(async_task_t *task, async_executor_t *executor, async_future_t *future,
             async_group_t *group, const async_spawn_options_t *options) {
    task->future = future;
    task->executor = executor;
    task->next = NULL;
    task->hooks_ = options->hooks;
    task->group_ = group;
    async__store(&task->state, 0, RELAXED);
    task_reset(task, group, options);
}

#if ASYNC_HOSTED
/* async_spawn() on a local executor, and on any. */
int async__local_spawn(async_executor_t *executor, async_task_t *task, async_future_t *future);
int async__spawn_locked(async_executor_t *executor, async_task_t *task, async_future_t *future);
#endif

/* Takes the task's lock and returns its status, or returns 0, unlocked, if it is not spawned. */
static inline uint32_t task_lock_if_spawned(async_task_t *task) {
    if (!status_is_spawned(task_status(task))) return 0;
    async__lock(&task->lock_);
    uint32_t status = task_status(task);
    if (status_is_spawned(status)) return status;
    async__unlock(&task->lock_);
    return 0;
}

/* Aborts, but leaves the second half of the wake to the caller. */
async_waker_t async__task_mark_aborted(async_task_t *task);

void async__report_unhandled(const char *name, int error);

#endif
