/* SPDX-License-Identifier: MIT */
/** @file
 * Many datagrams at a time, on a UDP socket. This echoes them:
 *
 *     static async_udp_buffer_t buffers[32];
 *     ASYNC_TRY(async_udp_use_buffers(&self->udp, buffers, 32));
 *     for (;;) {
 *         AWAIT_TRY(self->receive, async_udp_receive_many(&self->udp, self->datagrams, 64));
 *         AWAIT(self->send, async_udp_send_many(&self->udp, self->datagrams, self->receive.out));
 *     }
 *
 * On Linux one system call moves many datagrams, and a run of them with one size and address goes
 * through the kernel as one packet (GSO and GRO). Elsewhere, and where any of that is refused, they
 * go one by one. Either way both ends see the same separate datagrams, in the same order.
 *
 * These count as the receive and the send of libasync/udp.h, whose rules hold, and may take turns
 * with them.
 */
#ifndef LIBASYNC_DATAGRAMS_H
#define LIBASYNC_DATAGRAMS_H

#include <libasync/udp.h>

ASYNC__BEGIN_DECLS

/** One datagram. Zero the members that you do not set. One that was received can be sent back. */
typedef struct async_datagram_t {
    const void *data;        /**< Its bytes, with no particular alignment. */
    size_t size;             /**< 0 is an empty datagram. */
    async_address_t address; /**< Its sender, or where to send it: if zeroed, to the peer. */
    bool truncated;          /**< It was an IPv6 jumbogram, and all after 64 KiB is lost. */
    ASYNC__SPARE(4)
} async_datagram_t;

/**
 * Room for what the system hands over in one piece: the longest datagram, or a run of shorter ones.
 * It is a little over 64 KiB, of which only as much is touched as arrives. It need not be zeroed.
 */
typedef struct async_udp_buffer_t {
    /** @cond PRIVATE */
    struct {
        size_t count, filled, next, offset;
        int error;
        uint8_t path;
    } all_; /* the state of the whole array, in its first */
    async_address_t from_;
    uint32_t size_, segment_;
    bool truncated_;
    ASYNC__SPARE(8)
    size_t control_[80];
    char bytes_[65536];
    /** @endcond */
} async_udp_buffer_t;

/**
 * Lends `udp` the `count` buffers that async_udp_receive_many() needs, until it is closed. One is
 * enough; a system call fills up to 32.
 *
 * What has reached the buffers and not been asked for waits there for the next receive, of either
 * kind. Nothing else should read the descriptor, which may now yield datagrams joined together. An
 * adopted one may be shared, so it does that only if you set `UDP_GRO` on it yourself.
 *
 * Any thread may call it. Returns 0, ASYNC_EINVAL for no buffers, ASYNC_ECLOSED, or ASYNC_EBUSY if
 * the socket has buffers already or a receive is in progress.
 */
ASYNC__API ASYNC__MUST_USE int async_udp_use_buffers(async_udp_t *udp, async_udp_buffer_t *buffers,
                                                     size_t count);

/** `out` is the number of datagrams stored: at least 1, or 0 after an error. */
typedef struct async_udp_receive_many_t {
    ASYNC_FUTURE(size_t);
    async_udp_t *udp_;
    async_datagram_t *datagrams_;
    size_t count_;
    ASYNC__SPARE(2)
} async_udp_receive_many_t;

/**
 * Waits for a datagram, and describes it and others that have arrived in up to `count` of
 * `datagrams`. How many come at once differs between systems; a short count does not mean that no
 * more are there. Their bytes are in the socket's buffers, and stay until its next receive, of
 * either kind, is first polled.
 *
 * An error that follows some datagrams is left for a later operation. With a `count` of 0, or
 * without async_udp_use_buffers(), it fails with ASYNC_EINVAL.
 *
 * Dropped: has consumed none.
 */
ASYNC__API ASYNC__MUST_USE async_udp_receive_many_t
async_udp_receive_many(async_udp_t *udp, async_datagram_t *datagrams, size_t count);

/** `out` is the number of datagrams sent, also after an error or a drop. */
typedef struct async_udp_send_many_t {
    ASYNC_FUTURE(size_t);
    async_udp_t *udp_;
    const async_datagram_t *datagrams_;
    size_t count_;
    ASYNC__SPARE(2)
} async_udp_send_many_t;

/**
 * Sends all `count` datagrams, which may be none, in order, each as async_udp_send_to() would. They
 * may differ in size and address. It borrows them and their bytes until it is Ready, and needs no
 * buffers.
 *
 * It stops at the first that fails, `datagrams[out]`, with that one's error: neither it nor any
 * after it has been sent. News of an earlier datagram, such as ASYNC_ECONNREFUSED, may stop it in
 * the same way, or go unreported.
 *
 * Dropped: has sent the first `out`, and no others.
 */
ASYNC__API ASYNC__MUST_USE async_udp_send_many_t
async_udp_send_many(async_udp_t *udp, const async_datagram_t *datagrams, size_t count);

ASYNC__END_DECLS

#endif
