/* SPDX-License-Identifier: MIT */
/* The local executor's run queue where speed counts. A part of local.c.
 *
 * The running thread owns the ready queue and the live list, so its own wakes and spawns take no
 * lock. Everyone else appends to the inbox, under the lock, and each round begins by emptying that.
 *
 * A task's `state` is its spawn order, shifted above the QUEUED bit; it is 0 until the running
 * thread has seen the task. `inbox_next_` is non-NULL while it is in the inbox, where the last task
 * points to itself.
 */
#ifndef LIBASYNC_LOCAL_QUEUE_FAST_H
#define LIBASYNC_LOCAL_QUEUE_FAST_H

#include "current.h"
#include "local_unpark.h"
#include "task.h"

enum { QUEUED = 1, ORDER_STEP = 2 };

/* The drivers are looked at once this much has been charged: 1 a poll, and more for each round. */
enum { DRIVER_INTERVAL = 64, ROUND_CHARGE = 3 };

static uintptr_t state_of(const async_task_t *task) { return async__load(&task->state, RELAXED); }

static void make_ready(async_local_t *local, async_task_t *task, uintptr_t state) {
    async__store(&task->state, state | QUEUED, RELAXED);
    task->next = NULL;
    if (local->first_ready_) {
        if (state < state_of(local->last_ready_)) local->unsorted_ = true;
        local->last_ready_->next = task;
    } else {
        local->first_ready_ = task;
    }
    local->last_ready_ = task;
}

/* Puts a new task on the live list, and returns its state. Order 0 is skipped when it wraps. */
static uintptr_t adopt(async_local_t *local, async_task_t *task) {
    async__list_push(&local->live_, &task->live_);
    local->live_count_++;
    local->last_order_ += ORDER_STEP;
    return local->last_order_ ? local->last_order_ : ORDER_STEP;
}

/* Under the lock. */
static void empty_inbox(async_local_t *local) {
    async_task_t *task = async__load(&local->first_inbox_, RELAXED);
    async__store(&local->first_inbox_, NULL, RELAXED);
    while (task) {
        async_task_t *next = async__load(&task->inbox_next_, RELAXED);
        uintptr_t state = state_of(task);
        async__store(&task->inbox_next_, NULL, RELAXED);
        if (!(state & QUEUED)) make_ready(local, task, state ? state : adopt(local, task));
        task = next == task ? NULL : next;
    }
}

/* Empties the inbox. With `will_sleep`, it also asks for an unpark if no task is ready. */
static void collect(async_local_t *local, bool will_sleep) {
    async__lock(&local->lock_);
    empty_inbox(local);
    local->sleeping_ = will_sleep && !local->first_ready_;
    async__unlock(&local->lock_);
}

/* Under the lock. Returns the unpark to deliver, if one is due. */
static async_waker_t post(async_local_t *local, async_task_t *task) {
    if (async__load(&task->inbox_next_, RELAXED)) return async_waker_noop();
    async__store(&task->inbox_next_, task, RELAXED);
    if (async__load(&local->first_inbox_, RELAXED))
        async__store(&local->last_inbox_->inbox_next_, task, RELAXED);
    else
        async__store(&local->first_inbox_, task, RELAXED);
    local->last_inbox_ = task;
    return claim_unpark(local);
}

ASYNC__NOINLINE static async_waker_t mark_from_outside(async_local_t *local, async_task_t *task) {
    async__lock(&local->lock_);
    async_waker_t after = post(local, task);
    async__unlock(&local->lock_);
    return after;
}

static async_waker_t local_mark(uintptr_t tag) {
    async_task_t *task = (async_task_t *)tag;
    async_local_t *local = local_of(task->executor);
    if (!is_current(task->executor)) return mark_from_outside(local, task);
    uintptr_t state = state_of(task);
    if (state && !(state & QUEUED)) make_ready(local, task, state);
    return async_waker_noop();
}

ASYNC__NOINLINE static int admit_from_outside(async_local_t *local, async_task_t *task,
                                              async_waker_t *after) {
    async__lock(&local->lock_);
    bool closed = local->closed_;
    if (!closed) *after = post(local, task);
    async__unlock(&local->lock_);
    return closed ? ASYNC_ESHUTDOWN : 0;
}

