/* SPDX-License-Identifier: MIT */
/* A small HTTP/1.0 server. `GET /` says hello, and `GET /wait/MS` does so after a delay. */
#ifndef DEMO_HTTP_H
#define DEMO_HTTP_H

#include <libasync/libasync.h>

enum { HTTP_SLOTS = 4, HTTP_HEAD_LIMIT = 2048 };

typedef struct {
    unsigned accepted, answered, refused;
} http_counts_t;

/* Reads a request's head, up to its empty line. `out` is its length. */
typedef struct {
    ASYNC_CORO(size_t);
    async_stream_t *stream;
    async_read_t read;
    char text[HTTP_HEAD_LIMIT + 1];
} http_head_t;

/* One connection. */
typedef struct {
    ASYNC_CORO_VOID;
    async_tcp_t conn;
    http_counts_t *counts;
    const char *status;
    int64_t delay_ns;
    async_timeout_t timeout;
    http_head_t head;
    union {
        async_sleep_t sleep;
        async_write_all_t write;
        async_shutdown_t shutdown;
        async_read_t read;
        async_close_t close;
    };
    int64_t deadline_ns;
    char response[256];
} http_handler_t;

typedef struct {
    async_task_t task;
    http_handler_t handler;
} http_slot_t;

/* Serves `listener`, which it closes, until `stop` is cancelled. */
typedef struct {
    ASYNC_CORO_VOID;
    async_tcp_listener_t listener;
    async_token_t *stop;
    http_counts_t counts;
    async_slab_t slab;
    async_group_t handlers;
    http_slot_t *next;
    async_select_t race;
    async_token_wait_t stopped;
    async_slab_acquire_t acquire;
    async_tcp_accept_t accept;
    async_sleep_t pause;
    async_timeout_t grace;
    async_close_t close;
    http_slot_t slots[HTTP_SLOTS];
} http_server_t;

ASYNC_DECLARE(http_server_t);

#endif
