/* SPDX-License-Identifier: MIT */
/* What a reactor back end implements, and what it may call.
 *
 * The interface is in terms of operations. The socket layer calls `perform` only when the side is
 * marked ready, as it is at first, and unmarks it beforehand, so an event that comes during the
 * call is never lost. A back end that returns ASYNC_EAGAIN owes that side one
 * async__socket_signal().
 *
 * - An edge-triggered back end makes the system call, and signals each edge.
 * - A level-triggered one also asks for that direction when the call would block.
 * - A completion back end starts a request that belongs to the socket and returns ASYNC_EAGAIN. It
 *   keeps the result on the socket, signals, and hands the result to the next `perform`.
 *
 * No hook is called under a lock. One thread at a time calls `wait`, and one at a time performs on
 * each side of a socket; otherwise any hook may be called from any thread.
 */
#ifndef LIBASYNC_INTERNAL_BACKEND_H
#define LIBASYNC_INTERNAL_BACKEND_H

#include <libasync/address.h>
#include <libasync/datagrams.h>
#include <libasync/internal/file_part.h>
#include <libasync/reactor.h>
#include <libasync/stream.h>

ASYNC__BEGIN_DECLS

enum { ASYNC__SIDE_READ, ASYNC__SIDE_WRITE, ASYNC__SIDE_RELEASE };

/* For async__socket_signal(). */
enum {
    ASYNC__EVENT_READ = 1 << ASYNC__SIDE_READ,
    ASYNC__EVENT_WRITE = 1 << ASYNC__SIDE_WRITE,
    ASYNC__EVENT_RELEASE = 1 << ASYNC__SIDE_RELEASE,
    ASYNC__EVENT_EXCEPTION = 8 /* a hang-up, an error or urgent data */
};

enum {
    ASYNC__KIND_TCP,
    ASYNC__KIND_UNIX,
    ASYNC__KIND_TCP_LISTENER,
    ASYNC__KIND_UNIX_LISTENER,
    ASYNC__KIND_UDP,
    ASYNC__KIND_PIPE,
    ASYNC__KIND_WATCH
};

static inline bool async__kind_is_unix(uint8_t kind) {
    return kind == ASYNC__KIND_UNIX || kind == ASYNC__KIND_UNIX_LISTENER;
}

typedef enum async__operation_t {
    /* On the read side. */
    ASYNC__OP_READ,
    ASYNC__OP_ACCEPT,
    ASYNC__OP_RECEIVE,
    ASYNC__OP_RECEIVE_MANY,
    ASYNC__OP_READABLE,
    ASYNC__OP_HANGUP, /* its ASYNC_EAGAIN says nothing of whether a read would block */
    /* On the write side. */
    ASYNC__OP_WRITE,
    ASYNC__OP_SEND,
    ASYNC__OP_SEND_MANY, /* sends some, and may have done so whatever it returns */
    ASYNC__OP_WRITABLE,
    ASYNC__OP_CONNECT,  /* finishes what the network's `connect` began */
    ASYNC__OP_SHUTDOWN, /* never waits */
    ASYNC__OP_SEND_FILE /* only on the system's network */
} async__operation_t;

/* One attempt at an operation. It lives only for that call; the future that it points to lives
 * until the operation ends. */
typedef struct async__request_t {
    async__operation_t operation;
    bool drained; /* set with a success: the next attempt would block, and an edge will follow */
    bool unread;  /* set with the ASYNC_EAGAIN of a hang-up: there are bytes to read */
    bool foreign; /* its task does not run the socket's reactor, so no wait may be coming */
    bool guess;   /* of an accept: its first attempt, which no event has prompted */
    union {
        async_read_t *read;
        async_write_t *write;
        async_udp_receive_t *receive;
        async_udp_send_t *send; /* to the connected peer if its address is zeroed */
        async_udp_receive_many_t *receive_many;
        async_udp_send_many_t *send_many;
        async__socket_t *accepted;
        async__file_part_t *part;
    };
} async__request_t;

/* A socket to make. A listener or a UDP socket binds to the address; a connection starts towards
 * it. */
