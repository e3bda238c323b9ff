/* SPDX-License-Identifier: MIT */
/** @file
 * Unix-domain stream sockets. They behave as TCP's do, with a path for an address. On Windows every
 * call that would make one fails with ASYNC_ENOTSUP.
 */
#ifndef LIBASYNC_UNIX_H
#define LIBASYNC_UNIX_H

#include <libasync/socket.h>
#include <libasync/stream.h>

ASYNC__BEGIN_DECLS

/** A connection. */
typedef struct async_unix_t {
    async_stream_t stream; /**< Read and write this. */
    async__socket_t socket_;
} async_unix_t;

/** A listening socket. */
typedef struct async_unix_listener_t {
    async__socket_t socket_;
} async_unix_listener_t;

/**
 * Creates the socket file `path` and listens. The file must not exist (ASYNC_EADDRINUSE), and is
 * the caller's to remove. A path too long for the system, about 100 bytes, is ASYNC_EMSGSIZE. Of
 * `options`, which may be NULL, only the backlog counts. After an error, the listener is closed.
 */
ASYNC__API ASYNC__MUST_USE int async_unix_listen(async_unix_listener_t *listener,
                                                 async_reactor_t *reactor, const char *path,
                                                 const async_socket_options_t *options);

/** As async_tcp_listener_adopt(). */
ASYNC__API ASYNC__MUST_USE int async_unix_listener_adopt(async_unix_listener_t *listener,
                                                         async_fd_t fd);

/** As async_tcp_descriptor(). */
ASYNC__API async_fd_t async_unix_listener_descriptor(const async_unix_listener_t *listener);

/** Prefer async_close(), which is the same. */
ASYNC__API ASYNC__MUST_USE async_close_t async_unix_listener_close(async_unix_listener_t *listener);

/** `out` is the new connection, which its owner must close. It is zeroed unless this succeeded. */
typedef struct async_unix_accept_t {
    ASYNC_FUTURE_OWNED(async_unix_t);
    async_unix_listener_t *listener_;
} async_unix_accept_t;

/** As async_tcp_accept(). Dropped: has taken no connection. */
ASYNC__API ASYNC__MUST_USE async_unix_accept_t async_unix_accept(async_unix_listener_t *listener);

/** `out` is the new connection, which its owner must close. It is closed unless this succeeded. */
typedef struct async_unix_connect_t {
    ASYNC_FUTURE_OWNED(async_unix_t);
    const char *path_;
    async__release_t release_;
} async_unix_connect_t;

/**
 * Connects to `path`, which it borrows until it is Ready. No such file is ASYNC_ENOTFOUND, and no
 * listener is ASYNC_ECONNREFUSED. While the listener's backlog is full it waits, trying at least
 * every 64 ms, or fails with ASYNC_EAGAIN if the context has no timers. macOS and the BSDs do not
 * tell a full backlog from no listener.
 *
 * Dropped: as async_tcp_connect().
 */
ASYNC__API ASYNC__MUST_USE async_unix_connect_t async_unix_connect(const char *path);

/** Makes two sockets that are connected to each other. After an error, both are closed. */
ASYNC__API ASYNC__MUST_USE int async_unix_pair(async_unix_t *a, async_unix_t *b);

/** As async_tcp_adopt(). */
ASYNC__API ASYNC__MUST_USE int async_unix_adopt(async_unix_t *connection, async_fd_t fd);

/** As async_tcp_take(). */
ASYNC__API ASYNC__MUST_USE async_unix_t async_unix_take(async_unix_t *connection);

/** As async_tcp_descriptor(). */
ASYNC__API async_fd_t async_unix_descriptor(const async_unix_t *connection);

/** Prefer async_close(), which is the same. */
ASYNC__API ASYNC__MUST_USE async_close_t async_unix_close(async_unix_t *connection);

ASYNC__END_DECLS

#endif
