/* SPDX-License-Identifier: MIT */
/* The seeded scheduler.
 *
 * A task's `state` is its number above the QUEUED bit. It is polled with a counted waker, whose
 * clones it counts in `waker_clones_`: one that outlives the task is a waiter left behind,
 * whichever primitive holds it. With `plain_wakers` it keeps the executor's own. Nothing here is
 * locked, because only the simulation's thread may wake or spawn.
 */
#include "sim.h"
#include <inttypes.h>
#include <libasync/internal/dump.h>
#include <libasync/internal/port.h>
#include <libasync/scenario.h>
#include <libasync/serve.h>
#include <string.h>

enum {
    QUEUED = 1,
    CHOICES = 32,      /* the next task is any of so many at the front of the queue */
    ODDS = 16,         /* one poll in so many has a spurious wake, and one a short budget */
    DRIVER_POLLS = 16, /* between looks at the timers and the network, on average */
    BUSY_POLLS = 1000  /* without a pause, that take a millisecond */
};

/* Its address tells threads apart. */
static ASYNC__THREAD_LOCAL char thread;

const void *async__sim_this_thread(void) { return &thread; }

void async__sim_check_thread(const async_sim_t *sim) {
    if (sim->thread_ != &thread)
        ASYNC_PANIC("a simulation was used from another thread: do that work in one of its tasks");
}

static async_sim_host_t *host_of(async_executor_t *executor) {
    return ASYNC_CONTAINER_OF(executor, async_sim_host_t, executor);
}

static uint64_t number_of(const async_task_t *task) { return task->state >> 1; }

static void make_ready(async_sim_t *sim, async_task_t *task) {
    if (task->state & QUEUED) return;
    task->state |= QUEUED;
    task->next = NULL;
    *(sim->ready_count_++ ? &sim->last_ready_->next : &sim->first_ready_) = task;
    sim->last_ready_ = task;
}

static async_waker_t sim_mark(uintptr_t tag) {
    async_task_t *task = (async_task_t *)tag;
    async_sim_t *sim = host_of(task->executor)->sim_;
    async__sim_check_thread(sim);
    sim->counters_.wakes++;
    make_ready(sim, task);
    return async_waker_noop();
}

static int sim_admit(async_executor_t *executor, async_task_t *task, async_waker_t *after) {
    async_sim_t *sim = host_of(executor)->sim_;
    (void)after;
    async__sim_check_thread(sim);
    if (sim->finished_) return ASYNC_ESHUTDOWN;
    task->state = ++sim->spawned_ << 1;
    task->waker_clones_ = 0;
    async__list_push(&sim->live_, &task->live_);
    sim->live_count_++;
    make_ready(sim, task);
    return 0;
}

static bool sim_retire(async_executor_t *executor, async_task_t *task) {
    async_sim_t *sim = host_of(executor)->sim_;
    if (task->state & QUEUED) return false;
    if (sim->cursor_ == &task->live_) sim->cursor_ = task->live_.next;
    if (sim->subject_ == task) sim->subject_ = NULL;
    async__list_remove(&sim->live_, &task->live_);
    ASYNC__ASSERT(sim->live_count_ > sim->ready_count_);
    sim->live_count_--;
    return true;
}

const async_executor_ops_t async__sim_executor_ops = {
    .wake = {.mark = sim_mark}, .admit = sim_admit, .retire = sim_retire};

static async_task_t *task_of(uintptr_t tag) { return (async_task_t *)tag; }

static void counted_wake(void *data, uintptr_t tag) { (void)data, (void)sim_mark(tag); }
static void counted_clone(void *data, uintptr_t tag) { (void)data, task_of(tag)->waker_clones_++; }
static void counted_drop(void *data, uintptr_t tag) { (void)data, task_of(tag)->waker_clones_--; }

/* Stands in for a task's future for one call, to choose its waker and its budget. */
typedef struct {
    ASYNC_FUTURE_VOID;
    async_sim_t *sim;
    async_task_t *task;
    async_future_t *real;
} stand_in_t;

