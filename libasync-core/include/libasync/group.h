/* SPDX-License-Identifier: MIT */
/** @file
 * Task groups: tasks that cannot outlive their owner.
 *
 *     self->group = async_group(0);
 *     ASYNC_TRY(async_group_spawn(&self->group, cx->executor, &job->task, &job->work.future));
 *     AWAIT_TRY(self->group);
 *     ASYNC_FINALLY { AWAIT_DROP(self->group); }
 */
#ifndef LIBASYNC_GROUP_H
#define LIBASYNC_GROUP_H

#include <libasync/task.h>
#include <libasync/wait.h>

ASYNC__BEGIN_DECLS

/** Flags for async_group(). */
typedef enum async_group_flag_t {
    /** The first child to fail aborts the group. */
    ASYNC_GROUP_FAIL_FAST = 1,
    /** Finished children are kept for async_group_next(), not released at once. */
    ASYNC_GROUP_COLLECT = 2
} async_group_flag_t;

/** A set of tasks, and the future of their end. It stays put from the first spawn. */
struct async_group_t {
    ASYNC_FUTURE_VOID;
    const struct async__group_ops_t *task_ops_;
    async__lock_t lock_;
    unsigned flags_;
    int first_error_;
    size_t busy_, length_;
    async__list_t running_, finished_, waiters_;
    async_waiter_t waiter_;
    ASYNC__SPARE(2)
};

/**
 * An empty group, with `flags` from async_group_flag_t. Awaiting it waits until every child has
 * finished and been released; then it takes no more, and its memory and theirs is free. `error` is
 * that of the first child to fail other than by being aborted.
 *
 * Dropped: aborts the children and waits for them. So a timeout round a group drains it for a
 * limited time.
 */
ASYNC__API ASYNC__MUST_USE async_group_t async_group(unsigned flags);

/** async_spawn_with() into `group`, with no hooks. The children may be on any executors. */
ASYNC__API ASYNC__MUST_USE int async_group_spawn(async_group_t *group, async_executor_t *executor,
                                                 async_task_t *task, async_future_t *future);

/** Aborts every child, and any that is spawned later. Callable from any thread. */
ASYNC__API void async_group_abort(async_group_t *group);

/** How many children have not finished. Callable from any thread. */
ASYNC__API size_t async_group_length(async_group_t *group);

/** `out` is a child that has finished. */
typedef struct async_group_next_t {
    ASYNC_FUTURE_OWNED(async_task_t *);
    async_group_t *group_;
    async_waiter_t waiter_;
} async_group_next_t;

/**
 * Waits for the next child to finish, and hands over its handle: async_task_take() gives its error
 * and releases it. Fails with ASYNC_EEMPTY if no child is left, and with ASYNC_EINVAL if the group
 * lacks ASYNC_GROUP_COLLECT. The group must outlive this future. Of several that wait, a child's
 * end wakes the first, which holds that turn until it is polled or dropped.
 *
 * Dropped: has taken no child, and hands its turn on.
 */
ASYNC__API ASYNC__MUST_USE async_group_next_t async_group_next(async_group_t *group);

ASYNC__END_DECLS

#endif
