/* SPDX-License-Identifier: MIT */
/* A task's life on its executor: spawn, run, abort and finish. */
#include "task.h"
#include "panic.h"
#include <libasync/local.h>
#include FORM_SYSTEM_H

/* Each caller keeps only what its options need. */
__attribute__((always_inline)) static inline int spawn(async_executor_t *executor,
                                                       async_task_t *task, async_future_t *future,
                                                       const async_spawn_options_t *options) {
    if (!executor) return ASYNC_ENOEXECUTOR;
    uint32_t status = task_status(task);
    async_group_t *group = options->group;
    bool joined =
        !ASYNC__BOARD && ASYNC__LIKELY(status == TASK_JOINED); /* spares the tests below */
    if (!joined && (status_is_live(status) || status_is_uncollected(status)))
        async_panic(PANIC_FILE, __LINE__,
                    PANIC_TEXT(status_is_live(status)
                                   ? "spawned a live task: join it first"
                                   : "a group holds this task: use async_group_next",
                               "live task: join/async_group_next"));
    if (group && !group->task_ops_) {
        /* As an array it has its own section, which async_spawn() does not link. */
        static const char message[] = ASYNC__TEXT("zeroed group: assign it async_group()");
        async_panic(PANIC_FILE, __LINE__, message);
    }

    if (group) async__lock(&group->lock_);
    if (joined)
        async__lock(&task->lock_);
    else
        task_lock_for_spawn(task, status);
    task_prepare(task, executor, future, group, options);
    task_set_status(task, TASK_SPAWNED | (group               ? TASK_GROUPED
                                          : options->detached ? TASK_DETACHED
                                                              : 0));

    async_waker_t after = async_waker_noop();
    int error = group ? group->task_ops_->admit(group, task, &after)
                      : executor->ops->admit(executor, task, &after);
    if (error) task_set_status(task, TASK_REFUSED);
    async__unlock(&task->lock_);
    if (group) async__unlock(&group->lock_);
    async__wake_after(after);
    return error;
}

int async_spawn_with(async_executor_t *executor, async_task_t *task, async_future_t *future,
                     const async_spawn_options_t *options) {
    return spawn(executor, task, future, options);
}

#if ASYNC_HOSTED
ASYNC__NOINLINE int async__spawn_locked(async_executor_t *executor, async_task_t *task,
                                        async_future_t *future) {
    return spawn(executor, task, future, &(async_spawn_options_t){0});
}

int async_spawn(async_executor_t *executor, async_task_t *task, async_future_t *future) {
    if (executor && executor->ops == &async__local_ops)
        return async__local_spawn(executor, task, future);
    return async__spawn_locked(executor, task, future);
}
#else
int async_spawn(async_executor_t *executor, async_task_t *task, async_future_t *future) {
    static const async_spawn_options_t defaults = {NULL, NULL, false};
    return spawn(executor, task, future, &defaults);
}
#endif

static bool task_finish(async_task_t *task) {
    async__lock(&task->lock_);
    if (!task->executor->ops->retire(task->executor, task)) {
        async__unlock(&task->lock_);
        return false;
    }
    uint32_t status = task_status(task);
    ASYNC__ASSERT(status_is_live(status) && !(status & TASK_GROUPED));
    const async_task_hooks_t *releaser = task_releaser(task);
    const char *name = task->future->ops->name;
    int failure = task_failure(task, status);
    async_waker_t after =
        task->join_ ? async__waker_mark(&task->join_->waker_) : async_waker_noop();
    task_set_status(task, status | TASK_FINISHED);
    async__unlock(&task->lock_);

    async__wake_after(after);
    if (status & TASK_DETACHED) {
        if (failure) async__report_unhandled(name, failure);
        task_release(task, releaser);
    }
    return true;
}

static inline bool task_end(async_task_t *task, bool just_ended) {
    ASYNC__ASSERT(async_future_is_done(task->future));
    bool grouped = task_status(task) & TASK_GROUPED;
    if (just_ended && task->hooks_ && task->hooks_->complete)
        task->hooks_->complete(task, task->hooks_->data);
    if (grouped) return task->group_->task_ops_->finish(task->group_, task);
    return task_finish(task);
}

bool async__task_end(async_task_t *task, bool just_ended) {
    task_begin_full_end(task);
    return task_end(task, just_ended);
}

/* The library's executors make themselves current. This does it for a user's, so that the calls
 * which block can tell that they are inside a task. */
ASYNC__NOINLINE static bool run_as_current(async_task_t *task, async_context_t *cx) {
    swap_current(task->executor);
    bool finished = task_run_any(task, cx);
    swap_current(NULL);
    return finished;
}

bool async_task_run(async_task_t *task, async_context_t *cx) {
    if (ASYNC_HOSTED && ASYNC__UNLIKELY(!current_executor())) return run_as_current(task, cx);
    return task_run_any(task, cx);
}

async_waker_t async__task_mark_aborted(async_task_t *task) {
    async_waker_t after = async_waker_noop();
    uint32_t status = task_lock_if_spawned(task);
    if (!status) return after;
    if (!(status & (TASK_FINISHED | TASK_ABORTED))) {
        /* A zeroed future is polled even so, for the panic. A board's poll leaves that to this. */
        if (!ASYNC__BOARD || task->future->ops) task_set_status(task, status | TASK_ABORTED);
        async_waker_t waker = async_waker(&task->executor->ops->wake, (uintptr_t)task);
        after = async__waker_mark(&waker);
    }
    async__unlock(&task->lock_);
    return after;
}

void async_task_abort(async_task_t *task) { async__wake_after(async__task_mark_aborted(task)); }

bool async_task_is_finished(async_task_t *task) {
    if (!(task_status(task) & TASK_FINISHED)) return false;
    async__lock_barrier(&task->lock_);
    return true;
}

bool async_task_is_aborted(async_task_t *task) { return task_status(task) & TASK_ABORTED; }