/* A server's client goes by the name of its handler, also after that has ended. */
static const char *name_of(const async_future_t *future) {
    if (strcmp(future->ops->name, "async__served_t") == 0)
        future = ((const async__served_t *)(const void *)future)->handling.handler;
    return future->ops->name;
}

static async_poll_t advance(stand_in_t *self, bool drop, async_context_t *cx) {
    static const async_wake_target_t counted = {
        .wake = counted_wake, .clone = counted_clone, .drop = counted_drop};
    async_sim_t *sim = self->sim;
    async_task_t *task = self->task;
    const char *name = name_of(self->real);
    task->future = self->real;
    if (!sim->options_.plain_wakers) cx->waker = async_waker(&counted, (uintptr_t)task);
    if (sim->options_.point)
        cx->budget = 1;
    else if (async_sim_random(sim, ODDS) == 0)
        cx->budget = 1 + (uint32_t)async_sim_random(sim, 4);

    async_sim_trace(sim, "%s: %s task %" PRIu64 ", %s", host_of(task->executor)->name_,
                    drop ? "drop" : "poll", number_of(task), name);
    if ((drop ? async_future_drop(self->real, cx) : async_future_poll(self->real, cx)) ==
        ASYNC_PENDING)
        return ASYNC_PENDING;
    async_sim_trace(sim, "%s: task %" PRIu64 " ends: %s", host_of(task->executor)->name_,
                    number_of(task), async_strerror(self->real->error));
    if (task->waker_clones_ > 0)
        async__sim_fail(sim, ASYNC_EBUSY,
                        "task %" PRIu64 ", %s, left a waiter or a timer behind: drop each future "
                        "that it polled",
                        number_of(task), name);
    return ASYNC_READY;
}

static async_poll_t stand_in_poll(stand_in_t *self, async_context_t *cx) {
    return advance(self, false, cx);
}

static async_poll_t stand_in_drop(stand_in_t *self, async_context_t *cx) {
    return advance(self, true, cx);
}

ASYNC_LEAF(stand_in_t, stand_in_poll, stand_in_drop);

/* Takes `wanted` out of the queue or, if that is NULL, any task near its front. */
static async_task_t *dequeue(async_sim_t *sim, const async_task_t *wanted) {
    ASYNC__ASSERT(sim->ready_count_ > 0 && (!wanted || (wanted->state & QUEUED)));
    size_t choices = sim->ready_count_ < CHOICES ? sim->ready_count_ : CHOICES;
    uint64_t index = async_sim_random(sim, choices);
    async_task_t *before = NULL;
    async_task_t *task = sim->first_ready_;
    for (; wanted ? task != wanted : index-- > 0; task = task->next) before = task;
    *(before ? &before->next : &sim->first_ready_) = task->next;
    if (!task->next) sim->last_ready_ = before;
    ASYNC__ASSERT(task->state & QUEUED);
    sim->ready_count_--;
    task->state &= ~(uintptr_t)QUEUED;
    return task;
}

static void poll_task(async_sim_t *sim, async_task_t *task) {
    async_sim_host_t *host = host_of(task->executor);
    async_context_t cx = {.timers = &sim->timers, .reactor = &host->reactor};
    stand_in_t stand_in = ASYNC_NEW(stand_in_t, .sim = sim, .task = task, .real = task->future);
    if (task->future->ops && !async_future_is_done(task->future)) task->future = &stand_in.future;
    async_executor_t *outer = async__current_set(&host->executor);
    ASYNC__ASSERT(!sim->polling_);
    sim->polling_ = task;
    sim->counters_.polls++;
    async_task_run(task, &cx);
    sim->polling_ = NULL;
    async__current_set(outer);
}

