/* SPDX-License-Identifier: MIT */
/* The local executor's run queue where speed counts. A part of local.c.
 *
 * The running thread owns the ready queue and the live list, so its own wakes and spawns take no
 * lock. Everyone else appends to the inbox, under the lock, and each round begins by emptying that.
 *
 * A task's `state` is its spawn order, shifted above the QUEUED bit; it is 0 until the running
 * thread has seen the task. `inbox_next_` is non-NULL while it is in the inbox, where the last task
 * points to itself.
 *
 * A task may be in the inbox and in the ready queue at once. Only the running thread sets QUEUED,
 * so it sees that when it drains the inbox, and queues the task once. It clears QUEUED before the
 * poll, so a wake during the poll queues the task again. Its unlocked read of the inbox is only a
 * hint: before it sleeps it looks again under the lock, as unpark.h explains.
 */
#ifndef LIBASYNC_FAST_RUN_QUEUE_H
#define LIBASYNC_FAST_RUN_QUEUE_H

#include "../task.h"
#include "sort.h"
#include "unpark.h"

enum { QUEUED = 1, ORDER_STEP = 2 };

/* The drivers are looked at once this much has been charged: 1 a poll, and more for each round. */
enum { DRIVER_INTERVAL = 64, ROUND_CHARGE = 3 };

/* A spin must outlast the waking of a thread. It reads the clock after so many pauses. */
enum { SPIN_NS = 50000, SPIN_PAUSES = 64 };

static inline bool in_spawn_order(const async_local_t *local) {
#if ASYNC_HOSTED
    return !local->unsorted_;
#else
    (void)local;
    return true;
#endif
}

/* The ready queue is a series of ascending runs, and one has just ended. */
static inline void note_descent(async_local_t *local, uintptr_t from, uintptr_t to) {
    if (local->descents_ == 0 || to < local->lowest_) local->lowest_ = to;
    if (local->descents_ == 0 || from > local->highest_) local->highest_ = from;
    local->descents_++;
}

ASYNC__NOINLINE static async_task_t *sort(async_local_t *local, async_task_t *first) {
    size_t runs = local->descents_ + 1;
    note_descent(local, state_of(local->last_ready_), state_of(first));
    local->descents_ = 0;
    return runs <= FEW_RUNS ? merge_sort(first)
                            : bucket_sort(first, local->lowest_, local->highest_, runs);
}

static ASYNC__INLINE void make_ready(async_local_t *local, async_task_t *task, uintptr_t state) {
    ASYNC__ASSERT(!(state & QUEUED) && state != 0);
    async__store(&task->state, state | QUEUED, RELAXED);
    task->next = NULL;
    async_task_t *last = local->last_ready_;
    local->last_ready_ = task;
    if (!local->first_ready_) {
        local->first_ready_ = task;
        return;
    }
    ASYNC__ASSERT(!last->next);
    last->next = task;
    if (in_spawn_order(local) && ASYNC__UNLIKELY(state < state_of(last)))
        note_descent(local, state_of(last), state);
}

/* Puts a new task on the live list, and returns its state. Order 0 is skipped when it wraps. */
static ASYNC__INLINE uintptr_t add_live(async_local_t *local, async_task_t *task) {
    async__list_push(&local->live_, &task->live_);
    local->live_count_++;
    local->last_order_ += ORDER_STEP;
    return local->last_order_ ? local->last_order_ : ORDER_STEP;
}

/* Under the lock. */
static void drain_inbox_locked(async_local_t *local) {
    async_task_t *task = async__load(&local->first_inbox_, RELAXED);
    async__store(&local->first_inbox_, NULL, RELAXED);
    while (task) {
        async_task_t *next = async__load(&task->inbox_next_, RELAXED);
        ASYNC__ASSERT(next && (next == task) == (task == local->last_inbox_));
        uintptr_t state = state_of(task);
        async__store(&task->inbox_next_, NULL, RELAXED);
        if (!(state & QUEUED)) make_ready(local, task, state ? state : add_live(local, task));
        task = next == task ? NULL : next;
    }
}

