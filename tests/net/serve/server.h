/* SPDX-License-Identifier: MIT */
/* A server as a task of the fixture's runtime, whose handler obeys one-byte commands, and the calls
 * with which a test plays its clients. */
#ifndef TESTS_NET_SERVE_SERVER_H
#define TESTS_NET_SERVE_SERVER_H

#include "fixture.h"
#include <string.h>

/* It only turns a hang into a failure. */
#define PATIENCE_NS ASYNC_SECONDS(100)

typedef struct {
    int count;
    int errors[8];
    void *clients[8];
} errors_t;

static errors_t seen;
static uint8_t big[1 << 20];

static inline void record_error(void *shared, void *slot, int error) {
    errors_t *errors = shared;
    assert_in_range(errors->count, 0, COUNT_OF(errors->errors) - 1);
    errors->clients[errors->count] = slot;
    errors->errors[errors->count++] = error;
}

#define RECORDED .shared = &seen, .on_error = record_error

enum {
    WORK = 'w',   /* answers, waits for another byte, and says whether the server is stopping */
    REFUSE = 'r', /* writes `big`, and returns */
    QUIT = 'q',   /* closes its stream, and returns */
    FAIL = 'f',
    STICK = 's' /* answers, and returns to a clean-up that waits for the client */
};

/* Echoes any other byte. Between commands, it leaves at a stop. */
typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED;
    async_read_exact_t read;
    async_stopping_t stopping;
    async_any_t op;
    char command;
    int commands;
    char buffer[64];
} client_t;

ASYNC_FN(client_t) {
    async_stream_t *stream = &self->conn.stream;
    ASYNC_BEGIN;
    assert_int_equal(self->commands, 0);
    while (self->command != STICK) {
        self->read = async_read_exact(stream, &self->command, 1);
        self->stopping = async_stopping();
        AWAIT_TRY(self->op,
                  async_select(async_futures2(&self->read.future, &self->stopping.future)));
        if (!async_succeeded(&self->read)) break;
        self->commands++;
        if (self->command == FAIL) ASYNC_FAIL(ASYNC_EINVAL);
        if (self->command == QUIT) {
            AWAIT_CLOSE(self->op, &self->conn);
            ASYNC_FAIL(self->op.error);
        }
        if (self->command == REFUSE) {
            AWAIT_TRY(self->op, async_write_all(stream, big, sizeof big));
            break;
        }
        AWAIT_TRY(self->op, async_write_all(stream, &self->command, 1));
        if (self->command != WORK) continue;
        AWAIT_TRY(self->op, async_read_exact(stream, self->buffer, 1));
        AWAIT_TRY(self->op, async_write_all(stream, async_context_is_stopping(cx) ? "y" : "n", 1));
    }
    ASYNC_FINALLY {
        if (self->command == STICK) {
            AWAIT(self->op, async_read(stream, self->buffer, 1));
            assert_int_equal(self->op.error, ASYNC_ECLOSED);
        }
    }
    ASYNC_END;
}

static async_serve_t serve;
static async_task_t serve_task;
static async_waker_slot_t stop_slot;
static async_poll_fn_t stop;

static inline int run_future(async_future_t *future) {
    async_timeout_t patience = async_timeout(PATIENCE_NS, future);
    return net_block_on(&patience.future);
}

#define run(...) run_future(&((__typeof__(__VA_ARGS__)[1]){__VA_ARGS__})->future)

static inline int poll_stop(void *slot, async_context_t *cx) {
    return async_waker_slot_register(slot, cx->waker) ? 0 : ASYNC_EINPROGRESS;
}

static inline void drop_stop(void *slot) { async_waker_slot_remove(slot); }

static inline void start(async_serve_t future) {
    seen = (errors_t){0};
    stop_slot = (async_waker_slot_t){0};
    stop = async_poll_fn(poll_stop, drop_stop, &stop_slot);
    serve = future;
    serve_task = (async_task_t){0};
    assert_int_equal(async_spawn(net_executor, &serve_task, &serve.future), 0);
}

static inline void begin_stop(void) { async_waker_slot_wake(&stop_slot); }

static inline int server_result(void) { return run(async_task_join(&serve_task)); }

static inline void abort_server(void) {
    async_task_abort(&serve_task);
    assert_int_equal(server_result(), ASYNC_ECANCELED);
}

static inline int64_t now_ns(void) { return async_park_now(&net_timers->park); }

static inline void dial(async_tcp_t *tcp) {
    async_tcp_connect_t connect = async_tcp_connect(listener_address, NULL);
    assert_int_equal(run_future(&connect.future), 0);
    *tcp = async_tcp_take(&connect.out);
}

static inline void say(async_tcp_t *tcp, char byte) {
    assert_int_equal(run(async_write_all(&tcp->stream, &byte, 1)), 0);
}

static inline void hear(async_tcp_t *tcp, char expected) {
    char byte = 0;
    assert_int_equal(run(async_read_exact(&tcp->stream, &byte, 1)), 0);
    assert_int_equal(byte, expected);
}

static inline void converse(async_tcp_t *tcp, char byte) {
    say(tcp, byte);
    hear(tcp, byte);
}

static inline void hear_end(async_tcp_t *tcp) {
    char byte;
    assert_int_equal(run(async_read_exact(&tcp->stream, &byte, 1)), ASYNC_EEOF);
}

static inline void hang_up(async_tcp_t *tcp) { assert_int_equal(run(async_close(tcp)), 0); }

#endif
