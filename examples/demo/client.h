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
    union {
        async_write_all_t write;
        async_read_t read;
        async_close_t close;
    };
    size_t size;
    char answer[512];
} fetch_t;

ASYNC_DECLARE(fetch_t);

#endif
