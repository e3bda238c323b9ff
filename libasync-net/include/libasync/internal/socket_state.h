/* SPDX-License-Identifier: MIT */
/* What a back end keeps in each socket. It is all zero when the socket is attached. */
#ifndef LIBASYNC_INTERNAL_SOCKET_STATE_H
#define LIBASYNC_INTERNAL_SOCKET_STATE_H

#include <libasync/base.h>

typedef struct async__socket_state {
    async__link_t link; /* on the reactor's `sockets_` */
    uint8_t wanted;     /* the events that it is owed */
} async__socket_state_t;

#endif
