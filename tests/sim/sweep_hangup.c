/* SPDX-License-Identifier: MIT */
/* The cancel sweep over a socket's hang-up, in the simulator and on real sockets. */
#include "sweep.h"

static async_tcp_t near, far;

static void speak_and_leave(int turn) {
    async_write_all_t write = async_write_all(&far.stream, "bye", 3);
    async_shutdown_t shutdown = async_shutdown(&far.stream);
    MUST(turn == 0 ? at_once(write) : at_once(shutdown));
}

static void sweep_and_read_on(void) {
    char rest[8];
    async_hangup_t future = async_hangup(&near.stream);
    sweep(future, speak_and_leave);
    async_read_exact_t read = async_read_exact(&near.stream, rest, sizeof rest);
    EXPECT(await(read) == ASYNC_EEOF && read.out == 3 && memcmp(rest, "bye", 3) == 0);
    future = async_hangup(&near.stream);
    MUST(await(future));
    close_and_wait(async_close(&near.stream));
    close_and_wait(async_close(&far.stream));
}

SWEEP(hangup) {
    connect_pair(&near, &far);
    sweep_and_read_on();
}

SWEEP(hangup_after_a_dropped_read) {
    char byte;
    connect_pair(&near, &far);
    async_read_t read = async_read(&near.stream, &byte, 1);
    async_timeout_t timeout = async_timeout(ASYNC_US(100), &read.future);
    EXPECT(await(timeout) == ASYNC_ETIMEDOUT);
    sweep_and_read_on();
}
