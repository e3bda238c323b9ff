/* SPDX-License-Identifier: MIT */
/* The two sides of the proxy. Neither knows that it is in a simulation. */
#ifndef SIM_PEERS_H
#define SIM_PEERS_H

#include <libasync/net.h>

enum { MESSAGE_SIZE = 3000, MAX_ATTEMPTS = 40, ECHO_SLOTS = 8 };

/* Sends back what one connection brings, until that ends or goes quiet. */
typedef struct {
    ASYNC_CORO_VOID;
    async_task_t task;
    async_tcp_accept_t accept;
    async_timeout_t timeout;
    async_copy_t copy;
    async_close_t close;
    char buffer[700];
} mirror_t;

/* Serves `listener` until it is dropped, and closes it. */
typedef struct {
    ASYNC_CORO_VOID;
    async_tcp_listener_t listener;
    async_slab_t slab;
    async_group_t group;
    async_slab_acquire_t acquire;
    mirror_t *next;
    async_close_t close;
    mirror_t slots[ECHO_SLOTS];
} echo_server_t;

/* Sends `message` and reads as many bytes into `answer`. */
typedef struct {
    ASYNC_CORO_VOID;
    async_address_t address;
    const char *message;
    char *answer;
    async_tcp_connect_t connect;
    async_join_t both;
    async_write_all_t write;
    async_read_exact_t read;
    async_close_t close;
} exchange_t;

/* Tries an exchange until one succeeds. */
typedef struct {
    ASYNC_CORO_VOID;
    async_address_t address;
    unsigned attempts;
    char message[MESSAGE_SIZE], answer[MESSAGE_SIZE];
    async_timeout_t timeout;
    exchange_t exchange;
    async_sleep_t pause;
} client_t;

ASYNC_DECLARE(echo_server_t);
ASYNC_DECLARE(client_t);

#endif
