/* SPDX-License-Identifier: MIT */
/* Running a task on a board, where flash counts. A part of task.h. */
#ifndef LIBASYNC_SMALL_TASK_H
#define LIBASYNC_SMALL_TASK_H

/* Whoever acts on a status passes through the critical section, which orders memory. */
static ASYNC__INLINE_ON_BOARDS uint32_t task_status(const async_task_t *task) {
    return async__load(&task->status_, RELAXED);
}

static ASYNC__INLINE_ON_BOARDS void task_set_status(async_task_t *task, uint32_t status) {
    async__store(&task->status_, status, RELAXED);
}

/* Call it on giving a task hooks, a group or a join, or on detaching it. Firmware that does none of
 * these does not link what they need when a task ends. */
static inline void task_needs_full_end(async_task_t *task) { task->end_ = async__task_end; }

static ASYNC__INLINE_ON_BOARDS void task_lock_for_spawn(async_task_t *task, uint32_t status) {
    (void)status;
    async__lock(&task->lock_);
}

static ASYNC__INLINE_ON_BOARDS void task_reset(async_task_t *task, const async_group_t *group,
                                               const async_spawn_options_t *options) {
    task->end_ = NULL;
    if (group || options->hooks || options->detached) task_needs_full_end(task);
}

/* `end_` is read and called under the task's lock, which the full end must first release. */
static ASYNC__INLINE_ON_BOARDS void task_begin_full_end(async_task_t *task) {
    async__unlock(&task->lock_);
}

/* `retire` is one that does without its executor, or NULL to use the task's own. */
static ASYNC__INLINE_ON_BOARDS bool task_run(async_task_t *task, async_context_t *cx,
                                             bool (*retire)(async_executor_t *, async_task_t *)) {
    async_future_t *future = task->future;
    bool running = false;
    if (!async_future_is_done(future)) {
        task_lend_context(task, task->executor, task->executor->ops, cx);
        bool drop = task_status(task) & TASK_ABORTED;
        if (async__future_advance(future, cx, drop) == ASYNC_PENDING) return false;
        running = true;
    }
    async__lock(&task->lock_);
    if (task->end_) return task->end_(task, running);
    bool retired = retire ? retire(NULL, task) : task->executor->ops->retire(task->executor, task);
    if (retired) task_set_status(task, task_status(task) | TASK_FINISHED);
    async__unlock(&task->lock_);
    return retired;
}

#define task_run_any(task, cx) task_run(task, cx, NULL)

#endif
