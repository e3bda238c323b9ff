/* SPDX-License-Identifier: MIT */
/* Two sleeping tasks. */
#include "board.h"
#include <libasync/time.h>

typedef struct {
    ASYNC_CORO_VOID;
    async_sleep_t sleep;
} toggle_t;

ASYNC_FN(toggle_t) {
    ASYNC_BEGIN;
    for (;;) {
        PIN ^= 1;
        AWAIT(self->sleep, async_sleep(ASYNC_MS(500)));
    }
    ASYNC_END;
}

static const async_board_t board = {board_now, board_sleep};
static async_board_park_t park;
static async_timers_t timers;
static async_local_t local;
static async_task_t tasks[2];
static toggle_t toggles[2];

int main(void) {
    async_board_park_init(&park, &board);
    async_timers_init(&timers, &park.park);
    async_local_init(&local, &timers.park);
    for (int i = 0; i < 2; i++) {
        toggles[i] = ASYNC_NEW(toggle_t);
        if (async_spawn(&local.executor, &tasks[i], &toggles[i].future)) return 1;
    }
    return async_local_run(&local);
}
