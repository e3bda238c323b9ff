/* SPDX-License-Identifier: MIT */
/** @file
 * UDP sockets. libasync/datagrams.h moves many datagrams at a time.
 *
 *     ASYNC_TRY(async_udp_bind(&self->udp, cx->reactor, address, NULL));
 *     AWAIT_TRY(self->receive, async_udp_receive(&self->udp, self->buffer, sizeof self->buffer));
 *     AWAIT_TRY(self->send, async_udp_send_to(&self->udp, "ok", 2, self->receive.from));
 *
 * One task may receive while another sends, on any threads; a second of either at the same time
 * fails with ASYNC_EBUSY. The futures borrow the socket and their buffer until they are Ready. The
 * plain calls may be made from any thread, but not during a close.
 */
#ifndef LIBASYNC_UDP_H
#define LIBASYNC_UDP_H

#include <libasync/address.h>
#include <libasync/socket.h>

ASYNC__BEGIN_DECLS

/** A datagram socket. */
typedef struct async_udp_t {
    async__socket_t socket_;
} async_udp_t;

/**
 * Binds to `address`, where port 0 picks a free one. `reactor` says on which network, and `options`
 * may be NULL; those for TCP are ignored. After an error, the socket is closed.
 */
ASYNC__API ASYNC__MUST_USE int async_udp_bind(async_udp_t *udp, async_reactor_t *reactor,
                                              async_address_t address,
                                              const async_socket_options_t *options);

/**
 * Makes `peer` the only source of datagrams, after those that have already arrived, and where
 * async_udp_send() sends. If nothing listens there, a later operation may fail with
 * ASYNC_ECONNREFUSED. Returns 0 or an error.
 */
ASYNC__API ASYNC__MUST_USE int async_udp_connect(async_udp_t *udp, async_address_t peer);

/** As async_tcp_adopt(), for a UDP socket that is bound. */
ASYNC__API ASYNC__MUST_USE int async_udp_adopt(async_udp_t *udp, async_fd_t fd);

/** As async_tcp_descriptor(): for broadcast, multicast and the like. */
ASYNC__API async_fd_t async_udp_descriptor(const async_udp_t *udp);

/** Stores the address that `udp` is bound to. Returns 0 or an error. */
ASYNC__API int async_udp_local_address(async_udp_t *udp, async_address_t *address);

/** See async_udp_send_to(). */
typedef struct async_udp_send_t {
    ASYNC_FUTURE_VOID;
    async_udp_t *udp_;
    const void *data_;
    size_t size_;
    async_address_t to_;
} async_udp_send_t;

/**
 * Sends one datagram, which may be empty, whole or not at all (ASYNC_EMSGSIZE). An IPv4 address
 * may be in either family's spelling. On macOS and the BSDs, a connected socket can send only to
 * its peer (ASYNC_ENOTSUP).
 *
 * Dropped: has sent nothing.
 */
ASYNC__API ASYNC__MUST_USE async_udp_send_t async_udp_send_to(async_udp_t *udp, const void *data,
                                                              size_t size, async_address_t to);

/** async_udp_send_to() the connected peer; ASYNC_ENOTCONN if there is none. */
ASYNC__API ASYNC__MUST_USE async_udp_send_t async_udp_send(async_udp_t *udp, const void *data,
                                                           size_t size);

/** `out` is the number of bytes stored; 0 is an empty datagram. */
typedef struct async_udp_receive_t {
    ASYNC_FUTURE(size_t);
    async_address_t from; /**< The sender. */
    bool truncated;       /**< The datagram was longer than the buffer, and the rest is lost. */
    async_udp_t *udp_;
    void *buffer_;
    size_t size_;
} async_udp_receive_t;

/** Waits for one datagram. Dropped: has consumed none. */
ASYNC__API ASYNC__MUST_USE async_udp_receive_t async_udp_receive(async_udp_t *udp, void *buffer,
                                                                 size_t size);

/** Prefer async_close(), which is the same. */
ASYNC__API ASYNC__MUST_USE async_close_t async_udp_close(async_udp_t *udp);

ASYNC__END_DECLS

#endif
