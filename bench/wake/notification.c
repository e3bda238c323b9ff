/* SPDX-License-Identifier: MIT */
/* A handler notifies a task. */
#include "board.h"
#include <libasync/sync.h>

static void sleep_for(int64_t timeout_ns) {
    (void)timeout_ns;
    board_wait();
}

static const async_board_t board = {.sleep = sleep_for};
static async_board_park_t park = ASYNC_BOARD_PARK_INIT(&board);
static async_local_t local = ASYNC_LOCAL_INIT(&park.park);
static async_notify_t ready;

void arm_systick_isr(void) { async_notify_one(&ready); }

typedef struct {
    ASYNC_CORO_VOID;
    int wakes;
    async_notify_wait_t wait;
} listen_t;

ASYNC_FN(listen_t) {
    ASYNC_BEGIN;
    for (; self->wakes < WAKES; self->wakes++) {
        AWAIT(self->wait, async_notify_wait(&ready));
        task_was_reached();
    }
    ASYNC_END;
}

int main(void) {
    static async_task_t task;
    static listen_t listen;
    ASYNC_INIT(listen, listen_t);
    if (async_spawn(&local.executor, &task, &listen.future)) return 1;
    board_start();
    return async_local_run(&local) || listen.error;
}
