/* SPDX-License-Identifier: MIT */
#include "pulse.h"
#include "board.h"

/* One word with one writer, so the tasks that this one preempts can read it with no lock. */
static volatile unsigned edges;

unsigned pulse_edges(void) { return edges; }

typedef struct {
    ASYNC_CORO_VOID;
    async_interval_t beat;
    async_interval_tick_t tick;
} pulse_t;

ASYNC_FN(pulse_t) {
    ASYNC_BEGIN;
    self->beat = async_interval(ASYNC_MS(20), ASYNC_MISSED_SKIP);
    for (;;) {
        AWAIT_TRY(self->tick, async_interval_tick(&self->beat));
        board_set_pulse_pin(++edges % 2);
    }
    ASYNC_END;
}

int pulse_start(async_executor_t *executor) {
    static pulse_t pulse;
    static async_task_t task;
    ASYNC_INIT(pulse, pulse_t);
    return async_spawn(executor, &task, &pulse.future);
}
