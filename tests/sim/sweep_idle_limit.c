/* SPDX-License-Identifier: MIT */
/* The cancel sweep over the idle limit, in the simulator and on real sockets. */
#include "sweep.h"

static async_tcp_t near, far;

static void speak(int turn) {
    async_write_all_t write = async_write_all(&far.stream, turn == 0 ? "ab" : "cd", 2);
    MUST(at_once(write));
}

SWEEP(idle_limit) {
    char text[4];
    connect_pair(&near, &far);
    async_read_exact_t read = async_read_exact(&near.stream, text, sizeof text);
    async_idle_limit_t future = async_idle_limit(ASYNC_SECONDS(60), &read.future);
    EXPECT(sweep(future, speak) == (read.out == sizeof text));
    if (read.out < sizeof text) {
        read = async_read_exact(&near.stream, text + read.out, sizeof text - read.out);
        MUST(await(read));
    }
    EXPECT(memcmp(text, "abcd", sizeof text) == 0);
    close_and_wait(async_tcp_close(&near));
    close_and_wait(async_tcp_close(&far));
}
