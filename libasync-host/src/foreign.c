/* SPDX-License-Identifier: MIT */
/* A local executor whose park never sleeps, and whose unpark schedules a dispatch.
 *
 * `scheduled_` is set by whoever calls `schedule`, on any thread, and stays set until the end of
 * the dispatch that answers. The last dispatch leaves it set, so no `schedule` can begin after
 * that, and closing the executor waits for one that has not yet returned. The helper thread touches
 * only the timer queue, which is then shared, and its own members. All else is the loop's thread's.
 *
 *     OPEN --unregister--> LEAVING --dispatch--> DRAINING --dispatch, no task left--> RELEASED
 */
#include <libasync/foreign.h>
#include <libasync/internal/fork.h>
#include <libasync/internal/port.h>

enum { OPEN, LEAVING, DRAINING, RELEASED };

static bool has_helper(const async_foreign_t *foreign) { return !foreign->ops_->set_timer; }

/* The helper stayed in the parent, and may have held the timer queue's lock. */
static bool lost_helper(const async_foreign_t *foreign) {
    return async__is_inherited(foreign->generation_);
}

static void request_dispatch(async_foreign_t *foreign) {
    if (!async__exchange(&foreign->scheduled_, 1, ACQ_REL)) foreign->ops_->schedule(foreign->data_);
}

static async_foreign_t *foreign_of(async_park_t *park) {
    return ASYNC_CONTAINER_OF(park, async_foreign_t, park_);
}

static int64_t foreign_now(async_park_t *park) {
    async_foreign_t *foreign = foreign_of(park);
    const async_foreign_ops_t *ops = foreign->ops_;
    foreign->last_now_ns_ = ops->now ? ops->now(foreign->data_) : async_host_now();
    return foreign->last_now_ns_;
}

static int foreign_park(async_park_t *park, int64_t timeout_ns) {
    (void)park;
    (void)timeout_ns;
    return 0;
}

static void foreign_unpark(async_park_t *park) { request_dispatch(foreign_of(park)); }

static const async_park_ops_t park_ops = {foreign_now, foreign_park, foreign_unpark};

static void run_helper(void *data) {
    async_foreign_t *foreign = data;
    while (!async__load(&foreign->helper_stops_, ACQUIRE))
        if (async_park_wait(&foreign->timers_.park, ASYNC_FOREVER) != 0)
            ASYNC_PANIC("the timer thread of a foreign loop cannot sleep: supply set_timer");
}

/* The helper parks in the timer queue, and the executor only borrows that for its contexts. */
static int open_with_helper(async_foreign_t *foreign) {
    int error = async_host_park_init(&foreign->helper_park_);
    if (error) return error;
    async_timers_init(&foreign->timers_, &foreign->helper_park_.park);
    async_timers_share(&foreign->timers_);
    foreign->generation_ = async__generation;
    foreign->park_.timers = &foreign->timers_;
    async_local_init(&foreign->local_, &foreign->park_);
    error = async__thread_start(&foreign->helper_, run_helper, foreign);
    if (error) async_host_park_close(&foreign->helper_park_);
    return error;
}

static void stop_helper(async_foreign_t *foreign) {
    async__store(&foreign->helper_stops_, 1, RELEASE);
    async_park_unpark(&foreign->helper_park_.park);
    async__thread_join(&foreign->helper_);
    async_host_park_close(&foreign->helper_park_);
}

static int open_with_loop_timer(async_foreign_t *foreign) {
    async_timers_init(&foreign->timers_, &foreign->park_);
    async_timers_batch_clock_reads(&foreign->timers_);
    async_local_init(&foreign->local_, &foreign->timers_.park);
    return 0;
}

/* Sets the loop's timer if it would fire too late, and clears it if nothing needs it. One that has
 * become too early is left: most timeouts are cancelled, and each would cost the loop a call. */
