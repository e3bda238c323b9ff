/* SPDX-License-Identifier: MIT */
/* The three ends of a task's handle: take, join and detach. */
#define ASYNC__TASK_HOME ASYNC__HERE
#include "task.h"

/* Under the lock: why the handle cannot be taken now, or 0. */
static int check_takeable(const async_task_t *task, uint32_t status) {
    if (!(status & TASK_FINISHED)) return ASYNC_EINPROGRESS;
    if (status & TASK_CONSUMED) return ASYNC_ECONSUMED;
    return (status & TASK_GROUPED) || task->join_ ? ASYNC_EBUSY : 0;
}

int async__task_take(async_task_t *task, const void *from, void *to, size_t size) {
    uint32_t status = task_lock_if_spawned(task);
    if (!status) return ASYNC_EINVAL;
    int refusal = check_takeable(task, status);
    int error = refusal ? refusal : task->future->error;
    const async_task_hooks_t *releaser =
        refusal || (status & TASK_DETACHED) ? NULL : task_releaser(task);
    if (!refusal) task_set_status(task, status | TASK_CONSUMED);
    async__unlock(&task->lock_);

    if (!error && size) __builtin_memcpy(to, from, size);
    task_release(task, releaser);
    return error;
}

/* Detaches, on behalf of the join that holds the handle, or of the owner if `join` is NULL. */
static void detach(async_task_t *task, const async_task_join_t *join) {
    uint32_t status = task_lock_if_spawned(task);
    if (!status) return;
    bool held = !(status & (TASK_DETACHED | TASK_CONSUMED | TASK_GROUPED)) &&
                (!task->join_ || task->join_ == join);
    if (held) {
        task->join_ = NULL;
        task_needs_full_end(task);
        task_set_status(task, status | TASK_DETACHED);
    }
    bool last = held && (status & TASK_FINISHED);
    const async_task_hooks_t *releaser = last ? task_releaser(task) : NULL;
    int failure = last ? task_failure(task, status) : 0;
    const char *name = failure ? task->future->ops->name : NULL;
    async__unlock(&task->lock_);

    if (failure) async__report_unhandled(name, failure);
    task_release(task, releaser);
}

void async_task_detach(async_task_t *task) { detach(task, NULL); }

enum { JOIN_NEW, JOIN_WAITING };

/* Returns ASYNC_EINPROGRESS if the join now waits, 0 if the task has finished, or an error. */
static int join_register(async_task_join_t *self, async_waker_t waker) {
    async_task_t *task = self->task_;
    int outcome = ASYNC_EINPROGRESS;
    async_waker_t spare = async_waker_clone(waker);
    uint32_t status = task_lock_if_spawned(task);
    if (!status) {
        async_waker_drop(spare);
        return ASYNC_EINVAL;
    }
    if (status & TASK_FINISHED) {
        outcome = 0;
    } else if ((status & TASK_GROUPED) || (task->join_ && task->join_ != self)) {
        outcome = ASYNC_EBUSY;
    } else {
        task->join_ = self;
        task_needs_full_end(task);
        self->future.step = JOIN_WAITING;
        task_set_status(task, status & ~(uint32_t)TASK_DETACHED);
        async__waker_swap(&self->waker_, &spare);
    }
    async__unlock_and_drop(&task->lock_, &spare);
    return outcome;
}

/* It goes round again if another thread spawns the task anew between the two looks at it. */
ASYNC__NOINLINE static async_poll_t join_slowly(async_task_join_t *self, async_context_t *cx) {
    async_task_t *task = self->task_;
    int outcome;
    do {
        outcome = async_task_is_finished(task) ? 0 : join_register(self, cx->waker);
        if (outcome == ASYNC_EINPROGRESS) return ASYNC_PENDING;
        if (outcome) break;
        if (self->future.step == JOIN_WAITING) task->join_ = NULL;
        self->future.step = JOIN_NEW;
        outcome = async__task_take(task, self->from_, self->to_, self->size_);
    } while (outcome == ASYNC_EINPROGRESS);
    return async_future_finish(&self->future, outcome);
}

/* The usual join finds a task that has finished plainly, with nothing to copy, call or wait for.
 * A board's lock word does not tell whether it is held. */
static async_poll_t task_join_poll(async_task_join_t *self, async_context_t *cx) {
    if (ASYNC__BOARD) return join_slowly(self, cx);
    async_task_t *task = self->task_;
    if (task_status(task) != (TASK_SPAWNED | TASK_FINISHED) ||
        async__load(&task->lock_.word, ACQUIRE) || task->join_ || task->hooks_ || self->size_)
        return join_slowly(self, cx);
    task_set_status(task, TASK_JOINED);
    return async_future_finish(&self->future, task->future->error);
}

static async_poll_t task_join_drop(async_task_join_t *self, async_context_t *cx) {
    (void)cx;
    detach(self->task_, self);
    async__waker_clear(&self->waker_);
    return ASYNC_READY;
}

ASYNC__EXPORTED_WRAPPER(async_task_join_t, task_join_poll, task_join_drop, task_);
