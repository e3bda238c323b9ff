/* SPDX-License-Identifier: MIT */
/* What the files of tasks, handles and groups share.
 *
 * A task's lock guards `status_` and `join_`. The status is also read without it: FINISHED is
 * stored last, so a reader who then sees the lock free knows that the executor has let go. From
 * there on the task belongs to the holder of its handle.
 *
 * Locks are taken in the order group, task, executor.
 */
#ifndef LIBASYNC_PRIVATE_TASK_H
#define LIBASYNC_PRIVATE_TASK_H

#include <libasync/executor.h>
#include <libasync/group.h>
#include <libasync/internal/wake.h>

enum {
    TASK_ABORTED = 1,
    TASK_FINISHED = 2,
    TASK_DETACHED = 4, /* nobody waits for the result */
    TASK_CONSUMED = 8, /* the result has been taken */
    TASK_GROUPED = 16, /* `group_` holds the handle */
    TASK_FLAGS = 255,
    TASK_SPAWNED = 0x7A5C3900 /* the other bits: a pattern that stale memory is unlikely to hold */
};

/* Reached through the group, so that a program without groups does not link them. */
struct async__group_ops {
    int (*admit)(async_group_t *group, async_task_t *task, async_waker_t *after);
    bool (*finish)(async_group_t *group, async_task_t *task);
};

#if ASYNC__BOARD

/* Whoever acts on a status passes through the critical section, which orders memory. */
static ASYNC__INLINE_ON_BOARDS uint32_t task_status(const async_task_t *task) {
    return async__load(&task->status_, RELAXED);
}

static ASYNC__INLINE_ON_BOARDS void task_set_status(async_task_t *task, uint32_t status) {
    async__store(&task->status_, status, RELAXED);
}

/* Ends a task of any kind. It is called under the task's lock, and releases it. */
bool async__task_end(async_task_t *task, bool just_ended);

/* Call it on giving a task hooks, a group or a join, or on detaching it. Firmware that does none of
 * these does not link what they need when a task ends. */
static inline void task_needs_full_end(async_task_t *task) { task->end_ = async__task_end; }

#else

static inline uint32_t task_status(const async_task_t *task) {
    return async__load(&task->status_, ACQUIRE);
}

static inline void task_set_status(async_task_t *task, uint32_t status) {
    async__store(&task->status_, status, RELEASE);
}

static inline void task_needs_full_end(async_task_t *task) { (void)task; }

#endif

static inline bool status_is_live(uint32_t status) {
    return (status & ~(uint32_t)(TASK_FLAGS & ~TASK_FINISHED)) == TASK_SPAWNED;
}

/* Whether the task has finished, and is on its group's list for async_group_next(). */
static inline bool status_is_uncollected(uint32_t status) {
    return (status & ~(uint32_t)TASK_ABORTED) == (TASK_SPAWNED | TASK_FINISHED | TASK_GROUPED);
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

/* Aborts, but leaves the second half of the wake to the caller. */
async_waker_t async__task_mark_aborted(async_task_t *task);

void async__report_unhandled(const char *name, int error);

#endif