/* Empties the inbox. With `will_sleep`, it also asks for an unpark if no task is ready. */
ASYNC__NOINLINE static void drain_inbox(async_local_t *local, bool will_sleep) {
    async__lock(&local->lock_);
    drain_inbox_locked(local);
    local->sleeping_ = will_sleep && !local->first_ready_;
    async__unlock(&local->lock_);
}

/* Under the lock. Returns the unpark to deliver, if one is due. */
static async_waker_t push_inbox(async_local_t *local, async_task_t *task) {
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
    local->outside_wakes_++;
    async_waker_t after = push_inbox(local, task);
    async__unlock(&local->lock_);
    return after;
}

static async_waker_t local_mark(uintptr_t tag) {
    async_task_t *task = (async_task_t *)tag;
    async__task_check_wake(task);
    async_local_t *local = local_of(task->executor);
    if (!is_current(task->executor)) return mark_from_outside(local, task);
    uintptr_t state = state_of(task);
    local->wakes_++;
    if (state && !(state & QUEUED)) make_ready(local, task, state);
    return async_waker_noop();
}

ASYNC__NOINLINE static int admit_from_outside(async_local_t *local, async_task_t *task,
                                              async_waker_t *after) {
    async__lock(&local->lock_);
    bool closed = local->closed_;
    if (!closed) *after = push_inbox(local, task);
    async__unlock(&local->lock_);
    return closed ? ASYNC_ESHUTDOWN : 0;
}

static int local_admit(async_executor_t *executor, async_task_t *task, async_waker_t *after) {
    async_local_t *local = local_of(executor);
    if (!is_current(executor)) return admit_from_outside(local, task, after);
    if (local->closed_) return ASYNC_ESHUTDOWN;
    make_ready(local, task, add_live(local, task));
    return 0;
}

#if ASYNC_HOSTED
/* task.h says why this needs no lock. */
int async__local_spawn(async_executor_t *executor, async_task_t *task, async_future_t *future) {
    async_local_t *local = local_of(executor);
    uint32_t status = task_status(task);
    if (!is_current(executor) || local->closed_ || (status != TASK_JOINED && status != 0))
        return async__spawn_locked(executor, task, future);
    if (status == 0) async__store(&task->lock_.word, 0, RELAXED);
    task_prepare(task, executor, future, NULL, &(async_spawn_options_t){0});
    make_ready(local, task, add_live(local, task));
    task_set_status(task, TASK_SPAWNED);
    return 0;
}
#endif

/* The future has unregistered and the task's lock keeps aborts out, so no wake can still come. */
static inline bool local_retire(async_executor_t *executor, async_task_t *task) {
    async_local_t *local = local_of(executor);
    if ((state_of(task) & QUEUED) || async__load(&task->inbox_next_, RELAXED)) return false;
    async__list_remove(&local->live_, &task->live_);
    ASYNC__ASSERT(local->live_count_ > 0);
    local->live_count_--;
    return true;
}

static bool inbox_has_tasks(async_local_t *local) {
    return async__load(&local->first_inbox_, RELAXED);
}

static ASYNC__INLINE void poll_ready(async_local_t *local, async_context_t *cx) {
    ASYNC__ASSERT(local->running_ && !local->polling_);
    async_task_t *next = local->first_ready_;
    local->first_ready_ = NULL;
    if (ASYNC__UNLIKELY(local->descents_)) next = sort(local, next);

    size_t polls = 0;
    for (; next; polls++) {
        async_task_t *task = next;
        next = task->next;
        ASYNC__ASSERT(state_of(task) & QUEUED);
        ASYNC__ASSERT(!next || !in_spawn_order(local) || state_of(task) <= state_of(next));
        async__store(&task->state, state_of(task) & ~(uintptr_t)QUEUED, RELAXED);
        local->polling_ = task;
        task_run(task, &local->executor, &async__local_ops, cx);
    }
    local->polling_ = NULL;
    local->polls_ += polls;
    local->since_drivers_ += polls + ROUND_CHARGE;
    if (end_timers_round(local->park_)) local->since_drivers_ = DRIVER_INTERVAL;
}

