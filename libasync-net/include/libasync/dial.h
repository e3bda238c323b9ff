/* SPDX-License-Identifier: MIT */
/** @file
 * Connecting and listening by `host:port`, as people type it.
 *
 *     AWAIT_TRY(self->op, async_tcp_listen_on(&self->listener, ":8080", NULL));
 *
 *     AWAIT_TRY(self->dial, async_tcp_dial("localhost:6379", NULL));
 *     self->conn = async_tcp_take(&self->dial.out);
 *
 * The text is `localhost:80`, `192.0.2.1:80`, `[::1]:80` or `[fe80::1%eth0]:80`, with any white
 * space round it. Other text fails with ASYNC_EBADADDRESS. A name is looked up by the resolver of
 * async_context_resolver(), with the errors of async_resolve(); a numeric host needs none.
 *
 * Any task that has a reactor may await these. They borrow the text until they are Ready, and copy
 * the options, which may be NULL.
 */
#ifndef LIBASYNC_DIAL_H
#define LIBASYNC_DIAL_H

#include <libasync/resolver.h>
#include <libasync/sleep.h>

ASYNC__BEGIN_DECLS

/** @cond PRIVATE */
typedef struct async__attempt_t {
    async_future_t connect;
    ASYNC__EXTENSION union {
        async_address_t address; /* until its first poll */
        async_tcp_t tcp;
    };
} async__attempt_t;
/** @endcond */

/** `out` is the new connection, which its owner must close. It is zeroed unless this succeeded. */
typedef struct async_tcp_dial_t {
    ASYNC_FUTURE_OWNED(async_tcp_t);
    const char *text_;
    async_socket_options_t options_;
    async_sleep_t delay_;
    async__release_t release_;
    int failure_;
    uint16_t port_;
    uint8_t count_, started_, due_, first_;
    ASYNC__EXTENSION union {
        async_resolve_t resolve_;
        async__attempt_t attempts_[ASYNC_MAX_ADDRESSES];
    };
    ASYNC__SPARE(4)
} async_tcp_dial_t;

/**
 * Connects to `text`, racing its addresses as RFC 8305 says. It starts with the one that the system
 * prefers, and IPv6 and IPv4 then take turns. The next attempt starts after 250 ms, or as soon as
 * one fails, and ends no earlier one. The first to connect wins, and the rest are closed before
 * this is Ready. It has no time limit but the system's, so await it within one.
 *
 * If all fail, the error is the most telling one: a shortage here, such as ASYNC_EMFILE, then a
 * refusal, and last an address that this machine cannot reach or use.
 *
 * Dropped: closes every half-made connection, and succeeds if one had just been made.
 */
ASYNC__API ASYNC__MUST_USE async_tcp_dial_t async_tcp_dial(const char *text,
                                                           const async_socket_options_t *options);

/** See async_tcp_listen_on(). It fits in an async_any_t. */
typedef struct async_tcp_listen_on_t {
    ASYNC_FUTURE_VOID;
    async_tcp_listener_t *listener_;
    const char *text_;
    unsigned char options_[4 * sizeof(void *)]; /* as much of them as there is room for */
    async_resolve_t resolve_;
} async_tcp_listen_on_t;

/**
 * Opens `listener` on `text`, as async_tcp_listen() does on an address. With no host, as in
 * `:8080`, it listens on every interface: for both families where one socket can take both, and
 * otherwise for IPv4. Of a name's addresses it takes the first that this machine has, and IPv4
 * before IPv6. A port that is taken there is ASYNC_EADDRINUSE. If it fails, the listener is closed.
 *
 * Dropped: Ready at once, and has not touched the listener.
 */
ASYNC__API ASYNC__MUST_USE async_tcp_listen_on_t async_tcp_listen_on(
    async_tcp_listener_t *listener, const char *text, const async_socket_options_t *options);

ASYNC__END_DECLS

#endif
