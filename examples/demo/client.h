/* SPDX-License-Identifier: MIT */
#ifndef DEMO_CLIENT_H
#define DEMO_CLIENT_H

#include <libasync/libasync.h>

/* Sends `request` to `server` and reads the answer to its end. `out` is the HTTP status. */
typedef struct {
    ASYNC_CORO(int);
    async_address_t server;
    const char *request;
    async_tcp_connect_t connect;
    async_any_t op;
    size_t size, got;
    char answer[512];
} fetch_t;

ASYNC_DECLARE(fetch_t);

#endif
