/* SPDX-License-Identifier: MIT */
/* One client of a server. */
#ifndef LIBASYNC_PRIVATE_SERVED_H
#define LIBASYNC_PRIVATE_SERVED_H

#include "connection.h"
#include <libasync/serve.h>

/* The members that ASYNC_SERVED and ASYNC_SERVED_UNIX declare. */
typedef struct {
    async__served_t served;
    connection_t conn;
    void *shared;
} served_members_t;

_Static_assert(offsetof(served_members_t, conn) == sizeof(async__served_t) &&
                   _Alignof(async__served_t) >= _Alignof(connection_t),
               "the members lie alike wherever they are in a slot");

/* The functions of a served connection's stream. */
async_stream_ops_t async__served_stream_ops(bool has_idle_limit);

/* Makes a new client in `slot`, which takes over `accepted`. Returns the future for its task. */
async__served_t *async__served_init(async_serve_t *server, void *slot, async_stream_t *accepted);

#endif
