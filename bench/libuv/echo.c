/* SPDX-License-Identifier: MIT */
/* libuv's echo server: one shared buffer, and a write that is tried at once. An answer this small
 * always fits, which it checks. */
#include "../common/bench.h"
#include <uv.h>

static uv_tcp_t *next, *end;

static void lend(uv_handle_t *handle, size_t wanted, uv_buf_t *buffer) {
    static char bytes[BENCH_BUFFER_SIZE];
    (void)handle, (void)wanted;
    *buffer = (uv_buf_t){.base = bytes, .len = sizeof bytes};
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    uv_buf_t answer = {.base = buffer->base, .len = (size_t)size};
    if (size < 0) uv_close((uv_handle_t *)stream, NULL);
    if (size > 0) BENCH_CHECK(uv_try_write(stream, &answer, 1) == size);
}

static void on_connection(uv_stream_t *listener, int status) {
    uv_tcp_t *client = next++;
    BENCH_CHECK(status == 0 && uv_tcp_init(listener->loop, client) == 0);
    BENCH_CHECK(uv_accept(listener, (uv_stream_t *)client) == 0 && uv_tcp_nodelay(client, 1) == 0);
    BENCH_CHECK(uv_read_start((uv_stream_t *)client, lend, on_read) == 0);
    if (next == end) uv_close((uv_handle_t *)listener, NULL);
}

void bench_echo(size_t connections) {
    static uv_tcp_t listener;
    next = bench_array(connections, sizeof *next);
    end = next + connections;
    BENCH_CHECK(uv_tcp_init(uv_default_loop(), &listener) == 0);
    BENCH_CHECK(uv_tcp_open(&listener, bench_listen()) == 0);
    BENCH_CHECK(uv_listen((uv_stream_t *)&listener, SOMAXCONN, on_connection) == 0);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}
