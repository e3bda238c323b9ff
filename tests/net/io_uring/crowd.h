/* SPDX-License-Identifier: MIT */
/* Many connections, each polled by hand with a waker of its own. */
#ifndef TESTS_NET_IO_URING_CROWD_H
#define TESTS_NET_IO_URING_CROWD_H

#include "faults.h"
#include "fixture.h"
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

enum { CROWD = 1000 };

static struct member {
    async_tcp_t near, far;
    async_read_t read;
    async_write_t write;
    spy_t spy;
    int number;
} crowd[CROWD];

static inline int fd_of(const async_tcp_t *tcp) { return (int)tcp->socket_.fd; }

static inline bool is_readable(int fd, int timeout_ms) {
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, timeout_ms) == 1;
}

static inline void turn(void) { assert_int_equal(async_park_wait(&runtime.reactor.park, 0), 0); }

static inline void put(const async_tcp_t *tcp, const void *data, size_t size) {
    assert_int_equal(write(fd_of(tcp), data, size), size);
}

/* Replaces the fixture's runtime and listener. */
static inline void reopen(async_reactor_options_t reactor) {
    async_runtime_options_t options = {.reactor = reactor};
    async_close_t close = async_tcp_listener_close(&listener);
    assert_int_equal(finish(close), 0);
    assert_int_equal(async_runtime_close(&runtime, ASYNC_FOREVER), 0);
    assert_int_equal(async_runtime_init(&runtime, &options), 0);
    assert_int_equal(async_tcp_listen(&listener, &runtime.reactor, listener_address,
                                      &(async_socket_options_t){.no_delay = true}),
                     0);
}

static inline void gather(int count) {
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
    limit.rlim_cur = limit.rlim_max;
    if (setrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur < (rlim_t)count * 2 + 64) {
        print_message("the limit on descriptors is too low\n");
        skip();
    }
    for (int i = 0; i < count; i++) {
        connect_pair(&crowd[i].near, &crowd[i].far);
        spy_init(&crowd[i].spy);
        crowd[i].spy.cx.reactor = &runtime.reactor;
    }
}

static inline void disperse(int count) {
    for (int i = 0; i < count; i++) {
        close_tcp(&crowd[i].far);
        close_tcp(&crowd[i].near);
        assert_int_equal(crowd[i].spy.clones, 0);
    }
}

static inline void start_read(struct member *member) {
    member->read = async_read(&member->near.stream, &member->number, sizeof member->number);
    member->spy.wakes = 0;
    assert_pending(member->read, &member->spy.cx);
}

/* Runs the reactor until the member has been woken, exactly once. */
static inline void await_member(struct member *member) {
    for (int turns = 0; member->spy.wakes == 0; turns++) {
        assert_true(turns < 300);
        assert_int_equal(async_park_wait(&runtime.reactor.park, ASYNC_MS(100)), 0);
    }
    assert_int_equal(member->spy.wakes, 1);
    member->spy.wakes = 0;
}

#endif
