/* SPDX-License-Identifier: MIT */
/* libuv's servers. They read into one shared buffer, and try each write at once. */
#include "libuv.h"
#include <signal.h>
#include <stdlib.h>
#include <string.h>

void bench_uv_serve(uv_connection_cb on_connection) {
    static uv_tcp_t listener;
    BENCH_CHECK(signal(SIGPIPE, SIG_IGN) != SIG_ERR);
    BENCH_CHECK(uv_tcp_init(uv_default_loop(), &listener) == 0);
    BENCH_CHECK(uv_tcp_open(&listener, bench_listen()) == 0);
    BENCH_CHECK(uv_listen((uv_stream_t *)&listener, SOMAXCONN, on_connection) == 0);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

void bench_uv_accept(uv_stream_t *listener, uv_tcp_t *tcp, uv_alloc_cb lend, uv_read_cb on_read) {
    BENCH_CHECK(tcp != NULL && uv_tcp_init(listener->loop, tcp) == 0);
    BENCH_CHECK(uv_accept(listener, (uv_stream_t *)tcp) == 0);
    BENCH_CHECK(uv_read_start((uv_stream_t *)tcp, lend, on_read) == 0);
}

static void lend_shared(uv_handle_t *handle, size_t wanted, uv_buf_t *buffer) {
    static char bytes[BENCH_BUFFER_SIZE];
    (void)handle, (void)wanted;
    *buffer = (uv_buf_t){.base = bytes, .len = sizeof bytes};
}

/* Each client's struct starts with its uv_tcp_t. */
static void free_client(uv_handle_t *tcp) { free(tcp); }

static void hang_up(uv_stream_t *stream) { uv_close((uv_handle_t *)stream, free_client); }

/* ---- One echo, and a close that does not linger ---- */

static void on_churn_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    uv_buf_t answer = {.base = buffer->base, .len = (size_t)size};
    if (size > 0) BENCH_CHECK(uv_try_write(stream, &answer, 1) == size); /* so small, it fits */
    if (size != 0) hang_up(stream);
}

static void on_churn_connection(uv_stream_t *listener, int status) {
    BENCH_CHECK(status == 0);
    bench_uv_accept(listener, malloc(sizeof(uv_tcp_t)), lend_shared, on_churn_read);
}

static void serve_churn(void) { bench_uv_serve(on_churn_connection); }

/* ---- The file. It is known to be in memory, so it is read on the loop's own thread, which spares
 * the trip to libuv's pool; and in one piece, which costs less than several. ---- */

static uv_file file;

typedef struct {
    uv_tcp_t tcp;
    uv_write_t write;
    char rest[BENCH_FILE_SIZE]; /* touched only when the socket is full */
} download_t;

/* The load asks again only when it has all of the last answer, so one write request is enough. */
static void on_file_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    static char bytes[BENCH_FILE_SIZE];
    download_t *download = (download_t *)stream;
    (void)buffer;
    if (size < 0) hang_up(stream);
    if (size <= 0) return;

    uv_fs_t request;
    uv_buf_t whole = {.base = bytes, .len = sizeof bytes};
    BENCH_CHECK(uv_fs_read(stream->loop, &request, file, &whole, 1, 0, NULL) == BENCH_FILE_SIZE);
    uv_fs_req_cleanup(&request);
    int sent = bench_uv_try_write(stream, whole);
    BENCH_CHECK(sent >= 0);
    if (sent == BENCH_FILE_SIZE) return;

    uv_buf_t rest = {.base = download->rest, .len = sizeof bytes - (size_t)sent};
    memcpy(rest.base, bytes + sent, rest.len);
    BENCH_CHECK(uv_write(&download->write, stream, &rest, 1, NULL) == 0);
}

static void on_file_connection(uv_stream_t *listener, int status) {
    download_t *download = malloc(sizeof *download);
    BENCH_CHECK(status == 0 && download != NULL);
    bench_uv_accept(listener, &download->tcp, lend_shared, on_file_read);
}

static void serve_file(void) {
    file = bench_file();
    bench_uv_serve(on_file_connection);
}

const bench_server_t bench_servers[] = {
    {"churn", serve_churn},          {"file", serve_file},
    {"kv", bench_uv_serve_kv},       {"udp", bench_uv_serve_udp},
    {"udp_gso", bench_uv_serve_udp}, {0},
};
