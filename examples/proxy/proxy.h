/* SPDX-License-Identifier: MIT */
/* A TCP proxy: what it does for one client. */
#ifndef PROXY_H
#define PROXY_H

#include <libasync/net.h>

/* Where to, and how patiently. It is the server's `shared`. */
typedef struct {
    const char *to;
    int64_t connect_ns; /* to look the host up and connect */
} upstream_t;

/* One client's connection, and the one made for it. */
typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED;
    async_tcp_dial_t dial;
    async_copy_both_t copy;
    async_any_t op;
    char buffer[16384];
} relay_t;

ASYNC_DECLARE(relay_t);

#endif
