/* SPDX-License-Identifier: MIT */
/** @file
 * The reactor: a park that waits for sockets. Most programs use it through async_runtime_t.
 */
#ifndef LIBASYNC_REACTOR_H
#define LIBASYNC_REACTOR_H

#include <libasync/park.h>
#include <libasync/socket.h>

ASYNC__BEGIN_DECLS

/** How to make a reactor. Zero is the default. */
typedef struct async_reactor_options {
    const char *backend; /**< `"epoll"`, or `"auto"` or NULL for the best that works. */
    ASYNC__SPARE(4)
} async_reactor_options_t;

/** An I/O driver. It stays put from its initialisation until it is closed. */
typedef struct async_reactor {
    async_park_t park; /**< Give this to a timer queue or an executor. */
    const struct async__backend *backend_;
    async_fd_t fd_, interrupt_fd_;
    ASYNC__ATOMIC(uint32_t) interrupted_;
    async__lock_t lock_;
    bool waiting_;
    size_t socket_count_;
    async__list_t releasing_;
    ASYNC__SPARE(8)
} async_reactor_t;

/**
 * Opens a reactor; `options` may be NULL. Returns 0, ASYNC_ENOBACKEND if no back end of that name
 * is built in, or the system's refusal. After an error there is nothing to close.
 */
ASYNC__API ASYNC__MUST_USE int async_reactor_init(async_reactor_t *reactor,
                                                  const async_reactor_options_t *options);

/** The name of the back end in use. Callable from any thread. */
ASYNC__API const char *async_reactor_backend(const async_reactor_t *reactor);

/** How many sockets are bound to it. Callable from any thread. */
ASYNC__API size_t async_reactor_socket_count(async_reactor_t *reactor);

/**
 * Closes the reactor, after the executor that used it. After 0 its memory is free, and closing
 * again does nothing. It returns ASYNC_EBUSY, and stays open, while a socket is bound to it.
 */
ASYNC__API int async_reactor_close(async_reactor_t *reactor);

ASYNC__END_DECLS

#endif
