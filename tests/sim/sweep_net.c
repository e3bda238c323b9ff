/* SPDX-License-Identifier: MIT */
/* The cancel sweep over the futures of net that run both in the simulator and on real sockets. */
#include "sweep.h"

static async_tcp_t near, far;
static async_tcp_listener_t listener;
static char buffer[32];

static void put(async_tcp_t *tcp, const char *text) {
    async_write_all_t write = async_write_all(&tcp->stream, text, strlen(text));
    MUST(at_once(write));
}

static void half_close(async_tcp_t *tcp) {
    async_shutdown_t shutdown = async_shutdown(&tcp->stream);
    (void)at_once(shutdown);
}

/* The far end says "one\ntwo" in two pieces, and then ends. */
static void speak(int turn) {
    put(&far, turn == 0 ? "on" : "e\ntwo");
    if (turn == 1) half_close(&far);
}

/* The near end may have gone by then. */
static void speak_once(int turn) {
    async_write_t write = async_write(&far.stream, "x", 1);
    if (turn == 0) (void)at_once(write);
}

/* What is left to read must be exactly `text`. */
static void expect_rest(async_stream_t *stream, const char *text, size_t size) {
    char rest[32];
    async_read_exact_t read = async_read_exact(stream, rest, sizeof rest);
    EXPECT(await(read) == ASYNC_EEOF && read.out == size && memcmp(rest, text, size) == 0);
}

static void expect_spoken_after(async_stream_t *stream, size_t taken) {
    expect_rest(stream, &"one\ntwo"[taken], 7 - taken);
}

static void close_pair(void) {
    close_and_wait(async_tcp_close(&near));
    close_and_wait(async_tcp_close(&far));
}

SWEEP(read_some) {
    connect_pair(&near, &far);
    async_read_t future = async_read(&near.stream, buffer, sizeof buffer);
    size_t taken = sweep(future, speak) ? future.out : 0;
    expect_spoken_after(&near.stream, taken);
    close_pair();
}

/* A socket that has been read dry is waited for without an attempt. */
SWEEP(read_again) {
    connect_pair(&near, &far);
    put(&far, "x");
    async_read_t future = async_read(&near.stream, buffer, sizeof buffer);
    MUST(await(future));
    future = async_read(&near.stream, buffer, sizeof buffer);
    size_t taken = sweep(future, speak) ? future.out : 0;
    expect_spoken_after(&near.stream, taken);
    close_pair();
}

SWEEP(read_exact) {
    connect_pair(&near, &far);
    async_read_exact_t future = async_read_exact(&near.stream, buffer, 6);
    sweep(future, speak);
    expect_spoken_after(&near.stream, future.out);
    close_pair();
}

SWEEP(read_until) {
    connect_pair(&near, &far);
    async_reader_t reader = async_reader(&near.stream, buffer, sizeof buffer);
    async_read_until_t future = async_read_until(&reader, "\n");
    size_t taken = sweep(future, speak) ? 4 : 0;
    expect_spoken_after(&reader.stream, taken);
    close_pair();
}

SWEEP(reader_fill) {
    connect_pair(&near, &far);
    async_reader_t reader = async_reader(&near.stream, buffer, sizeof buffer);
    async_reader_fill_t future = async_reader_fill(&reader);
    EXPECT(!sweep(future, speak) || future.out.size > 0);
    expect_spoken_after(&reader.stream, 0);
    close_pair();
}

typedef struct {
    ASYNC_CORO_VOID;
    async_any_t op;
} closer_t;

ASYNC_FN(closer_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->op, async_read(&near.stream, buffer, sizeof buffer));
    ASYNC_FINALLY { AWAIT_CLOSE(self->op, &near, &listener); }
    ASYNC_END;
}

