/* SPDX-License-Identifier: MIT */
/* A handler puts a byte in a ring, which a task reads under a timeout. */
#include "board.h"
#include <libasync/sync.h>
#include <libasync/time.h>

static const async_tick_source_t source = {.read = board_read_counter,
                                           .set_alarm = board_set_alarm,
                                           .sleep = board_wait,
                                           .hz = COUNTER_HZ,
                                           .bits = 32};
static async_tick_park_t park = ASYNC_TICK_PARK_INIT(park, &source);
static async_local_t local = ASYNC_LOCAL_INIT(&park.park);
static uint8_t storage[64];
static async_byte_ring_t input = ASYNC_BYTE_RING_INIT(storage);

void arm_systick_isr(void) { (void)async_byte_ring_put(&input, (uint8_t)DEVICE_DATA); }

typedef struct {
    ASYNC_CORO_VOID;
    size_t bytes;
    char buffer[16];
    async_read_t read;
    async_timeout_t timeout;
} listen_t;

ASYNC_FN(listen_t) {
    ASYNC_BEGIN;
    for (; self->bytes < WAKES; self->bytes += self->read.out) {
        self->read = async_read(&input.stream, self->buffer, sizeof self->buffer);
        AWAIT_TRY(self->timeout, async_timeout(ASYNC_MS(100), &self->read.future));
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
