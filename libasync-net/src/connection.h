/* SPDX-License-Identifier: MIT */
/* What TCP, Unix sockets and pipes share: being a stream, and being accepted or connected. */
#ifndef LIBASYNC_CONNECTION_H
#define LIBASYNC_CONNECTION_H

#include "socket.h"

/* Each of their public structs is laid out like this, and is named here by its stream. */
typedef struct {
    async_stream_t stream;
    async__socket_t socket;
} connection_t;

static inline async__socket_t *socket_of(async_stream_t *stream) {
    return (async__socket_t *)(void *)((char *)stream + offsetof(connection_t, socket));
}

extern const async_stream_ops_t async__socket_stream_ops;

/* Its `read` and `write`. */
async_poll_t async__socket_stream_read(async_read_t *read, async_context_t *cx);
async_poll_t async__socket_stream_write(async_write_t *write, async_context_t *cx);

/* Makes the connection usable as a stream unless there is an `error`, which it returns. */
static inline int connection_enable(async_stream_t *connection, int error) {
    connection->ops = error ? NULL : &async__socket_stream_ops;
    return error;
}

async_poll_t async__accept_poll(async_future_t *future, async__socket_t *listener,
                                async_stream_t *out, async_context_t *cx);
async_poll_t async__accept_drop(async_future_t *future, async__socket_t *listener,
                                async_context_t *cx);

async_poll_t async__connect_poll(async_future_t *future, async_stream_t *out,
                                 async__release_t *release, async__endpoint_t endpoint,
                                 async_context_t *cx);
async_poll_t async__connect_drop(async_future_t *future, async_stream_t *out,
                                 async__release_t *release, async_context_t *cx);

/* Of the errors of attempts at several addresses, the one that tells the user most, or the earlier
 * of two that tell as much. `so_far` is 0 at first. */
int async__connect_error_to_report(int so_far, int latest);

void async__connection_move(async_stream_t *to, async_stream_t *from);

#endif
