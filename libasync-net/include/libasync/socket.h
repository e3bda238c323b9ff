/* SPDX-License-Identifier: MIT */
/** @file
 * What every kind of socket shares: its options and its life.
 *
 * A socket may be moved by copying until an operation on it is first polled. It then binds to that
 * task's reactor and stays put until it is closed. A zeroed socket counts as closed.
 */
#ifndef LIBASYNC_SOCKET_H
#define LIBASYNC_SOCKET_H

#include <libasync/internal/closable.h>
#include <libasync/internal/socket_state.h>

ASYNC__BEGIN_DECLS

/** A descriptor of the system's: an `int`, or a `SOCKET` on Windows. */
typedef intptr_t async_fd_t;

/** Options, set before the bind or connect. Accepted sockets inherit them. Zero is the default. */
typedef struct async_socket_options_t {
    bool no_delay;      /**< Send small writes at once (`TCP_NODELAY`). */
    bool keep_alive;    /**< Probe an idle peer (`SO_KEEPALIVE`). */
    bool reuse_address; /**< `SO_REUSEADDR`, for UDP's multicast. A TCP listener always has it. */
    bool reuse_port;    /**< Share the port with other sockets that ask to (`SO_REUSEPORT`). */
    bool ipv6_only;     /**< An IPv6 socket takes no IPv4 traffic. */
    int backlog;        /**< Connections that may wait for an accept. 0: the system's most. */
    ASYNC__SPARE(4)
} async_socket_options_t;

/** @cond PRIVATE */
/* One direction of a socket. */
typedef struct async__side_t {
    const void *owner; /* the operation in progress */
    async_waker_t waker;
    bool ready; /* another attempt may succeed */
} async__side_t;

typedef struct async__socket_t {
    const struct async__network_t *network;
    async_reactor_t *reactor;
    async_fd_t fd;
    ASYNC__EXTENSION union {
        void *handle; /* a simulated network's, in place of a descriptor */
        async__udp_state_t udp;
        async__pipe_state_t pipe;
        async__listener_state_t listener;
    };
    async__lock_t lock;
    uint8_t phase;
    uint8_t kind;
    bool exceptional; /* adopted, or a hang-up, error or urgent byte: a short read proves nothing */
    bool ended;       /* an operation has met the end of the stream, or a reset */
    async__side_t sides[3]; /* read, write, release */
    async__socket_state_t state;
    ASYNC__ATOMIC(uintptr_t) generation; /* of the process that bound it, and a flag; or 0 */
    struct async_udp_buffer_t *buffers;  /* a UDP socket's, or NULL */
} async__socket_t;
/** @endcond */

ASYNC__END_DECLS

#endif
