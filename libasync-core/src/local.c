/* SPDX-License-Identifier: MIT */
/* The local executor's calls, over one of two run queues.
 *
 * A queue supplies the executor's three operations, run_round() and step(), and answers
 * has_tasks(), has_ready(), first_live() and count_live(). prepare_to_run() precedes any run of
 * tasks, prepare_to_sleep() makes the wakes that end a sleep cheaper, and after make_drivers_due()
 * the next step runs the drivers.
 */
#include "form.h"
#include <libasync/internal/dump.h>
#include FORM_SYSTEM_H

#include FORM_RUN_QUEUE_H

const async_executor_ops_t async__local_ops = {
    .wake = {.mark = local_mark}, .admit = local_admit, .retire = local_retire};

void async_local_init(async_local_t *local, async_park_t *park) {
    *local = (async_local_t)ASYNC_LOCAL_INIT(park);
}

#if ASYNC_HOSTED
void async_local_use_wake_order(async_local_t *local) { local->unsorted_ = true; }
#endif

/* What a call that runs tasks keeps on its stack. */
typedef struct {
    async_context_t cx;
    async_executor_t *outer;
} run_scope_t;

static ASYNC__INLINE_ON_BOARDS bool enter(async_local_t *local, run_scope_t *scope) {
    if (local->running_) return false;
    local->running_ = true;
#if ASYNC__BOARD
    /* Each poll sets the rest, and clearing it would call memset. */
    scope->cx.timers = local->park_->timers;
    scope->cx.reactor = local->park_->reactor;
    scope->cx.locals_ = NULL;
#else
    scope->cx = (async_context_t){.timers = local->park_->timers, .reactor = local->park_->reactor};
#endif
    if (ASYNC_HOSTED) scope->outer = swap_current(&local->executor);
    prepare_to_run(local);
    return true;
}

static int leave(async_local_t *local, const run_scope_t *scope, int result) {
    ASYNC__ASSERT(local->running_);
    if (ASYNC_HOSTED) swap_current(scope->outer);
    local->running_ = false;
    return result;
}

int async_local_round(async_local_t *local) {
    run_scope_t scope;
    if (!enter(local, &scope)) return ASYNC_EDEADLK;
    run_round(local, &scope.cx);
    return leave(local, &scope, 0);
}

int async_local_turn(async_local_t *local, int64_t timeout_ns) {
    run_scope_t scope;
    if (!enter(local, &scope)) return ASYNC_EDEADLK;
    prepare_to_sleep(local);
    make_drivers_due(local);
    return leave(local, &scope, step(local, &scope.cx, timeout_ns));
}

async__link_t *async__local_live(async_local_t *local, size_t *count) {
    async__lock(&local->lock_);
    async__link_t *first = first_live(local);
    async__unlock(&local->lock_);
    *count = count_live(local, first);
    return first;
}

size_t async_local_live_count(async_local_t *local) {
    size_t count;
    async__local_live(local, &count);
    return count;
}

bool async_local_has_ready(async_local_t *local) {
    prepare_to_sleep(local);
    /* Asked from inside the park, it must not withdraw the request for an unpark. */
    async__lock(&local->lock_);
    bool ready = has_ready(local);
    if (!local->running_) local->sleeping_ = !ready;
    async__unlock(&local->lock_);
    return ready;
}

int async_local_run(async_local_t *local) {
    run_scope_t scope;
    int error = 0;
    if (!enter(local, &scope)) return ASYNC_EDEADLK;
    prepare_to_sleep(local);
    while (!error && has_tasks(local)) error = step(local, &scope.cx, ASYNC_FOREVER);
    return leave(local, &scope, error);
}

/* On a host, most rounds are spared the call. */
static ASYNC__INLINE_ON_BOARDS bool has_finished(async_task_t *task) {
    return (ASYNC__BOARD || (task_status(task) & TASK_FINISHED)) && async_task_is_finished(task);
}

static int run_until_finished(async_local_t *local, async_context_t *cx, async_task_t *task) {
    int error = 0;
    while (!error && !has_finished(task)) error = step(local, cx, ASYNC_FOREVER);
    return error;
}

int async_local_block_on(async_local_t *local, async_future_t *future) {
    run_scope_t scope;
    async_task_t task = {0};
    if (!enter(local, &scope)) return ASYNC_EDEADLK;
    prepare_to_sleep(local);
    int error = async_spawn(&local->executor, &task, future);
    if (error) return leave(local, &scope, error);

    error = run_until_finished(local, &scope.cx, &task);
    if (error) async_task_abort(&task);
    /* A park that keeps failing must not keep the drop from running. */
    while (!async_task_is_finished(&task)) {
        run_round(local, &scope.cx);
        if (run_until_finished(local, &scope.cx, &task) && !async_local_has_ready(local))
            ASYNC_PANIC("block_on cannot drop its future: look for an await that nothing wakes");
    }
    return leave(local, &scope, error ? error : future->error);
}

int async_local_close(async_local_t *local, int64_t timeout_ns) {
    run_scope_t scope;
    if (!enter(local, &scope)) return ASYNC_EDEADLK;
    async__lock(&local->lock_);
    local->closed_ = true;
    async__link_t *link = first_live(local);
    async__unlock(&local->lock_);
    for (; link; link = link->next) async_task_abort(ASYNC_CONTAINER_OF(link, async_task_t, live_));

    int64_t deadline_ns = async_time_add(async_park_now(local->park_), timeout_ns);
    int error = 0;
    run_round(local, &scope.cx);
    while (!error && has_tasks(local)) {
        int64_t left_ns = deadline_ns == ASYNC_FOREVER
                              ? ASYNC_FOREVER
                              : async_time_add(deadline_ns, -async_park_now(local->park_));
        error = step(local, &scope.cx, left_ns);
        if (!error && left_ns <= 0 && has_tasks(local)) error = ASYNC_EBUSY;
    }
    if (!error) error = await_unparks(local, deadline_ns);
    return leave(local, &scope, error);
}
