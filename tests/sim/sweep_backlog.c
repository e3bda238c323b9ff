/* SPDX-License-Identifier: MIT */
/* The cancel sweep over writes to a real socket that has no room, which the kernel holds. */
#include <sys/socket.h>

#include "sweep.h"

static async_tcp_t near, far;
static char filler[1 << 16];
static size_t unread;

/* Fills the connection behind the library's back. */
static void fill(void) {
    int fd = (int)async_tcp_descriptor(&near);
    MUST(setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){sizeof filler}, sizeof(int)));
    unread = 0;
    for (ssize_t sent; (sent = send(fd, filler, sizeof filler, 0)) > 0;) unread += (size_t)sent;
}

static void drain(int turn) {
    while (turn == 1 && unread > 0) {
        async_read_t read =
            async_read(&far.stream, filler, unread < sizeof filler ? unread : sizeof filler);
        EXPECT(at_once(read) == 0 && read.out > 0);
        unread -= read.out;
    }
}

/* The first write binds the socket, so that the swept one may take the quick path. */
static void connect_and_fill(void) {
    char byte;
    connect_pair(&near, &far);
    async_write_t write = async_write(&near.stream, "x", 1);
    async_read_t read = async_read(&far.stream, &byte, 1);
    MUST(await(write) || await(read));
    fill();
}

static void expect_only(const char *text, size_t size) {
    char rest[16];
    async_read_exact_t read = async_read_exact(&far.stream, rest, sizeof rest);
    close_and_wait(async_tcp_close(&near));
    EXPECT(await(read) == ASYNC_EEOF && read.out == size && memcmp(rest, text, size) == 0);
    close_and_wait(async_tcp_close(&far));
}

SWEEP(write_without_room) {
    connect_and_fill();
    async_write_t future = async_write(&near.stream, "letters", 7);
    expect_only("letters", sweep(future, drain) ? future.out : 0);
    /* Some drop must have had to call its send back from the kernel. */
    if (!sweeping.reached && strcmp(async_reactor_backend(sweep_reactor()), "io_uring") == 0)
        EXPECT(sweeping.slow_drops > 0);
}

SWEEP(write_all_without_room) {
    connect_and_fill();
    async_write_all_t future = async_write_all(&near.stream, "letters", 7);
    sweep(future, drain);
    expect_only("letters", future.out);
}

/* The first write finds no room and is given up, so the swept one waits without an attempt. */
SWEEP(write_after_one_that_was_dropped) {
    connect_and_fill();
    async_write_t first = async_write(&near.stream, "l", 1);
    async_ready_t now = async_ready(0);
    async_select_t race = async_select(async_futures2(&first.future, &now.future));
    MUST(await(race));
    unread += async_succeeded(&first);
    async_write_t future = async_write(&near.stream, "letters", 7);
    expect_only("letters", sweep(future, drain) ? future.out : 0);
}
