/* SPDX-License-Identifier: MIT */
/* Two tasks on core alone. */
#include "board.h"

typedef struct {
    ASYNC_CORO_VOID;
} toggle_t;

ASYNC_FN(toggle_t) {
    ASYNC_BEGIN;
    for (;;) {
        PIN ^= 1;
        ASYNC_YIELD;
    }
    ASYNC_END;
}

static const async_board_t board = {NULL, board_sleep};
static async_board_park_t park;
static async_local_t local;
static async_task_t tasks[2];
static toggle_t toggles[2];

int main(void) {
    async_board_park_init(&park, &board);
    async_local_init(&local, &park.park);
    for (int i = 0; i < 2; i++) {
        toggles[i] = ASYNC_NEW(toggle_t);
        if (async_spawn(&local.executor, &tasks[i], &toggles[i].future)) return 1;
    }
    return async_local_run(&local);
}
