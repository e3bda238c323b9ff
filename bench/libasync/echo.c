/* SPDX-License-Identifier: MIT */
/* The echo server. BENCH_BACKEND names the reactor's back end. */
#include "harness.h"
#include <stdlib.h>

typedef struct {
    ASYNC_CORO_VOID;
    async_tcp_t conn;
    async_read_t read;
    async_write_all_t write;
    async_close_t close;
    char buffer[BENCH_BUFFER_SIZE];
} echo_t;

ASYNC_FN(echo_t) {
    ASYNC_BEGIN;
    for (;;) {
        AWAIT_TRY(self->read, async_read(&self->conn.stream, self->buffer, sizeof self->buffer));
        if (self->read.out == 0) break;
        AWAIT_TRY(self->write, async_write_all(&self->conn.stream, self->buffer, self->read.out));
    }
    ASYNC_FINALLY { AWAIT(self->close, async_tcp_close(&self->conn)); }
    ASYNC_END;
}

typedef struct {
    async_task_t task;
    echo_t echo;
} client_t;

typedef struct {
    ASYNC_CORO_VOID;
    client_t *next, *end;
    async_tcp_listener_t listener;
    async_group_t group;
    async_tcp_accept_t accept;
    async_close_t close;
} server_t;

ASYNC_FN(server_t) {
    ASYNC_BEGIN;
    for (; self->next < self->end; self->next++) {
        AWAIT_TRY(self->accept, async_tcp_accept(&self->listener));
        ASYNC_INIT(self->next->echo, echo_t);
        self->next->echo.conn = async_tcp_take(&self->accept.out);
        ASYNC_TRY(async_group_spawn(&self->group, cx->executor, &self->next->task,
                                    &self->next->echo.future));
    }
    AWAIT_TRY(self->group);
    ASYNC_FINALLY {
        AWAIT(self->close, async_tcp_listener_close(&self->listener));
        AWAIT_DROP(self->group);
    }
    ASYNC_END;
}

void bench_echo(size_t connections) {
    static async_runtime_t runtime;
    async_runtime_options_t options = {.reactor.backend = getenv("BENCH_BACKEND")};
    client_t *clients = bench_array(connections, sizeof *clients);
    server_t server =
        ASYNC_NEW(server_t, .next = clients, .end = clients + connections, .group = async_group(0));
    async_address_t address = async_address_loopback(ASYNC_IPV4, 0);
    BENCH_CHECK(async_runtime_init(&runtime, &options) == 0);
    BENCH_CHECK(async_tcp_listen(&server.listener, &runtime.reactor, address,
                                 &(async_socket_options_t){.no_delay = true}) == 0);
    BENCH_CHECK(async_tcp_listener_address(&server.listener, &address) == 0);
    bench_announce(address.port);
    BENCH_CHECK(async_runtime_block_on(&runtime, &server.future) == 0);
    BENCH_CHECK(async_runtime_close(&runtime, ASYNC_FOREVER) == 0);
    free(clients);
}
