/* SPDX-License-Identifier: MIT */
/** @file
 * Tasks: futures that an executor runs on their own.
 *
 *     self->fetch = fetch(url);
 *     ASYNC_TRY(async_spawn(cx->executor, &self->task, &self->fetch.future));
 *     AWAIT_TRY(self->join, async_task_join(&self->task));
 *     use(self->fetch.out);
 *
 * The pointer to a task is its handle. It has one owner, who ends it by joining, taking or
 * detaching. A task and its future stay put from the spawn until the task has finished. With a
 * release hook, they are free only when that hook runs.
 *
 * Dropping a join detaches the task, which goes on running. So a task that is stored inside a
 * coroutine must be in a group that the coroutine's ASYNC_FINALLY drops, or be joined there.
 */
#ifndef LIBASYNC_TASK_H
#define LIBASYNC_TASK_H

#include <libasync/future.h>

ASYNC__BEGIN_DECLS

/** Callbacks for any number of tasks, which it must outlive. Either may be NULL. */
typedef struct async_task_hooks_t {
    /** Runs on the executor when the future has ended, before the task counts as finished. */
    void (*complete)(async_task_t *task, void *data);
    /** Runs last, when the task has finished and its handle has ended. It may free the task. */
    void (*release)(async_task_t *task, void *data);
    void *data; /**< Passed to both. */
} async_task_hooks_t;

/**
 * A task. Zero it before its first spawn; it can be spawned again once it has finished. It has no
 * spare words, because there may be millions.
 */
struct async_task_t {
    async_future_t *future;         /**< What it runs. Read-only. */
    async_executor_t *executor;     /**< Where it runs. Read-only. */
    async_task_t *next;             /**< The executor's, for its run queue. */
    ASYNC__ATOMIC(uintptr_t) state; /**< The executor's, for any purpose. */
    async__lock_t lock_;
    ASYNC__ATOMIC(uint32_t) status_;
#if ASYNC__BOARD
    bool (*end_)(async_task_t *task, bool just_ended);
#else
    /* One word for the library's executors. A spawn zeroes it. */
    union {
        ASYNC__ATOMIC(async_task_t *) inbox_next_;                /* a local executor's */
        ASYNC__ATOMIC(struct async__owned_tasks_t *) owner_list_; /* a pool's */
        intptr_t waker_clones_;                                   /* a simulation's */
    };
#endif
    async__link_t live_;
    const async_task_hooks_t *hooks_;
    union {
        struct async_task_join_t *join_;
        async_group_t *group_;
    };
    async__link_t sibling_;
};

/** How to spawn. Zeroed members are the defaults. */
typedef struct async_spawn_options_t {
    async_group_t *group;            /**< The group that takes the handle. */
    const async_task_hooks_t *hooks; /**< Callbacks for the task's end. */
    bool detached;                   /**< Nobody takes the handle. Ignored with a group. */
} async_spawn_options_t;

/**
 * Starts `future`, which is unpolled, as `task` on `executor`; `cx->executor` is the current one.
 * Callable from any thread or interrupt handler. It panics if the task is still live or awaits
 * async_group_next(), or if the group is zeroed.
 *
 * Returns 0, ASYNC_ESHUTDOWN if the executor is closing, ASYNC_ENOEXECUTOR if it is NULL, or
 * ASYNC_ECLOSED if the group has finished. After an error no hook runs, and the future is still the
 * caller's to drop.
 */
ASYNC__API ASYNC__MUST_USE int async_spawn_with(async_executor_t *executor, async_task_t *task,
                                                async_future_t *future,
                                                const async_spawn_options_t *options);

/** async_spawn_with() and the default options. */
ASYNC__API ASYNC__MUST_USE int async_spawn(async_executor_t *executor, async_task_t *task,
                                           async_future_t *future);

/**
 * Has the executor drop the task's future, unpolled if it has not started. It does nothing to a
 * task that is zeroed or finished. Callable from any thread or interrupt handler.
 */
ASYNC__API void async_task_abort(async_task_t *task);

/**
 * Ends the handle and lets the task run on; if it fails, the error goes to the hook of
 * async_unhandled_set_hook(). A detached task with no release hook can still be joined later. It
 * does nothing to a zeroed task or to one in a group. Callable from any thread.
 */
ASYNC__API void async_task_detach(async_task_t *task);

/** Whether the task has finished, its drop included. Callable from anywhere. */
ASYNC__API bool async_task_is_finished(async_task_t *task);

/** Whether an abort reached the task before it finished. Callable from anywhere. */
ASYNC__API bool async_task_is_aborted(async_task_t *task);

/** See async_task_join(). */
typedef struct async_task_join_t {
    ASYNC_FUTURE_VOID;
    async_task_t *task_;
    async_waker_t waker_;
    const void *from_;
    void *to_;
    size_t size_;
} async_task_join_t;

/**
 * Waits, on any executor, for the task to finish, and ends its handle. `error` is that of the
 * task's future; or ASYNC_ECONSUMED if the handle has ended, ASYNC_EBUSY if a group or another join
 * holds it, or ASYNC_EINVAL if the task was never spawned.
 *
 * Dropped: detaches the task.
 */
ASYNC__API ASYNC__MUST_USE async_task_join_t async_task_join(async_task_t *task);

/**
 * async_task_join() that on success copies `slot->out` to `*result` before the release hook frees
 * it. `slot` points to the task's future.
 */
#define async_task_join_into(task, slot, result) \
    async__task_join_into(task, ASYNC__OUTPUT(slot, result))

/**
 * async_task_join() without the wait: ASYNC_EINPROGRESS, and no effect, if the task has not
 * finished. Callable from any thread.
 */
#define async_task_take(task) async__task_take(task, NULL, NULL, 0)

/** async_task_take() that copies the output as async_task_join_into() does. */
#define async_task_take_into(task, slot, result) async__task_take(task, ASYNC__OUTPUT(slot, result))

/** @cond PRIVATE */
/* Subtracting the pointers, unevaluated, is an error unless their types agree. */
#define ASYNC__OUTPUT(slot, result) \
    &(slot)->out, (result), sizeof((slot)->out) + 0 * sizeof(&(slot)->out - (result))

ASYNC__API ASYNC__MUST_USE async_task_join_t async__task_join_into(async_task_t *task,
                                                                   const void *from, void *to,
                                                                   size_t size);
ASYNC__API int async__task_take(async_task_t *task, const void *from, void *to, size_t size);
ASYNC__EXPORTED extern const async_future_ops_t async__ops_async_task_join_t;

#if ASYNC__INLINE_FORM || defined(ASYNC__TASK_HOME)
ASYNC__CONSTRUCTOR(ASYNC__TASK_HOME)
async_task_join_t async__task_join_into(async_task_t *task, const void *from, void *to,
                                        size_t size) {
    /* With every member named, GCC stores straight to the slot, not through a zeroed copy. */
    return ASYNC_NEW(async_task_join_t, .task_ = task, .waker_ = {NULL, 0}, .from_ = from,
                     .to_ = to, .size_ = size);
}

ASYNC__CONSTRUCTOR(ASYNC__TASK_HOME)
async_task_join_t async_task_join(async_task_t *task) {
    return async__task_join_into(task, NULL, NULL, 0);
}
#endif
/** @endcond */

ASYNC__END_DECLS

#endif
