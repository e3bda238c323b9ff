/* SPDX-License-Identifier: MIT */
/* The echo server, as examples/echo-server.c has it. BENCH_IDLE_LIMIT gives it an idle limit. */
#include "harness.h"
#include <stdlib.h>

static size_t clients_left;
static async_notify_t all_left;

typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED;
    size_t size;
    async_any_t op;
    char buffer[BENCH_BUFFER_SIZE];
} echo_t;

ASYNC_FN(echo_t) {
    async_stream_t *stream = &self->conn.stream;
    ASYNC_BEGIN;
    do {
        AWAIT_INTO(self->size, self->op, async_read(stream, self->buffer, sizeof self->buffer));
        AWAIT_TRY(self->op, async_write_all(stream, self->buffer, self->size));
    } while (self->size > 0);
    ASYNC_FINALLY {
        BENCH_CHECK(self->error == 0);
        if (--clients_left == 0) async_notify_one(&all_left);
    }
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO_VOID;
    echo_t *slots;
    size_t count;
    int64_t idle_ns;
    async_tcp_listener_t listener;
    async_notify_wait_t stop;
    async_serve_t serve;
} server_t;

ASYNC_FN(server_t) {
    ASYNC_BEGIN;
    bench_announce(bench_listen_on_loopback(&self->listener, cx));
    self->stop = async_notify_wait(&all_left);
    AWAIT_TRY(self->serve, async_tcp_serve(&self->listener, echo_t, self->slots, self->count,
                                           .until = &self->stop.future, .idle_ns = self->idle_ns,
                                           .buffers_at = offsetof(echo_t, buffer)));
    ASYNC_END;
}

void bench_echo(size_t connections) {
    async_runtime_options_t options = bench_runtime_options();
    server_t server =
        ASYNC_NEW(server_t, .slots = bench_array(connections, sizeof(echo_t)), .count = connections,
                  .idle_ns = getenv("BENCH_IDLE_LIMIT") ? ASYNC_SECONDS(60) : 0);
    clients_left = connections;
    BENCH_CHECK(async_runtime_main(&server.future, &options) == 0);
    free(server.slots);
}