SWEEP(close_several) {
    connect_pair(&near, &far);
    async_address_t address = async_address_loopback(ASYNC_IPV4, 0);
    MUST(async_tcp_listen(&listener, sweep_reactor(), address, NULL));
    closer_t future = ASYNC_NEW(closer_t);
    sweep(future, speak_once);
    EXPECT(async_tcp_local_address(&near, &address) == ASYNC_ECLOSED);
    EXPECT(async_tcp_listener_address(&listener, &address) == ASYNC_ECLOSED);
    close_and_wait(async_close(&far));
}

SWEEP(write_some) {
    connect_pair(&near, &far);
    async_write_t future = async_write(&near.stream, "letters", 7);
    size_t sent = sweep(future, NULL) ? future.out : 0;
    half_close(&near);
    expect_rest(&far.stream, "letters", sent);
    close_pair();
}

SWEEP(write_all) {
    connect_pair(&near, &far);
    async_write_all_t future = async_write_all(&near.stream, "some more letters", 17);
    sweep(future, NULL);
    half_close(&near);
    expect_rest(&far.stream, "some more letters", future.out);
    close_pair();
}

SWEEP(flush) {
    connect_pair(&near, &far);
    async_flush_t future = async_flush(&near.stream);
    sweep(future, NULL);
    close_pair();
}

SWEEP(shut_down) {
    connect_pair(&near, &far);
    async_shutdown_t future = async_shutdown(&near.stream);
    async_write_t write = async_write(&near.stream, "x", 1);
    bool shut = sweep(future, NULL);
    count_if_cancelled(future);
    EXPECT(await(write) == (shut ? ASYNC_EPIPE : 0));
    close_pair();
}

SWEEP(close_through_a_layer) {
    connect_pair(&near, &far);
    put(&near, "last");
    async_reader_t layer = async_reader(&near.stream, buffer, sizeof buffer);
    async_close_t future = async_close(&layer.stream);
    EXPECT(sweep(future, NULL));
    expect_rest(&far.stream, "last", 4);
    close_and_wait(async_tcp_close(&far));
}

SWEEP(copy) {
    connect_pair(&near, &far);
    async_copy_t future = async_copy(&near.stream, &near.stream, buffer, 4);
    sweep(future, speak);
    expect_spoken_after(&near.stream, (size_t)future.out + future.unwritten.size);
    half_close(&near);
    expect_rest(&far.stream, "one\ntwo", (size_t)future.out);
    close_pair();
}

SWEEP(copy_both) {
    static async_tcp_t upstream, server;
    connect_pair(&near, &far);
    connect_pair(&upstream, &server);
    put(&server, "back");
    half_close(&server);
    async_copy_both_t future =
        async_copy_both(&near.stream, &upstream.stream, buffer, 8, ASYNC_SECONDS(1));
    sweep(future, speak);
    half_close(&upstream);
    expect_rest(&server.stream, "one\ntwo", (size_t)future.a_to_b.out);
    close_and_wait(async_tcp_close(&upstream));
    close_and_wait(async_tcp_close(&server));
    close_pair();
}

SWEEP(close_under_a_reader) {
    async_task_t task;
    connect_pair(&near, &far);
    async_read_t read = async_read(&near.stream, buffer, 1);
    start(&task, &read.future);
    async_close_t future = async_tcp_close(&near);
    EXPECT(sweep(future, NULL) && read.error == ASYNC_ECLOSED);
    close_pair();
}

static async_address_t open_listener(void) {
    async_address_t address = async_address_loopback(ASYNC_IPV4, 0);
    MUST(async_tcp_listen(&listener, sweep_reactor(), address, NULL));
    MUST(async_tcp_listener_address(&listener, &address));
    return address;
}

SWEEP(tcp_accept) {
    async_task_t task;
    async_tcp_connect_t connect = async_tcp_connect(open_listener(), NULL);
    async_tcp_accept_t future = async_tcp_accept(&listener);
    start(&task, &connect.future);
    if (!sweep(future, NULL)) {
        future = async_tcp_accept(&listener);
        MUST(await(future));
    }
    close_and_wait(async_tcp_close(&future.out));
    close_and_wait(async_tcp_close(&connect.out));
    close_and_wait(async_tcp_listener_close(&listener));
}

