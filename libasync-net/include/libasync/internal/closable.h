/* SPDX-License-Identifier: MIT */
/* What async_close() takes in this layer besides streams: see close.h. Each starts with its socket,
 * or with a stream that only the library uses. */
#ifndef LIBASYNC_INTERNAL_CLOSABLE_H
#define LIBASYNC_INTERNAL_CLOSABLE_H

#include <libasync/close.h>

ASYNC__BEGIN_DECLS

struct async_signal_set_t;
struct async_signal_t;
struct async_tcp_listener_t;
struct async_udp_t;
struct async_unix_listener_t;
struct async_watch_t;

ASYNC__API ASYNC__MUST_USE async_close_t async__socket_close(void *socket);

#undef ASYNC__NET_CLOSABLES
#define ASYNC__NET_CLOSABLES(X, argument)                          \
    X(struct async_signal_set_t, async__stream_close, argument)    \
    X(struct async_signal_t, async__stream_close, argument)        \
    X(struct async_tcp_listener_t, async__socket_close, argument)  \
    X(struct async_udp_t, async__socket_close, argument)           \
    X(struct async_unix_listener_t, async__socket_close, argument) \
    X(struct async_watch_t, async__socket_close, argument)

ASYNC__END_DECLS

#endif
