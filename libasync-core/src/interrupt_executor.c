/* SPDX-License-Identifier: MIT */
/* The interrupt executor: a local executor that never sleeps, and whose wakes pend an interrupt.
 *
 * No wake is lost. A wake queues its task and tests `running_` in one critical section, and a run
 * clears `running_` and looks at the queue in another. Whichever comes second pends the interrupt.
 * As that is done inside the section, a waker that is preempted never holds back a wake.
 *
 * Only a run retires tasks, so only a run can walk the live ones. A close asks it to.
 */
#include <libasync/internal/board_park.h>
#include <libasync/internal/wake.h>
#include <libasync/interrupt_executor.h>

#if ASYNC__BOARD

enum { OPEN, CLOSE_ASKED, DROPPING, CLOSED };
enum { ROUNDS_BETWEEN_TIMERS = 16 };

static async_interrupt_executor_t *owner_of(async_executor_t *executor) {
    return ASYNC_CONTAINER_OF(executor, async_interrupt_executor_t, executor);
}

/* In the critical section. */
static void request_run(async_interrupt_executor_t *self) {
    if (!self->running_) self->pend_();
}

static async_waker_t interrupt_mark(uintptr_t tag) {
    request_run(owner_of(((async_task_t *)tag)->executor));
    return async__local_ops.wake.mark(tag);
}

/* Called under the task's lock. */
static int interrupt_admit(async_executor_t *executor, async_task_t *task, async_waker_t *after) {
    int error = async__local_ops.admit(executor, task, after);
    if (!error) request_run(owner_of(executor));
    return error;
}

static bool interrupt_retire(async_executor_t *executor, async_task_t *task) {
    return async__local_ops.retire(executor, task);
}

const async_executor_ops_t async__interrupt_ops = {
    .wake = {.mark = interrupt_mark}, .admit = interrupt_admit, .retire = interrupt_retire};

void async_interrupt_executor_init(async_interrupt_executor_t *executor, void (*pend)(void),
                                   struct async_tick_park_t *ticks) {
    *executor = (async_interrupt_executor_t)ASYNC_INTERRUPT_EXECUTOR_INIT(pend, ticks);
}

/* Tasks that stay awake may keep the alarm's handler out, so the timers are looked at for it. */
static void run_round(async_interrupt_executor_t *self) {
    static const async_park_t no_drivers = {NULL, NULL, NULL};
    async_park_t *park = (async_park_t *)(void *)self->ticks_;
    self->local_.park_ = park ? park : (async_park_t *)(uintptr_t)&no_drivers;
    (void)async_local_round(&self->local_);
    if (park && async__load(&self->local_.woken_, RELAXED) &&
        ++self->busy_rounds_ % ROUNDS_BETWEEN_TIMERS == 0)
        (void)async_park_wait(park, ASYNC__FIRE_ONLY);
}

/* In the critical section. */
static void end_run(async_interrupt_executor_t *self) {
    self->running_ = false;
    if (self->local_.woken_ || self->stage_ == CLOSE_ASKED) self->pend_();
}

void async_interrupt_executor_run(async_interrupt_executor_t *executor) {
    if (async__load(&executor->running_, RELAXED)) return;
    async__store(&executor->running_, true, SEQ_CST);
    if (async__load(&executor->run_closing_, RELAXED)) {
        executor->run_closing_(executor);
        return;
    }
    run_round(executor);
    uint32_t saved = async_critical_enter();
    end_run(executor);
    async_critical_exit(saved);
}

/* Reached through the executor, so that a program which never closes does not link it. */
static void run_closing(async_interrupt_executor_t *self) {
    async_local_t *local = &self->local_;
    async__wakes_t wakes = {0};
    if (self->stage_ == CLOSE_ASKED) {
        self->stage_ = DROPPING;
        for (async__link_t *link = local->live_.next; link; link = link->next)
            async_task_abort(ASYNC_CONTAINER_OF(link, async_task_t, live_));
    }
    run_round(self);

    async__lock(&local->lock_);
    end_run(self);
    if (!local->live_.next) {
        self->stage_ = CLOSED;
        async__wakes_add_all(&wakes, &self->closers_);
    }
    async__unlock_and_flush(&local->lock_, &wakes);
}

static async_poll_t close_poll(async_interrupt_executor_close_t *self, async_context_t *cx) {
    async_interrupt_executor_t *executor = self->executor_;
    async__lock_t *lock = &executor->local_.lock_;
    if (cx->executor == &executor->executor)
        return async_future_finish(&self->future, ASYNC_EDEADLK);
    async_waker_t spare = async__clone_and_lock(lock, cx->waker);
    if (executor->stage_ == OPEN) {
        executor->stage_ = CLOSE_ASKED;
        executor->local_.closed_ = true;
        executor->run_closing_ = run_closing;
        request_run(executor);
    }
    bool done = async__waiter_take_wake(&self->waiter_) || executor->stage_ == CLOSED;
    return async__end_poll(lock, done, &executor->closers_, &self->waiter_, &spare);
}

static async_poll_t close_drop(async_interrupt_executor_close_t *self, async_context_t *cx) {
    async_interrupt_executor_t *executor = self->executor_;
    (void)cx;
    async__drop_waiter(&executor->local_.lock_, &executor->closers_, &self->waiter_);
    return ASYNC_READY;
}

ASYNC_LEAF(async_interrupt_executor_close_t, close_poll, close_drop);

async_interrupt_executor_close_t
async_interrupt_executor_close(async_interrupt_executor_t *executor) {
    return ASYNC_NEW(async_interrupt_executor_close_t, .executor_ = executor);
}

#endif
