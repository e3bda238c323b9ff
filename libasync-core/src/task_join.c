/* SPDX-License-Identifier: MIT */
/* The three ends of a task's handle: take, join and detach. */
#include "task.h"

int async__task_take(async_task_t *task, const void *from, void *to, size_t size) {
    if (!async_task_is_finished(task)) return task_status(task) ? ASYNC_EINPROGRESS : ASYNC_EINVAL;
    uint32_t status = task_status(task);
    if (status & TASK_CONSUMED) return ASYNC_ECONSUMED;
    if ((status & TASK_GROUPED) || task->join_) return ASYNC_EBUSY;

    int error = task->future->error;
    if (!error && size) __builtin_memcpy(to, from, size);
    task_set_status(task, status | TASK_CONSUMED);
    if (!(status & TASK_DETACHED)) task_release(task, task_releaser(task));
    return error;
}

/* Detaches, on behalf of the join that holds the handle, or of the owner if `join` is NULL. */
static void detach(async_task_t *task, const async_task_join_t *join) {
    async__lock(&task->lock_);
    uint32_t status = task_status(task);
    bool held = status && !(status & (TASK_DETACHED | TASK_CONSUMED | TASK_GROUPED)) &&
                (!task->join_ || task->join_ == join);
    if (held) {
        task->join_ = NULL;
        task_needs_full_end(task);
        task_set_status(task, status | TASK_DETACHED);
    }
    async__unlock(&task->lock_);
    if (!held || !(status & TASK_FINISHED)) return;

    const async_task_hooks_t *releaser = task_releaser(task);
    int failure = task_failure(task, status);
    if (failure) async__report_unhandled(task->future->ops->name, failure);
    task_release(task, releaser);
}

void async_task_detach(async_task_t *task) { detach(task, NULL); }

enum { JOIN_NEW, JOIN_WAITING };

/* Returns ASYNC_EINPROGRESS if the join now waits, 0 if the task has finished, or an error. */
static int join_register(async_task_join_t *self, async_waker_t waker) {
    async_task_t *task = self->task_;
    int outcome = ASYNC_EINPROGRESS;
    async_waker_t spare = async__clone_and_lock(&task->lock_, waker);
    uint32_t status = task_status(task);
    if (!status_is_live(status)) {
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

ASYNC__NOINLINE static async_poll_t join_slowly(async_task_join_t *self, async_context_t *cx) {
    async_task_t *task = self->task_;
    if (!async_task_is_finished(task)) {
        int outcome = join_register(self, cx->waker);
        if (outcome == ASYNC_EINPROGRESS) return ASYNC_PENDING;
        if (outcome) return async_future_finish(&self->future, outcome);
    }
    if (self->future.step == JOIN_WAITING) task->join_ = NULL;
    return async_future_finish(&self->future,
                               async__task_take(task, self->from_, self->to_, self->size_));
}

/* The usual join finds a task that has finished plainly, with nothing to copy, call or wait for.
 * A board's lock word does not tell whether it is held. */
static async_poll_t task_join_poll(async_task_join_t *self, async_context_t *cx) {
    if (ASYNC__BOARD) return join_slowly(self, cx);
    async_task_t *task = self->task_;
    if (task_status(task) != (TASK_SPAWNED | TASK_FINISHED) ||
        async__load(&task->lock_.word, ACQUIRE) || task->join_ || task->hooks_ || self->size_)
        return join_slowly(self, cx);
    task_set_status(task, TASK_SPAWNED | TASK_FINISHED | TASK_CONSUMED);
    return async_future_finish(&self->future, task->future->error);
}

static async_poll_t task_join_drop(async_task_join_t *self, async_context_t *cx) {
    (void)cx;
    detach(self->task_, self);
    async__waker_clear(&self->waker_);
    return ASYNC_READY;
}

ASYNC_WRAPPER(async_task_join_t, task_join_poll, task_join_drop, task_);

async_task_join_t async__task_join_into(async_task_t *task, const void *from, void *to,
                                        size_t size) {
    /* With every member named, GCC stores straight to the slot, not through a zeroed copy. */
    return ASYNC_NEW(async_task_join_t, .task_ = task, .waker_ = async_waker_noop(), .from_ = from,
                     .to_ = to, .size_ = size);
}

async_task_join_t async_task_join(async_task_t *task) {
    return async__task_join_into(task, NULL, NULL, 0);
}