ASYNC__NOINLINE static void run_round(async_local_t *local, async_context_t *cx) {
    if (inbox_has_tasks(local)) drain_inbox(local, false);
    poll_ready(local, cx);
}

/* Watches the inbox for up to SPIN_NS. A long watch makes the drivers due. */
static bool spin(async_local_t *local) {
    for (int64_t start_ns = -1, last_ns = -1;;) {
        for (int i = 0; i < SPIN_PAUSES; i++) {
            if (inbox_has_tasks(local)) return true;
            async__backoff(0);
        }
        int64_t now_ns = async_park_now(local->park_);
        if (start_ns < 0) start_ns = now_ns;
        if (now_ns == last_ns || now_ns - start_ns >= SPIN_NS) return false;
        last_ns = now_ns;
        local->since_drivers_ = DRIVER_INTERVAL;
    }
}

/* Another thread that ended the last sleep may be about to wake a task again, and catching that
 * saves both a system call. Each spin in vain doubles the number of sleeps before the next try. */
static bool spin_before_sleep(async_local_t *local, int64_t timeout_ns) {
    if (!ASYNC_HOSTED || !local->woken_remotely_ || timeout_ns < SPIN_NS) return false;
    if (local->spins_to_skip_ > 0) {
        local->spins_to_skip_--;
        return false;
    }
    bool caught = spin(local);
    local->spin_penalty_ = (uint8_t)(caught ? 0 : local->spin_penalty_ << 1 | 1);
    local->spins_to_skip_ = local->spin_penalty_;
    return caught;
}

/* Runs the drivers, and sleeps if no task is ready. */
static int drive(async_local_t *local, int64_t timeout_ns) {
    bool may_sleep = timeout_ns > 0 && !local->first_ready_;
    if (may_sleep) drain_inbox(local, true);
    local->since_drivers_ = 0;
    bool sleeps = may_sleep && !local->first_ready_;
    local->parks_ += sleeps;
    int error = async_park_wait(local->park_, sleeps ? timeout_ns : 0);
    if (sleeps) local->woken_remotely_ = inbox_has_tasks(local);
    if (may_sleep || inbox_has_tasks(local)) drain_inbox(local, false);
    return error;
}

/* What comes before a round, unless tasks are ready and nothing else is due. */
ASYNC__NOINLINE static int prepare_round(async_local_t *local, int64_t timeout_ns) {
    if (inbox_has_tasks(local) || (!local->first_ready_ && spin_before_sleep(local, timeout_ns)))
        drain_inbox(local, false);
    if (local->first_ready_ && local->since_drivers_ < DRIVER_INTERVAL) return 0;
    return drive(local, timeout_ns);
}

/* One step of a loop: a round, after the drivers if it is their time or nothing else can run. */
static ASYNC__INLINE int step(async_local_t *local, async_context_t *cx, int64_t timeout_ns) {
    if (!local->first_ready_ || local->since_drivers_ >= DRIVER_INTERVAL ||
        inbox_has_tasks(local)) {
        int error = prepare_round(local, timeout_ns);
        if (error) return error;
    }
    poll_ready(local, cx);
    return 0;
}

static void prepare_to_run(async_local_t *local) { drain_inbox(local, false); }

static void prepare_to_sleep(async_local_t *local) { (void)local; }

static void make_drivers_due(async_local_t *local) { local->since_drivers_ = DRIVER_INTERVAL; }

static bool has_tasks(async_local_t *local) {
    return local->live_count_ > 0 || inbox_has_tasks(local);
}

/* Under the lock. */
static bool has_ready(async_local_t *local) {
    drain_inbox_locked(local);
    return local->first_ready_ != NULL;
}

/* Under the lock. The running thread may follow the list after the unlock. */
static async__link_t *first_live(async_local_t *local) {
    drain_inbox_locked(local);
    return local->live_.first;
}

static size_t count_live(const async_local_t *local, const async__link_t *first) {
    (void)first;
    return local->live_count_;
}

#endif
