/* SPDX-License-Identifier: MIT */
/* The operations of a UDP socket, made of whatever calls its network has. */
#ifndef LIBASYNC_INTERNAL_DATAGRAM_IO_H
#define LIBASYNC_INTERNAL_DATAGRAM_IO_H

#include <libasync/internal/backend.h>

ASYNC__BEGIN_DECLS

/* What a call for many datagrams returns to have them moved one by one. No error is positive. */
enum { ASYNC__ONE_BY_ONE = 1 };

/* Each returns 0, ASYNC_EAGAIN or an error. The last two may be NULL. */
typedef struct async__datagram_calls_t {
    int (*receive)(async__socket_t *udp, async_udp_receive_t *receive);
    int (*send)(async__socket_t *udp, const async_udp_send_t *send);
    /* Fills from 1 to `count` of the socket's buffers, and sets their `filled`. It sets `drained`
     * if it found no more. */
    int (*fill)(async__socket_t *udp, size_t count, bool *drained);
    /* Sends at least one of those that are left, and adds to `out`. */
    int (*send_some)(async__socket_t *udp, async_udp_send_many_t *send);
} async__datagram_calls_t;

/* A back end's `perform` for a UDP socket. */
ASYNC__API int async__datagram_perform(async__socket_t *udp, async__request_t *request,
                                       const async__datagram_calls_t *calls);

ASYNC__END_DECLS

#endif
