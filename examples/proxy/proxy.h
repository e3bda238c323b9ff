/* SPDX-License-Identifier: MIT */
/* A TCP proxy, as one future. */
#ifndef PROXY_H
#define PROXY_H

#include <libasync/net.h>

/* Where to, and how patiently. */
typedef struct {
    async_resolver_t *resolver;
    const char *host;
    uint16_t port;
    int64_t connect_ns; /* to resolve the host and connect */
    int64_t idle_ns;    /* with no byte passing either way */
    int64_t drain_ns;   /* for open connections, once the proxy is told to stop */
} proxy_config_t;

/* One client's connection, and the one made for it. */
typedef struct {
    ASYNC_CORO_VOID;
    const proxy_config_t *config;
    async_tcp_t client;
    async_timeout_t timeout;
    async_tcp_connect_host_t connect;
    async_copy_both_t copy;
    async_close_t close;
    char buffer[16384];
} relay_t;

typedef struct {
    async_task_t task;
    relay_t relay;
} proxy_slot_t;

/* Accepts clients for ever, and spawns a relay for each. */
typedef struct {
    ASYNC_CORO_VOID;
    struct proxy *proxy;
    proxy_slot_t *next; /* the slot for the next client, until its task is spawned */
    async_slab_acquire_t acquire;
    async_tcp_accept_t accept;
    async_sleep_t pause;
} acceptor_t;

/* Serves `listener` until the future `stop` ends, and then drains. It closes the listener. */
typedef struct proxy {
    ASYNC_CORO_VOID;
    proxy_config_t config;
    async_tcp_listener_t listener;
    async_future_t *stop;
    proxy_slot_t *slots;
    size_t slot_count;

    async_slab_t slab;
    async_group_t relays;
    acceptor_t acceptor;
    async_select_t race;
    async_timeout_t drain;
    async_close_t close;
} proxy_t;

ASYNC_DECLARE(proxy_t);

#endif
