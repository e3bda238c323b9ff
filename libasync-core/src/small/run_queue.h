/* SPDX-License-Identifier: MIT */
/* The local executor's run queue on a board, where flash counts. A part of local.c.
 *
 * Every wake and spawn pushes its task on one stack, so interrupts are masked for a constant time.
 * A round takes the stack and sorts it unmasked. A task's `state` is its spawn order, shifted above
 * the QUEUED bit.
 *
 * On a board every lock is the critical section, so entering that is taking the executor's lock.
 */
#ifndef LIBASYNC_SMALL_RUN_QUEUE_H
#define LIBASYNC_SMALL_RUN_QUEUE_H

#include "../task.h"
#include "unpark.h"

enum { QUEUED = 1, ORDER_STEP = 2 };

/* In the critical section, as every mark is on a board. */
static async_waker_t local_mark(uintptr_t tag) {
    async_task_t *task = (async_task_t *)tag;
    async__task_check_wake(task);
    async_local_t *local = local_of(task->executor);
    if (!(task->state & QUEUED)) {
        task->state += QUEUED;
        task->next = local->woken_;
        local->woken_ = task;
    }
    return claim_unpark(local);
}

/* Called under the task's lock. */
static int local_admit(async_executor_t *executor, async_task_t *task, async_waker_t *after) {
    async_local_t *local = local_of(executor);
    if (local->closed_) return ASYNC_ESHUTDOWN;
    task->state = local->last_order_ += ORDER_STEP;
    async__link_t *older = local->live_.next;
    local->live_.next = &task->live_;
    task->live_ = (async__link_t){.next = older, .prev = &local->live_};
    if (older) older->prev = &task->live_;
    *after = local_mark((uintptr_t)task);
    return 0;
}

/* Called under the task's lock. */
static bool local_retire(async_executor_t *executor, async_task_t *task) {
    (void)executor;
    if (task->state & QUEUED) return false;
    async__link_t link = task->live_;
    ASYNC__ASSERT(link.prev->next == &task->live_);
    ASYNC__ASSERT(!link.next || link.next->prev == &task->live_);
    link.prev->next = link.next;
    if (link.next) link.next->prev = link.prev;
    return true;
}

/* An insertion sort into spawn order, in one pass if the tasks were woken in that order. */
static async_task_t *sort(async_task_t *stack) {
    async_task_t *sorted = NULL;
    while (stack) {
        async_task_t *task = stack;
        async_task_t **place = &sorted;
        stack = task->next;
        while (*place && (*place)->state < task->state) place = &(*place)->next;
        task->next = *place;
        *place = task;
    }
    return sorted;
}

static ASYNC__INLINE_ON_BOARDS void run_woken(async_local_t *local, async_context_t *cx) {
    uint32_t saved = async_critical_enter();
    async_task_t *next = local->woken_;
    local->woken_ = NULL;
    local->sleeping_ = false;
    async_critical_exit(saved);

    if (!next) return;
    if (next->next) next = sort(next);
    do {
        async_task_t *task = next;
        next = task->next;
        /* No waker writes to a task that is queued, so this needs no lock. */
        ASYNC__ASSERT(task->state & QUEUED);
        async__store(&task->state, task->state - QUEUED, SEQ_CST);
        task_run(task, cx, local_retire);
    } while (next);
}

/* Under the lock. */
static bool has_ready(async_local_t *local) { return local->woken_ != NULL; }

/* A step, or with a negative timeout only its round. As one function, it has saved its registers
 * before it sleeps, and not between an interrupt and the task. */
static int advance(async_local_t *local, async_context_t *cx, int64_t timeout_ns) {
    int error = 0;
    if (timeout_ns >= 0) {
        uint32_t saved = async_critical_enter();
        local->sleeping_ = !has_ready(local);
        if (has_ready(local)) timeout_ns = 0;
        async_critical_exit(saved);
        error = local->park_->ops->park(local->park_, timeout_ns);
    }
    if (!error) run_woken(local, cx);
    return error;
}

static ASYNC__INLINE_ON_BOARDS void run_round(async_local_t *local, async_context_t *cx) {
    (void)advance(local, cx, -1);
}

/* One step of a loop: the drivers, with a sleep if no task is ready, and then a round. */
static ASYNC__INLINE_ON_BOARDS int step(async_local_t *local, async_context_t *cx,
                                        int64_t timeout_ns) {
    return advance(local, cx, timeout_ns > 0 ? timeout_ns : 0);
}

static void prepare_to_run(async_local_t *local) { (void)local; }

static ASYNC__INLINE_ON_BOARDS void prepare_to_sleep(async_local_t *local) {
    uint32_t *flag = async__park_wake_flag(local->park_);
    if (flag) async__store(&local->wake_flag_, flag, RELAXED);
}

static void make_drivers_due(async_local_t *local) { (void)local; }

static bool has_tasks(async_local_t *local) {
    return async__load(&local->live_.next, RELAXED) != NULL;
}

/* Under the lock. The running thread may follow the list after the unlock. */
static async__link_t *first_live(async_local_t *local) { return local->live_.next; }

/* `first` is the answer of first_live(). */
static size_t count_live(const async_local_t *local, const async__link_t *first) {
    size_t count = 0;
    (void)local;
    for (; first; first = first->next) count++;
    return count;
}

#endif