typedef struct async__endpoint_t {
    uint8_t kind;
    async_address_t address;
    const char *path;                      /* in place of the address, for the Unix kinds */
    const async_socket_options_t *options; /* never NULL */
} async__endpoint_t;

/* Where sockets come from: the operating system, or a simulation. The calls never block. */
typedef struct async__network_t {
    /* Fills in `socket` with async__socket_open(), or fails and leaves it alone. */
    int (*create)(async_reactor_t *reactor, async__socket_t *socket,
                  const async__endpoint_t *endpoint);
    int (*set_peer)(async__socket_t *udp, const async_address_t *peer);
    int (*address)(const async__socket_t *socket, bool peer, async_address_t *address);
    void (*close)(async__socket_t *socket);
    /* On a network with names of its own: gives a name's address number `index`, if it has so many.
     * NULL leaves look-ups to the system. */
    bool (*resolve)(async_reactor_t *reactor, const char *host, size_t index,
                    async_address_t *address);
} async__network_t;

/* From a `wait` that asked the system, had nothing to hand over, and was told of no event. */
enum { ASYNC__WAIT_EMPTY = 1 };

typedef struct async__backend_t {
    const char *name;
    const async__network_t *network;
    int (*open)(async_reactor_t *reactor, const async_reactor_options_t *options);
    /* Frees this process's share only, so that a forked child may call it with sockets attached. */
    void (*close)(async_reactor_t *reactor);
    /* In a forked child, with no socket attached: swaps what it shares with the parent for its own,
     * or fails and changes nothing. NULL if it cannot. */
    int (*reopen)(async_reactor_t *reactor);
    /* Waits for up to `timeout_ns` and signals the sockets that have events. Returns 0, an error
     * or ASYNC__WAIT_EMPTY. After many of the last, some waits of 0 are left out, so a back end
     * whose waits also submit requests returns it only while it has none. */
    int (*wait)(async_reactor_t *reactor, int64_t timeout_ns);
    /* Ends the current wait, or else the next. */
    void (*interrupt)(async_reactor_t *reactor);
    /* Registers a socket, once, for both directions, or leaves that to `watch`. */
    int (*attach)(async_reactor_t *reactor, async__socket_t *socket);
    /* Unregisters an idle socket, which the wait in progress may still signal. Returns 0, or
     * ASYNC_EAGAIN to be called again after signalling ASYNC__EVENT_RELEASE. */
    int (*detach)(async_reactor_t *reactor, async__socket_t *socket);
    /* Attempts an operation. Returns 0, ASYNC_EAGAIN or its error. */
    int (*perform)(async__socket_t *socket, async__request_t *request);
    /* Withdraws an operation. Returns ASYNC_ECANCELED, its result if it is too late, or
     * ASYNC_EAGAIN while the kernel still has the future's memory. NULL if it never does. */
    int (*cancel)(async__socket_t *socket, async__request_t *request);
    /* For a back end whose `attach` may leave the work until a side first has to wait: starts to
     * signal `side`, and does so if it is ready by now. Watching the write side watches both. The
     * socket layer keeps the events of the watched sides in `state.wanted`, under the socket's
     * lock, and `attach` may set them too. Both sides may call this at once. Otherwise NULL. */
    int (*watch)(async__socket_t *socket, unsigned side);
    /* Whether the calling thread may call `wait`. A back end that has this offers no descriptor to
     * other loops. NULL if any thread may. */
    bool (*may_wait)(const async_reactor_t *reactor);
} async__backend_t;

static inline unsigned async__request_side(const async__request_t *request) {
    return request->operation < ASYNC__OP_WRITE ? ASYNC__SIDE_READ : ASYNC__SIDE_WRITE;
}

/* Opens a reactor on a given back end. */
ASYNC__API int async__reactor_open(async_reactor_t *reactor, const async__backend_t *backend,
                                   const async_reactor_options_t *options);

/* Makes `socket` an open socket that is bound to no reactor. */
ASYNC__API void async__socket_open(async__socket_t *socket, const async__network_t *network,
                                   async_fd_t fd, uint8_t kind);

/* Marks sides as ready and wakes their operations. Call it from `wait`, under no lock. */
ASYNC__API void async__socket_signal(async__socket_t *socket, unsigned events);

ASYNC__END_DECLS

#endif
