/* SPDX-License-Identifier: MIT */
/* A thermostat with a shell on its UART. It has no heap, one stack and no periodic tick.
 *
 *     UART ◄─ byte rings ─► shell ◄── latest value ─── sensor ──► thermostat ──► LED
 *                             └── mutex ─► bus ◄─ mutex ─┘
 *
 * Above those three, the pulse keeps time in an interrupt, whatever they are doing.
 */
#include "board.h"
#include "pulse.h"
#include "sensor.h"
#include "shell.h"
#include "thermostat.h"

async_tick_park_t ticks = ASYNC_TICK_PARK_INIT(ticks, &board_timer);
async_interrupt_executor_t urgent = ASYNC_INTERRUPT_EXECUTOR_INIT(board_pend_urgent, &ticks);
static async_local_t local = ASYNC_LOCAL_INIT(&ticks.park);

int main(void) {
    board_start();
    int error = pulse_start(&urgent.executor);
    if (!error) error = sensor_start(&local.executor);
    if (!error) error = thermostat_start(&local.executor);
    if (!error) error = shell_start(&local.executor);
    return error ? error : async_local_run(&local);
}
