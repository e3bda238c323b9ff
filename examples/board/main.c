/* SPDX-License-Identifier: MIT */
/* Firmware with two tasks: one blinks, and one echoes the UART and ends each line with the number
 * of blinks. Between them the processor sleeps, with no periodic tick. */
#include "board.h"
#include <libasync/sync.h>

static char input_storage[32];
static ASYNC_CHANNEL(char) input = ASYNC_CHANNEL_INIT(input_storage);
static unsigned blinks; /* only tasks touch it, so it needs no lock */

/* An interrupt handler cannot wait: with the channel full, the byte is lost, as in an overrun. */
void board_on_receive(char byte) { (void)async_channel_try_send(&input, &byte); }

static void print(const char *text) {
    while (*text) board_write(*text++);
}

static void print_number(unsigned number) {
    unsigned unit = 1;
    while (number / unit >= 10) unit *= 10;
    for (; unit > 0; unit /= 10) board_write((char)('0' + number / unit % 10));
}

typedef struct {
    ASYNC_CORO_VOID;
    async_any_t op;
} blink_t;

ASYNC_FN(blink_t) {
    ASYNC_BEGIN;
    for (;; blinks++) {
        board_set_led(true);
        AWAIT_TRY(self->op, async_sleep(ASYNC_MS(50)));
        board_set_led(false);
        AWAIT_TRY(self->op, async_sleep(ASYNC_MS(200)));
    }
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO_VOID;
    async_any_t op;
    char byte;
} console_t;

ASYNC_FN(console_t) {
    ASYNC_BEGIN;
    print("ready\r\n");
    for (;;) {
        AWAIT_TRY(self->op, async_channel_receive(&input, &self->byte));
        if (self->byte == '\r') {
            print(" [blinks: ");
            print_number(blinks);
            print("]\r\n");
        } else {
            board_write(self->byte);
        }
    }
    ASYNC_END;
}

static async_board_park_t park = ASYNC_BOARD_PARK_INIT(&board);
static async_timers_t timers = ASYNC_TIMERS_INIT(timers, &park.park);
static async_local_t local = ASYNC_LOCAL_INIT(&timers.park);

int main(void) {
    static blink_t blink;
    static console_t console;
    static async_task_t blink_task, console_task;

    board_start();
    blink = ASYNC_NEW(blink_t);
    console = ASYNC_NEW(console_t);
    int error = async_spawn(&local.executor, &blink_task, &blink.future);
    if (!error) error = async_spawn(&local.executor, &console_task, &console.future);
    return error ? error : async_local_run(&local);
}
