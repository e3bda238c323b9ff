/* SPDX-License-Identifier: MIT */
/* The operating system's sockets, with its errors turned into ours. No call here blocks. */
#ifndef LIBASYNC_OS_H
#define LIBASYNC_OS_H

#include <libasync/internal/backend.h>

extern const async__network_t async__os_network;

/* Attempts an operation with one plain system call: the `perform` of a readiness back end. */
int async__os_perform(async__socket_t *socket, async__request_t *request);

/* Makes `socket` own `fd`, a stream socket, or leaves it closed. */
int async__os_adopt(async__socket_t *socket, async_fd_t fd, uint8_t kind);

/* Makes `accepted` own `fd`, which came from `listener`. */
void async__os_open_accepted(async__socket_t *accepted, const async__socket_t *listener,
                             async_fd_t fd);

/* Whether a failed accept's system error was the client's, so that the next one should be tried. */
bool async__os_is_clients_error(int number);

/* Our code for a system error number, and for that of the call which has just failed. */
int async__os_error_from(int number);
int async__os_error(void);

#endif
