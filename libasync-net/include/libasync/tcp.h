/* SPDX-License-Identifier: MIT */
/** @file
 * TCP listeners and connections.
 *
 *     ASYNC_TRY(async_tcp_listen(&self->listener, cx->reactor, address, NULL));
 *     AWAIT_TRY(self->accept, async_tcp_accept(&self->listener));
 *     self->conn = async_tcp_take(&self->accept.out);
 *     AWAIT_TRY(self->read, async_read(&self->conn.stream, self->buffer, sizeof self->buffer));
 *
 * Every call may be made from any thread, but the plain calls not during a close. The futures need
 * a reactor in their context (ASYNC_ENOREACTOR) unless their socket is bound to one already.
 */
#ifndef LIBASYNC_TCP_H
#define LIBASYNC_TCP_H

#include <libasync/address.h>
#include <libasync/socket.h>
#include <libasync/stream.h>

ASYNC__BEGIN_DECLS

/** A connection. */
typedef struct async_tcp_t {
    async_stream_t stream; /**< Read and write this. */
    async__socket_t socket_;
} async_tcp_t;

/** A listening socket. */
typedef struct async_tcp_listener_t {
    async__socket_t socket_;
} async_tcp_listener_t;

/**
 * Binds to `address`, where port 0 picks a free one, and listens. `reactor` says on which network,
 * and `options` may be NULL. Connections that linger from an earlier listener are no obstacle; one
 * that still listens is ASYNC_EADDRINUSE. After an error, the listener is closed.
 */
ASYNC__API ASYNC__MUST_USE int async_tcp_listen(async_tcp_listener_t *listener,
                                                async_reactor_t *reactor, async_address_t address,
                                                const async_socket_options_t *options);

/** As async_tcp_adopt(), for a socket that is listening, such as one that a supervisor passed. */
ASYNC__API ASYNC__MUST_USE int async_tcp_listener_adopt(async_tcp_listener_t *listener,
                                                        async_fd_t fd);

/** As async_tcp_descriptor(). */
ASYNC__API async_fd_t async_tcp_listener_descriptor(const async_tcp_listener_t *listener);

/** Stores the address that `listener` is bound to. Returns 0 or an error. */
ASYNC__API int async_tcp_listener_address(async_tcp_listener_t *listener, async_address_t *address);

/** Prefer async_close(), which is the same. */
ASYNC__API ASYNC__MUST_USE async_close_t async_tcp_listener_close(async_tcp_listener_t *listener);

/** `out` is the new connection, which its owner must close. It is zeroed unless this succeeded. */
typedef struct async_tcp_accept_t {
    ASYNC_FUTURE_OWNED(async_tcp_t);
    async_tcp_listener_t *listener_;
} async_tcp_accept_t;

/**
 * Waits for the next connection, passing over those that failed while they queued. After
 * ASYNC_EMFILE or ASYNC_ENOMEM the listener still works: pause, and accept again. A second accept
 * at the same time fails with ASYNC_EBUSY.
 *
 * Dropped: has taken no connection.
 */
ASYNC__API ASYNC__MUST_USE async_tcp_accept_t async_tcp_accept(async_tcp_listener_t *listener);

/** `out` is the new connection, which its owner must close. It is closed unless this succeeded. */
typedef struct async_tcp_connect_t {
    ASYNC_FUTURE_OWNED(async_tcp_t);
    async_address_t address_;
    async_socket_options_t options_;
    async__release_t release_;
} async_tcp_connect_t;

/**
 * Connects to `address`. `options` may be NULL, and is copied. A socket that the system joins to
 * itself, as it may when nothing listens on a local port, is ASYNC_ECONNREFUSED.
 *
 * Dropped: closes the half-made connection, or succeeds if it had just been made.
 */
ASYNC__API ASYNC__MUST_USE async_tcp_connect_t
async_tcp_connect(async_address_t address, const async_socket_options_t *options);

/**
 * Takes over `fd`, a connected TCP socket, and makes it non-blocking. A socket of another family or
 * type is ASYNC_EINVAL. So is a listener, or a connection where a listener is wanted, on systems
 * that can tell. After an error, `*tcp` is closed and `fd` is still the caller's.
 *
 * It stays non-blocking after the close, since another server may be using it. Above 2, it is made
 * close-on-exec.
 */
ASYNC__API ASYNC__MUST_USE int async_tcp_adopt(async_tcp_t *tcp, async_fd_t fd);

/**
 * Moves a connection out of `*tcp` and zeroes that, so that closing both is safe. Panics if it is
 * bound to a reactor.
 */
ASYNC__API ASYNC__MUST_USE async_tcp_t async_tcp_take(async_tcp_t *tcp);

/** The system's descriptor, or -1 if it has none. Set options on it; never use or close it. */
ASYNC__API async_fd_t async_tcp_descriptor(const async_tcp_t *tcp);

/** Stores this end's address. Returns 0 or an error. */
ASYNC__API int async_tcp_local_address(async_tcp_t *tcp, async_address_t *address);

/**
 * Stores the peer's address. Returns 0 or an error. Linux still knows it after a reset, where macOS
 * and the BSDs may give ASYNC_ENOTCONN.
 */
ASYNC__API int async_tcp_peer_address(async_tcp_t *tcp, async_address_t *address);

/** Prefer async_close(), which is the same. */
ASYNC__API ASYNC__MUST_USE async_close_t async_tcp_close(async_tcp_t *tcp);

ASYNC__END_DECLS

#endif
