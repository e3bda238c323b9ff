/* SPDX-License-Identifier: MIT */
/* A task that sleeps and sends, and one that receives. */
#include "board.h"
#include <libasync/sync.h>
#include <libasync/time.h>

static uint32_t slots[4];
static ASYNC_CHANNEL(uint32_t) samples = ASYNC_CHANNEL_INIT(slots);

typedef struct {
    ASYNC_CORO_VOID;
    uint32_t sample;
    union {
        async_sleep_t sleep;
        async_channel_send_t send;
    };
} sampler_t;

ASYNC_FN(sampler_t) {
    ASYNC_BEGIN;
    for (;;) {
        AWAIT(self->sleep, async_sleep(ASYNC_MS(500)));
        self->sample = PIN;
        AWAIT(self->send, async_channel_send(&samples, &self->sample));
    }
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO_VOID;
    uint32_t sample;
    async_channel_receive_t receive;
} writer_t;

ASYNC_FN(writer_t) {
    ASYNC_BEGIN;
    for (;;) {
        AWAIT(self->receive, async_channel_receive(&samples, &self->sample));
        PIN = self->sample;
    }
    ASYNC_END;
}

static const async_board_t board = {board_now, board_sleep};
static async_board_park_t park;
static async_timers_t timers;
static async_local_t local;
static async_task_t tasks[2];
static sampler_t sampler;
static writer_t writer;

int main(void) {
    async_board_park_init(&park, &board);
    async_timers_init(&timers, &park.park);
    async_local_init(&local, &timers.park);
    sampler = ASYNC_NEW(sampler_t);
    writer = ASYNC_NEW(writer_t);
    if (async_spawn(&local.executor, &tasks[0], &sampler.future)) return 1;
    if (async_spawn(&local.executor, &tasks[1], &writer.future)) return 1;
    return async_local_run(&local);
}
