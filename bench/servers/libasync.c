/* SPDX-License-Identifier: MIT */
/* libasync's servers, with the defaults of async_runtime_main().
 * BENCH_BACKEND names the reactor's back end. The key-value server is the example itself. */
#include "server.h"
#include <libasync/net.h>
#include <libasync/os.h>
#include <stdlib.h>

enum { MAX_CLIENTS = 512 };

static async_tcp_listener_t listener;
static async_file_t file;

/* ---- The handlers ---- */

typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED;
    async_read_t read;
    async_write_all_t write;
    char buffer[BENCH_BUFFER_SIZE];
} echo_once_t;

ASYNC_FN(echo_once_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->read, async_read(&self->conn.stream, self->buffer, sizeof self->buffer));
    AWAIT_TRY(self->write, async_write_all(&self->conn.stream, self->buffer, self->read.out));
    ASYNC_END;
}

/* Sends the file each time that it hears from the client. */
typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED;
    async_read_t read;
    async_send_file_t send;
    char buffer[64 << 10];
} download_t;

ASYNC_FN(download_t) {
    ASYNC_BEGIN;
    for (;;) {
        AWAIT_TRY(self->read, async_read(&self->conn.stream, self->buffer, sizeof self->buffer));
        if (self->read.out == 0) break;
        AWAIT_TRY(self->send, async_send_file(&self->conn.stream, &file, 0, BENCH_FILE_SIZE,
                                              self->buffer, sizeof self->buffer));
    }
    ASYNC_END;
}

/* ---- The servers ---- */

typedef struct {
    ASYNC_CORO_VOID;
    async_serve_t serve;
} server_t;

ASYNC_FN(server_t) {
    static const async_socket_options_t options = {.no_delay = true};
    async_address_t address = async_address_loopback(ASYNC_IPV4, 0);
    ASYNC_BEGIN;
    ASYNC_TRY(async_tcp_listen(&listener, cx->reactor, address, &options));
    ASYNC_TRY(async_tcp_listener_address(&listener, &address));
    bench_announce(address.port);
    AWAIT_TRY(self->serve);
    ASYNC_END;
}

static void run_main(async_future_t *server) {
    async_runtime_options_t options = {.reactor.backend = getenv("BENCH_BACKEND")};
    BENCH_CHECK(async_runtime_main(server, &options) == 0);
}

static void run(async_serve_t serve) {
    server_t server = ASYNC_NEW(server_t, .serve = serve);
    run_main(&server.future);
}

/* It closes at once, as libuv's does. */
static void serve_churn(void) {
    static echo_once_t clients[MAX_CLIENTS];
    run(async_tcp_serve(&listener, echo_once_t, clients, MAX_CLIENTS, .linger_ns = -1,
                        .buffers_at = offsetof(echo_once_t, buffer)));
}

static void serve_file(void) {
    static download_t clients[MAX_CLIENTS];
    BENCH_CHECK(async_file_adopt(&file, bench_file()) == 0);
    run(async_tcp_serve(&listener, download_t, clients, MAX_CLIENTS,
                        .buffers_at = offsetof(download_t, buffer)));
}

enum { UDP_BUFFERS = 32, UDP_BATCH = 64 };

typedef struct {
    ASYNC_CORO_VOID;
    async_udp_t udp;
    async_datagram_t datagrams[UDP_BATCH];
    async_udp_receive_many_t receive;
    async_udp_send_many_t send;
    async_close_t close;
} udp_echo_t;

ASYNC_FN(udp_echo_t) {
    static async_udp_buffer_t buffers[UDP_BUFFERS];
    static async_address_t address;
    ASYNC_BEGIN;
    ASYNC_TRY(async_udp_bind(&self->udp, cx->reactor, async_address_loopback(ASYNC_IPV4, 0), NULL));
    ASYNC_TRY(async_udp_use_buffers(&self->udp, buffers, UDP_BUFFERS));
    ASYNC_TRY(async_udp_local_address(&self->udp, &address));
    bench_announce(address.port);
    for (;;) {
        AWAIT_TRY(self->receive, async_udp_receive_many(&self->udp, self->datagrams, UDP_BATCH));
        AWAIT_TRY(self->send, async_udp_send_many(&self->udp, self->datagrams, self->receive.out));
    }
    ASYNC_FINALLY { AWAIT(self->close, async_close(&self->udp)); }
    ASYNC_END;
}

static void serve_udp(void) {
    udp_echo_t server = ASYNC_NEW(udp_echo_t);
    run_main(&server.future);
}

const bench_server_t bench_servers[] = {
    {"churn", serve_churn}, {"file", serve_file}, {"udp", serve_udp}, {"udp_gso", serve_udp}, {0},
};