static void update_loop_timer(async_foreign_t *foreign) {
    int64_t timeout_ns = ASYNC_FOREVER;
    int64_t deadline_ns = ASYNC_FOREVER;
    if (async_timers_count(&foreign->timers_) > 0) {
        /* The timeout counts from the reading of the clock that this call makes. */
        timeout_ns = async_timers_park_timeout(&foreign->timers_);
        deadline_ns = async_time_add(foreign->last_now_ns_, timeout_ns);
        if (deadline_ns >= foreign->armed_for_ns_) return;
    }
    if (deadline_ns == foreign->armed_for_ns_) return;
    foreign->armed_for_ns_ = deadline_ns;
    foreign->ops_->set_timer(foreign->data_, timeout_ns);
}

/* Lets wakes schedule again, and does so itself for what came while they could not. */
static void return_to_loop(async_foreign_t *foreign) {
    (void)async__exchange(&foreign->scheduled_, 0, ACQ_REL);
    if (async_local_has_ready(&foreign->local_) || foreign->phase_ == LEAVING)
        request_dispatch(foreign);
}

int async_foreign_register(async_foreign_t *foreign, const async_foreign_ops_t *ops, void *data) {
    if (!ops || !ops->schedule || (ops->now && !ops->set_timer)) return ASYNC_EINVAL;
    /* The timer queue is big, and clears itself. */
    __builtin_memset(foreign, 0, offsetof(async_foreign_t, timers_));
    foreign->ops_ = ops;
    foreign->data_ = data;
    foreign->park_.ops = &park_ops;
    foreign->armed_for_ns_ = ASYNC_FOREVER;
    int error = has_helper(foreign) ? open_with_helper(foreign) : open_with_loop_timer(foreign);
    if (error) return error;
    return_to_loop(foreign);
    return 0;
}

/* Returns whether the executor is now closed. Neither call can fail, as the park cannot. Closing
 * visits every task, so it is asked for only at the start and at the end. */
static bool run_tasks(async_foreign_t *foreign) {
    if (foreign->phase_ == LEAVING) {
        foreign->phase_ = DRAINING;
    } else {
        async_local_turn(&foreign->local_, 0);
        if (foreign->phase_ != DRAINING || async_local_live_count(&foreign->local_) > 0)
            return false;
    }
    return async_local_close(&foreign->local_, 0) == 0;
}

static void release(async_foreign_t *foreign) {
    if (has_helper(foreign) && !lost_helper(foreign)) stop_helper(foreign);
    foreign->phase_ = RELEASED;
    if (foreign->ops_->released) foreign->ops_->released(foreign->data_);
}

static int refuse(async_executor_t *executor, async_task_t *task, async_waker_t *after) {
    (void)executor, (void)task, (void)after;
    return ASYNC_ESHUTDOWN;
}

/* Tells the loop that the executor has gone, and runs no task or drop. */
static void abandon(async_foreign_t *foreign) {
    static const async_executor_ops_t absent_ops = {.admit = refuse};
    foreign->executor.ops = &absent_ops;
    async__store(&foreign->scheduled_, 1, RELAXED);
    release(foreign);
}

void async_foreign_dispatch(async_foreign_t *foreign) {
    if (foreign->dispatching_ || foreign->phase_ == RELEASED) return;
    if (lost_helper(foreign)) {
        abandon(foreign);
        return;
    }
    foreign->dispatching_ = true;
    (void)async__exchange(&foreign->scheduled_, 1, ACQ_REL);
    bool closed = run_tasks(foreign);
    if (!has_helper(foreign)) update_loop_timer(foreign);
    foreign->dispatching_ = false;
    if (closed)
        release(foreign);
    else
        return_to_loop(foreign);
}

void async_foreign_timer_fired(async_foreign_t *foreign) {
    foreign->armed_for_ns_ = ASYNC_FOREVER;
    request_dispatch(foreign);
}

void async_foreign_unregister(async_foreign_t *foreign) {
    if (foreign->phase_ != OPEN) return;
    foreign->phase_ = LEAVING;
    request_dispatch(foreign);
}
