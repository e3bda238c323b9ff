/* SPDX-License-Identifier: MIT */
/* The native network: the operating system's sockets, as against the simulator's, with its errors
 * turned into ours. No call here blocks. */
#ifndef LIBASYNC_NATIVE_H
#define LIBASYNC_NATIVE_H

#include "platform/platform.h"

extern const async__network_t async__native_network;

/* Attempts an operation with one plain system call: the `perform` of a readiness back end. */
int async__native_perform(async__socket_t *socket, async__request_t *request);

/* Makes the close of a TCP socket a reset, after which nothing lingers on its port. */
void async__native_reset_on_close(const async__socket_t *socket);

/* Makes `socket` own `fd`, if that is a socket of this kind, or leaves it closed. */
int async__native_adopt(async__socket_t *socket, async_fd_t fd, uint8_t kind);

/* Makes `accepted` own `fd`, which came from `listener`. */
void async__native_open_accepted(async__socket_t *accepted, const async__socket_t *listener,
                                 async_fd_t fd);

#endif
