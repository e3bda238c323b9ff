/* SPDX-License-Identifier: MIT */
/* Running a task where speed counts. A part of task.h. */
#ifndef LIBASYNC_FAST_TASK_H
#define LIBASYNC_FAST_TASK_H

static inline uint32_t task_status(const async_task_t *task) {
    return async__load(&task->status_, ACQUIRE);
}

static inline void task_set_status(async_task_t *task, uint32_t status) {
    async__store(&task->status_, status, RELEASE);
}

/* The full end is always linked, and is called with no lock held. */
static inline void task_needs_full_end(async_task_t *task) { (void)task; }
static inline void task_begin_full_end(async_task_t *task) { (void)task; }

/* `status` is the task's. Unless a spawn wrote that, nobody else can be at the lock. */
static ASYNC__INLINE void task_lock_for_spawn(async_task_t *task, uint32_t status) {
    if ((status & ~(uint32_t)(TASK_FLAGS | (TASK_SPAWNED ^ TASK_REFUSED))) == TASK_REFUSED)
        async__lock(&task->lock_);
    else
        async__lock_init_held(&task->lock_);
}

static inline void task_reset(async_task_t *task, const async_group_t *group,
                              const async_spawn_options_t *options) {
    (void)group;
    (void)options;
    async__store(&task->inbox_next_, NULL, RELAXED);
}

/* async_task_run(), for an executor that knows its own `ops`. */
static ASYNC__INLINE bool task_run(async_task_t *task, async_executor_t *executor,
                                   const async_executor_ops_t *ops, async_context_t *cx) {
    async_future_t *future = task->future;
    if (ASYNC__UNLIKELY(async_future_is_done(future))) return async__task_end(task, false);
    if (!future->ops) async__future_misused(future);
    task_lend_context(task, executor, ops, cx);
    if (ASYNC__UNLIKELY(task_status(task) & TASK_ABORTED)) {
        if (async_future_drop(future, cx) == ASYNC_PENDING) return false;
    } else {
        if (future->ops->poll(future, cx) == ASYNC_PENDING) return false;
        async__future_end(future, 0);
    }

    /* The usual end: no hook, no group, a free lock, and a handle whose owner has yet to ask. */
    if (task->hooks_ || (task_status(task) & (TASK_GROUPED | TASK_DETACHED)) ||
        !async__try_lock(&task->lock_))
        return async__task_end(task, true);
    bool plain = task_status(task) == TASK_SPAWNED && !task->join_;
    bool retired = plain && ops->retire(executor, task);
    if (retired) task_set_status(task, TASK_SPAWNED | TASK_FINISHED);
    async__unlock(&task->lock_);
    return plain ? retired : async__task_end(task, true);
}

static ASYNC__INLINE bool task_run_any(async_task_t *task, async_context_t *cx) {
    return task_run(task, task->executor, task->executor->ops, cx);
}

#endif
