/* SPDX-License-Identifier: MIT */
/* A small HTTP/1.0 server. `GET /` says hello, and `GET /wait/MS` does so after a delay. */
#ifndef DEMO_HTTP_H
#define DEMO_HTTP_H

#include <libasync/libasync.h>

enum { HTTP_HEAD_LIMIT = 2048 };

typedef struct {
    unsigned accepted, answered, refused;
} http_counts_t;

/* Reads a request's head, up to its empty line. `out` is its length. */
typedef struct {
    ASYNC_CORO(size_t);
    async_stream_t *stream;
    size_t got;
    async_any_t op;
    char text[HTTP_HEAD_LIMIT + 1];
} http_head_t;

/* Answers one connection. The server's `shared` is an http_counts_t. */
typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED;
    const char *status;
    int64_t delay_ns;
    async_timeout_t timer;
    async_any_t op;
    http_head_t head;
    char response[256];
} http_handler_t;

ASYNC_DECLARE(http_handler_t);

#endif
