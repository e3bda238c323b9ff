/* SPDX-License-Identifier: MIT */
/* The local executor.
 *
 * The running thread owns the ready queue and the live list, so its own wakes and spawns take no
 * lock. Everyone else appends to the inbox, under the lock, and each round begins by emptying that.
 *
 * A task's `state` is its spawn order, shifted above the QUEUED bit; it is 0 until the running
 * thread has seen the task. `inbox_next_` is non-NULL while it is in the inbox, where the last task
 * points to itself.
 *
 * `sleeping_` asks for an unpark. Whoever clears it owes one, and is counted in `unparking_` until
 * it has been delivered outside the lock; closing waits for that.
 */
#include "current.h"
#include "task.h"
#include <libasync/local.h>

enum { QUEUED = 1, ORDER_STEP = 2 };

/* The drivers are looked at once this much has been charged: 1 a poll, and more for each round. */
enum { DRIVER_INTERVAL = 64, ROUND_CHARGE = 3 };

static async_local_t *local_of(async_executor_t *executor) {
    return ASYNC_CONTAINER_OF(executor, async_local_t, executor);
}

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

static void deliver_unpark(void *data, uintptr_t tag) {
    async_local_t *local = (async_local_t *)tag;
    (void)data;
    async_park_unpark(local->park_);
    async__lock(&local->lock_);
    local->unparking_--;
    async__unlock(&local->lock_);
}

static const async_wake_target_t unpark_target = {.wake = deliver_unpark};

/* Under the lock. Returns the unpark to deliver, if one is due. */
static async_waker_t post(async_local_t *local, async_task_t *task) {
    if (async__load(&task->inbox_next_, RELAXED)) return async_waker_noop();
    async__store(&task->inbox_next_, task, RELAXED);
    if (async__load(&local->first_inbox_, RELAXED))
        async__store(&local->last_inbox_->inbox_next_, task, RELAXED);
    else
        async__store(&local->first_inbox_, task, RELAXED);
    local->last_inbox_ = task;

    if (!local->sleeping_) return async_waker_noop();
    local->sleeping_ = false;
    local->unparking_++;
    return async_waker(&unpark_target, (uintptr_t)local);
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

const async_executor_ops_t async__local_ops = {
    .wake = {.mark = local_mark}, .admit = local_admit, .retire = local_retire};

void async_local_init(async_local_t *local, async_park_t *park) {
    *local = (async_local_t)ASYNC_LOCAL_INIT(park);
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

/* What a call that runs tasks keeps on its stack. */
typedef struct {
    async_context_t cx;
    async_executor_t *outer;
} visit_t;

static bool enter(async_local_t *local, visit_t *visit) {
    if (local->running_) return false;
    local->running_ = true;
    visit->cx = (async_context_t){.timers = local->park_->timers, .reactor = local->park_->reactor};
    visit->outer = swap_current(&local->executor);
    collect(local, false);
    return true;
}

static int leave(async_local_t *local, const visit_t *visit, int result) {
    swap_current(visit->outer);
    local->running_ = false;
    return result;
}

int async_local_round(async_local_t *local) {
    visit_t visit;
    if (!enter(local, &visit)) return ASYNC_EDEADLK;
    run_round(local, &visit.cx);
    return leave(local, &visit, 0);
}

int async_local_turn(async_local_t *local, int64_t timeout_ns) {
    visit_t visit;
    if (!enter(local, &visit)) return ASYNC_EDEADLK;
    local->since_drivers_ = DRIVER_INTERVAL;
    return leave(local, &visit, step(local, &visit.cx, timeout_ns));
}

size_t async_local_live_count(async_local_t *local) {
    async__lock(&local->lock_);
    empty_inbox(local);
    async__unlock(&local->lock_);
    return local->live_count_;
}

bool async_local_has_ready(async_local_t *local) {
    /* Asked from inside the park, it must not withdraw the request for an unpark. */
    async__lock(&local->lock_);
    empty_inbox(local);
    if (!local->running_) local->sleeping_ = !local->first_ready_;
    async__unlock(&local->lock_);
    return local->first_ready_ != NULL;
}

int async_local_run(async_local_t *local) {
    visit_t visit;
    int error = 0;
    if (!enter(local, &visit)) return ASYNC_EDEADLK;
    while (!error && (local->live_count_ > 0 || async__load(&local->first_inbox_, RELAXED)))
        error = step(local, &visit.cx, ASYNC_FOREVER);
    return leave(local, &visit, error);
}

static int run_until_finished(async_local_t *local, async_context_t *cx, async_task_t *task) {
    int error = 0;
    while (!error && !async_task_is_finished(task)) error = step(local, cx, ASYNC_FOREVER);
    return error;
}

int async_local_block_on(async_local_t *local, async_future_t *future) {
    visit_t visit;
    async_task_t task = {0};
    if (!enter(local, &visit)) return ASYNC_EDEADLK;
    int error = async_spawn(&local->executor, &task, future);
    if (error) return leave(local, &visit, error);

    error = run_until_finished(local, &visit.cx, &task);
    if (error) async_task_abort(&task);
    /* A park that keeps failing must not keep the drop from running. */
    while (!async_task_is_finished(&task)) {
        run_round(local, &visit.cx);
        if (run_until_finished(local, &visit.cx, &task) && !async_local_has_ready(local))
            ASYNC_PANIC("block_on cannot drop its future: look for an await that nothing wakes");
    }
    return leave(local, &visit, error ? error : future->error);
}

static void await_unparks(async_local_t *local) {
    for (unsigned attempt = 0;; attempt++) {
        async__lock(&local->lock_);
        bool delivered = local->unparking_ == 0;
        async__unlock(&local->lock_);
        if (delivered) return;
        async__backoff(attempt);
    }
}

int async_local_close(async_local_t *local, int64_t timeout_ns) {
    visit_t visit;
    if (!enter(local, &visit)) return ASYNC_EDEADLK;
    async__lock(&local->lock_);
    local->closed_ = true;
    empty_inbox(local);
    async__unlock(&local->lock_);
    for (async__link_t *link = local->live_.first; link; link = link->next)
        async_task_abort(ASYNC_CONTAINER_OF(link, async_task_t, live_));

    int64_t deadline_ns = async_time_add(async_park_now(local->park_), timeout_ns);
    int error = 0;
    run_round(local, &visit.cx);
    while (!error && local->live_count_ > 0) {
        int64_t left_ns = deadline_ns == ASYNC_FOREVER
                              ? ASYNC_FOREVER
                              : async_time_add(deadline_ns, -async_park_now(local->park_));
        error = step(local, &visit.cx, left_ns);
        if (!error && left_ns <= 0 && local->live_count_ > 0) error = ASYNC_EBUSY;
    }
    if (!error) await_unparks(local);
    return leave(local, &visit, error);
}
