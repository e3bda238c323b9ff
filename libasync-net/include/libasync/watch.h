/* SPDX-License-Identifier: MIT */
/** @file
 * Readiness of a descriptor that another library, such as libcurl or libpq, reads and writes.
 *
 *     ASYNC_TRY(async_watch_init(&self->watch, PQsocket(db)));
 *     AWAIT_TRY(self->readable, async_watch_readable(&self->watch));
 *
 * A watch is moved, bound and closed as a socket is. One wait in each direction may be in progress,
 * on any threads; a second fails with ASYNC_EBUSY.
 */
#ifndef LIBASYNC_WATCH_H
#define LIBASYNC_WATCH_H

#include <libasync/socket.h>

ASYNC__BEGIN_DECLS

/** An interest in a descriptor. */
typedef struct async_watch_t {
    async__socket_t socket_;
} async_watch_t;

/**
 * Watches `fd`, which stays its owner's and is not changed. The watch holds a duplicate, so the
 * owner may close `fd` at any time; the peer sees that once the watch is closed too. On Windows,
 * `fd` is a socket. Callable from any thread. After an error, the watch is closed.
 */
ASYNC__API ASYNC__MUST_USE int async_watch_init(async_watch_t *watch, async_fd_t fd);

/** See async_watch_readable(). */
typedef struct async_watch_wait_t {
    ASYNC_FUTURE_VOID;
    async_watch_t *watch_;
    bool writable_;
} async_watch_wait_t;

/**
 * Ready while a read would not block, as after a hang-up or an error. It is level-triggered: the
 * owner need not drain the descriptor between waits. Dropped: has changed nothing.
 */
ASYNC__API ASYNC__MUST_USE async_watch_wait_t async_watch_readable(async_watch_t *watch);

/** As async_watch_readable(), for a write. */
ASYNC__API ASYNC__MUST_USE async_watch_wait_t async_watch_writable(async_watch_t *watch);

/** Prefer async_close(), which is the same. It leaves the owner's descriptor open. */
ASYNC__API ASYNC__MUST_USE async_close_t async_watch_close(async_watch_t *watch);

ASYNC__END_DECLS

#endif
