/* SPDX-License-Identifier: MIT */
/* What libuv's servers share. */
#ifndef BENCH_SERVERS_LIBUV_H
#define BENCH_SERVERS_LIBUV_H

#include "server.h"
#include <uv.h>

/* Listens, and runs the loop. Connections inherit TCP_NODELAY, which costs them no call. */
void bench_uv_serve(uv_connection_cb on_connection);

/* Accepts into `tcp`, and starts to read it. */
void bench_uv_accept(uv_stream_t *listener, uv_tcp_t *tcp, uv_alloc_cb lend, uv_read_cb on_read);

/* Writes at once as much as there is room for. Returns how much, or libuv's error. */
static inline int bench_uv_try_write(uv_stream_t *stream, uv_buf_t bytes) {
    int sent = uv_try_write(stream, &bytes, 1);
    return sent == UV_EAGAIN ? 0 : sent;
}

void bench_uv_serve_kv(void);
void bench_uv_serve_udp(void);

#endif
