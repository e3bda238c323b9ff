/* SPDX-License-Identifier: MIT */
/** @file
 * A subscription to one signal. Prefer async_signal_set_t, which takes one or several. What
 * signal_set.h says of dispositions, threads, `fork` and Windows holds here too.
 */
#ifndef LIBASYNC_SIGNAL_H
#define LIBASYNC_SIGNAL_H

#include <libasync/socket.h>
#include <libasync/stream.h>

ASYNC__BEGIN_DECLS

/** @cond PRIVATE */
/* Leads one signal to a wake-up pipe, which several routes may share. */
typedef struct async__signal_route_t {
    ASYNC__ATOMIC(struct async__signal_route_t *) next;
    async_fd_t wakeup[2];
    int number;
    struct async__signal_route_t *previous;
} async__signal_route_t;
/** @endcond */

/**
 * A subscription; prefer async_signal_set_t. It stays put from its initialisation until it is
 * closed, and binds to the reactor of its first wait. A zeroed one counts as closed.
 */
typedef struct async_signal_t {
    async_stream_t stream_;
    async__socket_t socket_;
    ASYNC__EXTENSION union {
        async__signal_route_t route_;
        ASYNC__EXTENSION struct { /* retired names, which hold the route to the released layout */
            void *next_;
            async_fd_t wakeup_[2];
            int number_;
        };
    };
    ASYNC__SPARE(1)
} async_signal_t;

/**
 * Subscribes to the signal `number`, so that none is missed from now on. Callable from any thread.
 *
 * Returns 0; ASYNC_EINVAL for a number that is no signal, one that cannot be caught (`SIGKILL`,
 * `SIGSTOP`), or a fault (`SIGSEGV`, `SIGBUS`, `SIGFPE`, `SIGILL`); or the system's error, such as
 * ASYNC_EMFILE. After an error, the subscription is closed.
 */
ASYNC__API ASYNC__MUST_USE int async_signal_init(async_signal_t *signal, int number);

/** See async_signal_wait(). */
typedef struct async_signal_wait_t {
    ASYNC_FUTURE_VOID;
    async_signal_t *signal_;
    async_read_t read_;
    char bytes_[64];
} async_signal_wait_t;

/**
 * Ready once the signal has come since the last wait, or since the subscription began. Several may
 * count as one. A second wait at the same time fails with ASYNC_EBUSY: subscribe twice instead.
 *
 * Dropped: has consumed no signal.
 */
ASYNC__API ASYNC__MUST_USE async_signal_wait_t async_signal_wait(async_signal_t *signal);

/** See async_signal_close(). */
typedef struct async_signal_close_t {
    ASYNC_FUTURE_VOID;
    async_signal_t *signal_;
    async_fd_t wakeup_[2];
    async__release_t release_;
} async_signal_close_t;

/** Ends the subscription. Prefer async_close(), which does the same. */
ASYNC__API ASYNC__MUST_USE async_signal_close_t async_signal_close(async_signal_t *signal);

ASYNC__END_DECLS

#endif
