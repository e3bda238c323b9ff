/* SPDX-License-Identifier: MIT */
#include "sensor.h"
#include "bus.h"
#include "chip.h"

temperature_t temperature;

typedef struct {
    ASYNC_CORO_VOID;
    bus_read_t read;
    async_sleep_t sleep;
} sensor_t;

ASYNC_FN(sensor_t) {
    ASYNC_BEGIN;
    for (;;) {
        AWAIT_TRY(self->read, bus_read(CHIP_CELSIUS));
        ASYNC_TRY(async_latest_set(&temperature, &(int){self->read.out}));
        AWAIT_TRY(self->sleep, async_sleep(ASYNC_MS(50)));
    }
    ASYNC_END;
}

int sensor_start(async_executor_t *executor) {
    static sensor_t sensor;
    static async_task_t task;
    ASYNC_INIT(sensor, sensor_t);
    return async_spawn(executor, &task, &sensor.future);
}
