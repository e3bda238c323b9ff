/* SPDX-License-Identifier: MIT */
/* Task groups. The lock guards every member but the future's header.
 *
 * `busy_` counts the children that have not been through their release hook, and the aborts in
 * progress. The group finishes only at zero, so each of those may unlock it and come back.
 *
 * `waiters_` holds the futures of async_group_next(). A child's end wakes one of them, which hands
 * that turn on if it is dropped, and the last child's end wakes them all. The group's own future is
 * in no list: it keeps its waker in `waiter_`.
 */
#include "task.h"

enum { GROUP_PUBLIC_FLAGS = 0xFF, GROUP_ABORTED = 0x100, GROUP_CLOSED = 0x200 };

static async_task_t *task_of(async__link_t *link) {
    return link ? ASYNC_CONTAINER_OF(link, async_task_t, sibling_) : NULL;
}

/* Ends one unit of `busy_`, for a child if `child_ended`. It is entered with the lock held, and the
 * group may be gone after it. */
static void leave_and_unlock(async_group_t *group, bool child_ended) {
    async__wakes_t wakes = {0};
    ASYNC__ASSERT(group->busy_ > group->length_);
    if (--group->busy_ == 0) wakes.after = async__waker_mark(&group->waiter_.waker_);
    if (group->length_ == 0)
        async__wakes_add_all(&wakes, &group->waiters_);
    else if (child_ended && group->waiters_.first)
        async__wakes_add(&wakes, &group->waiters_, async__waiter_first(&group->waiters_));
    async__unlock_and_flush(&group->lock_, &wakes);
}

/* Each child moves to the back as it is aborted, so the walk keeps its place across an unlock. */
static void abort_children(async_group_t *group) {
    group->flags_ |= GROUP_ABORTED;
    for (size_t left = group->length_; left > 0 && group->running_.first; left--) {
        async__link_t *link = async__list_pop(&group->running_);
        async__list_push(&group->running_, link);
        async_waker_t after = async__task_mark_aborted(task_of(link));
        if (async_waker_is_noop(after)) continue;
        async__unlock(&group->lock_);
        async_waker_wake(after);
        async__lock(&group->lock_);
    }
}

void async_group_abort(async_group_t *group) {
    async__lock(&group->lock_);
    group->busy_++;
    if (!(group->flags_ & GROUP_ABORTED)) abort_children(group);
    leave_and_unlock(group, false);
}

static int group_admit(async_group_t *group, async_task_t *task, async_waker_t *after) {
    if (group->flags_ & GROUP_ABORTED) task_set_status(task, task_status(task) | TASK_ABORTED);
    int error = group->flags_ & GROUP_CLOSED
                    ? ASYNC_ECLOSED
                    : task->executor->ops->admit(task->executor, task, after);
    if (!error) {
        async__list_push(&group->running_, &task->sibling_);
        group->length_++;
        group->busy_++;
    }
    return error;
}

static bool group_finish(async_group_t *group, async_task_t *task) {
    async__lock(&group->lock_);
    async__lock(&task->lock_);
    if (!task->executor->ops->retire(task->executor, task)) {
        async__unlock(&task->lock_);
        async__unlock(&group->lock_);
        return false;
    }
    uint32_t status = task_status(task);
    const async_task_hooks_t *releaser = task_releaser(task);
    bool collect = group->flags_ & ASYNC_GROUP_COLLECT;
    if (!group->first_error_) group->first_error_ = task_failure(task, status);
    ASYNC__ASSERT(group->length_ > 0);
    group->length_--;
    async__list_remove(&group->running_, &task->sibling_);
    if (collect) async__list_push(&group->finished_, &task->sibling_);
    task_set_status(task, status | TASK_FINISHED | (collect ? 0 : TASK_CONSUMED));
    async__unlock(&task->lock_);

    if (group->first_error_ &&
        (group->flags_ & (ASYNC_GROUP_FAIL_FAST | GROUP_ABORTED)) == ASYNC_GROUP_FAIL_FAST)
        abort_children(group);
    if (!collect && releaser) {
        async__unlock(&group->lock_);
        task_release(task, releaser);
        async__lock(&group->lock_);
    }
    leave_and_unlock(group, true);
    return true;
}

