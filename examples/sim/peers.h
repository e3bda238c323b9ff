/* SPDX-License-Identifier: MIT */
/* The two sides of the proxy. Neither knows that it is in a simulation. */
#ifndef SIM_PEERS_H
#define SIM_PEERS_H

#include <libasync/net.h>

enum { MESSAGE_SIZE = 3000, MAX_ATTEMPTS = 40 };

/* Sends back what one connection brings. */
typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED;
    async_copy_t copy;
    char buffer[700];
} mirror_t;

/* Sends `message` and reads as many bytes into `answer`. */
typedef struct {
    ASYNC_CORO_VOID;
    async_address_t address;
    const char *message;
    char *answer;
    async_tcp_connect_t connect;
    async_any_t op, write, read;
} exchange_t;

/* Tries an exchange until one succeeds. */
typedef struct {
    ASYNC_CORO_VOID;
    async_address_t address;
    unsigned attempts;
    char message[MESSAGE_SIZE], answer[MESSAGE_SIZE];
    exchange_t exchange;
    async_any_t op;
} client_t;

ASYNC_DECLARE(mirror_t);
ASYNC_DECLARE(client_t);

#endif