static void wake_spuriously(async_sim_t *sim) {
    uint64_t steps = async_sim_random(sim, 8);
    if (!sim->live_.first) return;
    do sim->cursor_ = sim->cursor_ && sim->cursor_->next ? sim->cursor_->next : sim->live_.first;
    while (steps-- > 0);
    make_ready(sim, ASYNC_CONTAINER_OF(sim->cursor_, async_task_t, live_));
}

static void fail_with_dump(async_sim_t *sim, int error, const char *reason) {
    if (async__sim_fail(sim, error, "%s", reason)) async_sim_dump(sim, &sim->options_.writer);
}

/* Aborts the subject if this is the sweep's point, and returns it. */
static async_task_t *pass_point(async_sim_t *sim) {
    async_task_t *subject = sim->subject_;
    if (!subject || async_future_is_done(subject->future) || ++sim->points_ != sim->options_.point)
        return NULL;
    sim->point_reached_ = true;
    async_sim_trace(sim, "the sweep aborts task %" PRIu64, number_of(subject));
    async_task_abort(subject);
    make_ready(sim, subject); /* in case the scenario had aborted it */
    return subject;
}

/* One poll, or one move of the clock. */
static void step(async_sim_t *sim) {
    async_task_t *aborted = pass_point(sim);
    if (sim->ready_count_ == 0) {
        sim->busy_polls_ = 0;
        sim->counters_.parks++;
        if (async_park_wait(&sim->timers.park, ASYNC_FOREVER) != 0)
            fail_with_dump(sim, ASYNC_ESTALLED,
                           "deadlock: every task waits, and nothing can wake one");
        return;
    }
    if (sim->counters_.polls == sim->options_.poll_limit) {
        fail_with_dump(sim, ASYNC_ETIMEDOUT, "the poll limit is reached: look for a livelock");
        return;
    }
    poll_task(sim, dequeue(sim, aborted));
    if (async_sim_random(sim, ODDS) == 0) wake_spuriously(sim);
    bool slow = ++sim->busy_polls_ % BUSY_POLLS == 0;
    if (slow) sim->now_ns_ = async_time_add(sim->now_ns_, ASYNC_MS(1));
    if (slow || async_sim_random(sim, DRIVER_POLLS) == 0)
        (void)async_park_wait(&sim->timers.park, 0);
}

int async_sim_run(async_sim_t *sim) {
    if (sim->polling_) return ASYNC_EDEADLK;
    while (!sim->error_ && sim->live_count_ > 0) step(sim);
    return sim->error_;
}

int async_sim_block_on(async_sim_t *sim, async_future_t *future) {
    if (sim->polling_) return ASYNC_EDEADLK;
    int error = sim->error_ ? sim->error_ : async_spawn(&sim->host.executor, &sim->main_, future);
    if (error) return error;
    while (!sim->error_ && !async_task_is_finished(&sim->main_)) step(sim);
    return sim->error_ ? sim->error_ : future->error;
}

void async_sim_set_subject(async_sim_t *sim, async_task_t *task) {
    bool ours = task->executor && task->executor->ops == &async__sim_executor_ops &&
                host_of(task->executor)->sim_ == sim && !async_task_is_finished(task);
    if (ours)
        sim->subject_ = task;
    else
        async__sim_fail(sim, ASYNC_EINVAL, "the subject is no task of this simulation: spawn it");
}

async_counters_t async_sim_counters(async_sim_t *sim) { return sim->counters_; }

void async_sim_dump(async_sim_t *sim, const async_writer_t *writer) {
    async__dump_heading(writer, sim->live_count_, &sim->counters_);
    for (async__link_t *link = sim->live_.first; link; link = link->next) {
        async_task_t *task = ASYNC_CONTAINER_OF(link, async_task_t, live_);
        async__dump_task(writer, (size_t)number_of(task), task,
                         task == sim->polling_  ? ASYNC__TASK_RUNNING
                         : task->state & QUEUED ? ASYNC__TASK_READY
                                                : ASYNC__TASK_WAITING);
    }
}
