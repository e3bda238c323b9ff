/* SPDX-License-Identifier: MIT */
/* Tasks inside libuv's loop, on libuv's timer, with no other thread. One ticks three times and
 * unregisters, which cancels the other's hour-long sleep and lets the loop exit. */
#include <libasync/host.h>
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

/* The glue: one uv_async_t and one uv_timer_t. */
typedef struct {
    async_foreign_t foreign;
    uv_async_t wakeup;
    uv_timer_t timer;
} bridge_t;

static void on_wakeup(uv_async_t *handle) { async_foreign_dispatch(handle->data); }

static void on_timer(uv_timer_t *handle) { async_foreign_timer_fired(handle->data); }

static void schedule(void *data) {
    bridge_t *bridge = data;
    uv_async_send(&bridge->wakeup);
}

static void set_timer(void *data, int64_t timeout_ns) {
    bridge_t *bridge = data;
    if (timeout_ns == ASYNC_FOREVER)
        uv_timer_stop(&bridge->timer);
    else
        uv_timer_start(&bridge->timer, on_timer, (uint64_t)(timeout_ns / ASYNC_MS(1) + 1), 0);
}

static void released(void *data) {
    bridge_t *bridge = data;
    uv_close((uv_handle_t *)&bridge->wakeup, NULL);
    uv_close((uv_handle_t *)&bridge->timer, NULL);
}

static const async_foreign_ops_t bridge_ops = {
    .schedule = schedule, .set_timer = set_timer, .released = released};

/* The program. */
typedef struct {
    ASYNC_CORO(int);
    async_foreign_t *foreign;
    async_any_t op;
} ticker_t;

ASYNC_FN(ticker_t) {
    ASYNC_BEGIN;
    while (self->out < 3) {
        AWAIT_TRY(self->op, async_sleep(ASYNC_MS(10)));
        printf("tick %d\n", ++self->out);
    }
    ASYNC_RETURN(self->out);
    ASYNC_FINALLY { async_foreign_unregister(self->foreign); }
    ASYNC_END;
}

static void check(bool ok, const char *what) {
    if (ok) return;
    fprintf(stderr, "failed: %s\n", what);
    exit(EXIT_FAILURE);
}

int main(void) {
    static bridge_t bridge;
    uv_loop_t loop;
    check(uv_loop_init(&loop) == 0, "making the loop");
    check(uv_async_init(&loop, &bridge.wakeup, on_wakeup) == 0, "making the wake-up");
    check(uv_timer_init(&loop, &bridge.timer) == 0, "making the timer");
    bridge.wakeup.data = bridge.timer.data = &bridge.foreign;
    check(async_foreign_register(&bridge.foreign, &bridge_ops, &bridge) == 0, "registering");

    int64_t start_ns = async_host_now();
    ticker_t ticker = ASYNC_NEW(ticker_t, .foreign = &bridge.foreign);
    async_sleep_t hour = async_sleep(ASYNC_MS(3600000));
    async_task_t ticking = {0}, sleeping = {0};
    check(async_spawn(&bridge.foreign.executor, &ticking, &ticker.future) == 0, "spawning");
    check(async_spawn(&bridge.foreign.executor, &sleeping, &hour.future) == 0, "spawning");
    uv_run(&loop, UV_RUN_DEFAULT);

    check(async_task_take(&ticking) == 0 && ticker.out == 3, "three ticks");
    check(async_host_now() - start_ns >= ASYNC_MS(30), "no tick is early");
    check(async_task_take(&sleeping) == ASYNC_ECANCELED, "the long sleep is cancelled");
    check(uv_loop_close(&loop) == 0, "nothing is left in the loop");
    puts("the long sleep was cancelled, and the loop is empty");
    return EXIT_SUCCESS;
}