static int local_admit(async_executor_t *executor, async_task_t *task, async_waker_t *after) {
    async_local_t *local = local_of(executor);
    if (!is_current(executor)) return admit_from_outside(local, task, after);
    if (local->closed_) return ASYNC_ESHUTDOWN;
    make_ready(local, task, adopt(local, task));
    return 0;
}

/* The future has unregistered and the task's lock keeps aborts out, so no wake can still come. */
static bool local_retire(async_executor_t *executor, async_task_t *task) {
    async_local_t *local = local_of(executor);
    if ((state_of(task) & QUEUED) || async__load(&task->inbox_next_, RELAXED)) return false;
    async__list_remove(&local->live_, &task->live_);
    local->live_count_--;
    return true;
}

/* Cuts off the ascending run that `*list` starts with, and returns it. */
static async_task_t *cut_run(async_task_t **list) {
    async_task_t *run = *list;
    async_task_t *last = run;
    if (!run) return NULL;
    while (last->next && state_of(last->next) >= state_of(last)) last = last->next;
    *list = last->next;
    last->next = NULL;
    return run;
}

/* A natural merge sort into spawn order: no recursion, and one pass for a nearly sorted queue. */
static async_task_t *sort(async_task_t *list) {
    for (size_t merges = 2; merges > 1;) {
        async_task_t *rest = list;
        async_task_t **tail = &list;
        for (merges = 0; rest; merges++) {
            async_task_t *a = cut_run(&rest);
            async_task_t *b = cut_run(&rest);
            while (a || b) {
                async_task_t **least = !b || (a && state_of(a) <= state_of(b)) ? &a : &b;
                *tail = *least;
                tail = &(*least)->next;
                *least = *tail;
            }
        }
    }
    return list;
}

static void run_round(async_local_t *local, async_context_t *cx) {
    if (async__load(&local->first_inbox_, RELAXED)) collect(local, false);
    async_task_t *next = local->unsorted_ ? sort(local->first_ready_) : local->first_ready_;
    local->first_ready_ = NULL;
    local->unsorted_ = false;

    size_t charge = (size_t)local->since_drivers_ + ROUND_CHARGE;
    for (; next; charge++) {
        async_task_t *task = next;
        next = task->next;
        async__store(&task->state, state_of(task) & ~(uintptr_t)QUEUED, RELAXED);
        async_task_run(task, cx);
    }
    local->since_drivers_ = (uint16_t)(charge < DRIVER_INTERVAL ? charge : DRIVER_INTERVAL);
}

/* Runs the drivers, and sleeps if no task is ready. */
static int drive(async_local_t *local, int64_t timeout_ns) {
    bool may_sleep = timeout_ns > 0 && !local->first_ready_;
    if (may_sleep) collect(local, true);
    local->since_drivers_ = 0;
    int error = async_park_wait(local->park_, may_sleep && !local->first_ready_ ? timeout_ns : 0);
    if (may_sleep) collect(local, false);
    return error;
}

/* One step of a loop: a round, after the drivers if it is their time or nothing else can run. */
static int step(async_local_t *local, async_context_t *cx, int64_t timeout_ns) {
    if (!local->first_ready_ && async__load(&local->first_inbox_, RELAXED)) collect(local, false);
    if (!local->first_ready_ || local->since_drivers_ >= DRIVER_INTERVAL) {
        int error = drive(local, timeout_ns);
        if (error) return error;
    }
    run_round(local, cx);
    return 0;
}

static void begin_visit(async_local_t *local) { collect(local, false); }

static void hasten_drivers(async_local_t *local) { local->since_drivers_ = DRIVER_INTERVAL; }

static bool has_tasks(async_local_t *local) {
    return local->live_count_ > 0 || async__load(&local->first_inbox_, RELAXED);
}

/* Under the lock. */
static bool has_ready(async_local_t *local) {
    empty_inbox(local);
    return local->first_ready_ != NULL;
}

/* Under the lock. The running thread may follow the list after the unlock. */
static async__link_t *first_live(async_local_t *local) {
    empty_inbox(local);
    return local->live_.first;
}

static size_t count_live(const async_local_t *local, const async__link_t *first) {
    (void)first;
    return local->live_count_;
}

#endif
