/* SPDX-License-Identifier: MIT */
#include "thermostat.h"
#include "board.h"
#include "sensor.h"

enum { WANTED_CELSIUS = 21 };

async_notify_t thermostat_decided;
static bool heating; /* only the main executor's tasks touch it, so it needs no lock */

bool thermostat_is_heating(void) { return heating; }

typedef struct {
    ASYNC_CORO_VOID;
    int celsius;
    async_latest_cursor_t seen;
    async_latest_receive_t sample;
} thermostat_t;

ASYNC_FN(thermostat_t) {
    ASYNC_BEGIN;
    for (;;) {
        AWAIT_TRY(self->sample, async_latest_receive(&temperature, &self->seen, &self->celsius));
        heating = self->celsius < WANTED_CELSIUS;
        board_set_led(heating);
        async_notify_all(&thermostat_decided);
    }
    ASYNC_END;
}

int thermostat_start(async_executor_t *executor) {
    static thermostat_t thermostat;
    static async_task_t task;
    ASYNC_INIT(thermostat, thermostat_t);
    return async_spawn(executor, &task, &thermostat.future);
}