SWEEP(tcp_connect) {
    async_tcp_connect_t future = async_tcp_connect(open_listener(), NULL);
    if (sweep(future, NULL)) close_and_wait(async_tcp_close(&future.out));
    close_and_wait(async_tcp_listener_close(&listener));
}

SWEEP(tcp_connect_host) {
    async_tcp_connect_host_t future =
        async_tcp_connect_host(NULL, "127.0.0.1", open_listener().port, NULL);
    if (sweep(future, NULL)) close_and_wait(async_tcp_close(&future.out));
    close_and_wait(async_tcp_listener_close(&listener));
}

static async_udp_t udp;

static async_address_t open_udp(void) {
    async_address_t address = async_address_loopback(ASYNC_IPV4, 0);
    MUST(async_udp_bind(&udp, sweep_reactor(), address, NULL));
    MUST(async_udp_local_address(&udp, &address));
    return address;
}

SWEEP(udp_send) {
    async_address_t address = open_udp();
    async_udp_send_t future = async_udp_send_to(&udp, "x", 1, address);
    async_udp_receive_t receive = async_udp_receive(&udp, buffer, 1);
    async_udp_send_t other = async_udp_send_to(&udp, "y", 1, address);
    bool sent = sweep(future, NULL);
    count_if_cancelled(future);
    if (!sent) MUST(await(other));
    EXPECT(await(receive) == 0 && buffer[0] == (sent ? 'x' : 'y'));
    close_and_wait(async_udp_close(&udp));
}

SWEEP(udp_send_many) {
    enum { COUNT = 40 }; /* more than one attempt sends */
    async_datagram_t datagrams[COUNT];
    char numbers[COUNT];
    async_address_t address = open_udp();
    for (size_t i = 0; i < COUNT; i++) {
        numbers[i] = (char)i;
        datagrams[i] = (async_datagram_t){.data = &numbers[i], .size = 1, .address = address};
    }
    async_udp_send_many_t future = async_udp_send_many(&udp, datagrams, COUNT);
    bool sent = sweep(future, NULL);
    count_if_cancelled(future);
    EXPECT(sent == (future.out == COUNT));
    async_udp_send_many_t rest =
        async_udp_send_many(&udp, datagrams + future.out, COUNT - future.out);
    MUST(await(rest));
    uint64_t seen = 0;
    for (size_t i = 0; i < COUNT; i++) {
        async_udp_receive_t receive = async_udp_receive(&udp, buffer, 1);
        MUST(await(receive));
        seen |= UINT64_C(1) << (unsigned char)buffer[0];
    }
    EXPECT(seen == (UINT64_C(1) << COUNT) - 1);
    close_and_wait(async_udp_close(&udp));
}

SWEEP(udp_receive_many) {
    static async_udp_buffer_t buffers[2];
    async_task_t task;
    async_datagram_t got[2];
    async_address_t address = open_udp();
    MUST(async_udp_use_buffers(&udp, buffers, 2));
    async_udp_send_t send = async_udp_send_to(&udp, "x", 1, address);
    async_udp_receive_many_t future = async_udp_receive_many(&udp, got, 2), second = future;
    start(&task, &send.future);
    if (!sweep(future, NULL)) MUST(await(second));
    EXPECT(future.out + second.out == 1 && got[0].size == 1 && *(const char *)got[0].data == 'x');
    close_and_wait(async_udp_close(&udp));
}

SWEEP(udp_receive) {
    async_task_t task;
    async_address_t address = open_udp();
    async_udp_send_t send = async_udp_send_to(&udp, "x", 1, address);
    async_udp_receive_t future = async_udp_receive(&udp, buffer, 1), second = future;
    start(&task, &send.future);
    if (!sweep(future, NULL)) MUST(await(second));
    close_and_wait(async_udp_close(&udp));
}