/* Under the lock: hands out the handle of the child that finished first, or returns NULL. */
static async_task_t *pop_finished(async_group_t *group) {
    async_task_t *task = task_of(async__list_pop(&group->finished_));
    if (task) {
        task->join_ = NULL;
        task_set_status(task, task_status(task) & ~(uint32_t)TASK_GROUPED);
    }
    return task;
}

static async_poll_t group_poll(async_group_t *self, async_context_t *cx) {
    async_waker_t spare = async__clone_and_lock(&self->lock_, cx->waker);
    bool idle = self->busy_ == 0;
    if (idle)
        self->flags_ |= GROUP_CLOSED;
    else
        async__waker_swap(&self->waiter_.waker_, &spare);
    async__unlock_and_drop(&self->lock_, &spare);
    if (!idle) return ASYNC_PENDING;
    ASYNC__ASSERT(async_waker_is_noop(self->waiter_.waker_));

    for (;;) {
        async__lock(&self->lock_);
        async_task_t *task = pop_finished(self);
        async__unlock(&self->lock_);
        if (!task) break;
        (void)async_task_take(task);
    }
    if (self->first_error_) self->error = self->first_error_;
    return ASYNC_READY;
}

static async_poll_t group_drop(async_group_t *self, async_context_t *cx) {
    if (self->future.step == 0) async_group_abort(self);
    self->future.step = 1;
    return group_poll(self, cx);
}

ASYNC_LEAF(async_group_t, group_poll, group_drop);

async_group_t async_group(unsigned flags) {
    static const struct async__group_ops_t task_ops = {group_admit, group_finish};
    return ASYNC_NEW(async_group_t, .task_ops_ = &task_ops, .flags_ = flags & GROUP_PUBLIC_FLAGS);
}

int async_group_spawn(async_group_t *group, async_executor_t *executor, async_task_t *task,
                      async_future_t *future) {
    return async_spawn_with(executor, task, future, &(async_spawn_options_t){.group = group});
}

size_t async_group_length(async_group_t *group) {
    async__lock(&group->lock_);
    size_t length = group->length_;
    async__unlock(&group->lock_);
    return length;
}

static async_poll_t next_poll(async_group_next_t *self, async_context_t *cx) {
    async_group_t *group = self->group_;
    if (!async_context_spend(cx)) return ASYNC_PENDING;
    async_waker_t spare = async__clone_and_lock(&group->lock_, cx->waker);
    async__waiter_take_wake(&self->waiter_);
    self->out = pop_finished(group);
    bool done = true;
    if (self->out)
        self->error = 0;
    else if (!(group->flags_ & ASYNC_GROUP_COLLECT))
        self->error = ASYNC_EINVAL;
    else if (group->length_ == 0)
        self->error = ASYNC_EEMPTY;
    else
        done = false;
    if (done) async__waiter_leave(&group->waiters_, &self->waiter_);
    return async__end_poll(&group->lock_, done, &group->waiters_, &self->waiter_, &spare);
}

static async_poll_t next_drop(async_group_next_t *self, async_context_t *cx) {
    async_group_t *group = self->group_;
    async_waker_t next = async_waker_noop();
    (void)cx;
    if (async__lock_and_leave(&group->lock_, &group->waiters_, &self->waiter_) &&
        group->finished_.first)
        next = async__waiter_wake_first(&group->waiters_);
    async__end_drop(&group->lock_, &self->waiter_, next);
    return ASYNC_READY;
}

ASYNC_LEAF(async_group_next_t, next_poll, next_drop);

async_group_next_t async_group_next(async_group_t *group) {
    return ASYNC_NEW(async_group_next_t, .group_ = group);
}
