/* SPDX-License-Identifier: MIT */
/** @file
 * Closing: one future for whatever must wait before its memory is free.
 *
 *     ASYNC_FINALLY { AWAIT_CLOSE(self->op, &self->conn, &self->listener); }
 */
#ifndef LIBASYNC_CLOSE_H
#define LIBASYNC_CLOSE_H

#include <libasync/coro.h>
#include <libasync/wait.h>

ASYNC__BEGIN_DECLS

struct async_stream_t;

/** @cond PRIVATE */
/* The progress of a close, or of taking a socket off its reactor. */
typedef struct async__release_t {
    async_waiter_t waiter;
    int outcome; /* of the layers above, or of the connect that it follows */
    uint8_t stage;
} async__release_t;

enum { ASYNC__CLOSE_DROPPED = 1 }; /* a close's `step` */
/** @endcond */

/**
 * Closes something, from any task. Operations that wait on it fail with ASYNC_ECLOSED, and the
 * close is Ready, usually at once, when nothing refers to it. Its memory is free then, even after
 * an error. Closing what is closed or zeroed succeeds; closing what is being closed is ASYNC_EBUSY.
 *
 * A layer first sends on what it holds, and then closes the stream under it.
 *
 * Dropped, even before its first poll: closes all the same, but gives up what a layer has not sent.
 */
typedef struct async_close_t {
    ASYNC_FUTURE_VOID;
    ASYNC__EXTENSION union {
        struct async_stream_t *stream; /**< For a stream's `close` function: what to close. */
        struct async__socket_t *socket_;
    };
    async__release_t release_;
} async_close_t;

/**
 * Closes `thing`: see async_close_t. It points to an async_stream_t, to a struct that has one as
 * its `stream`, or to anything else of the library's that is closed by a future, such as a
 * listener.
 */
#define async_close(thing) ASYNC__CLOSER(thing)(ASYNC__CLOSABLE(thing))

/**
 * `AWAIT_CLOSE(slot, &a, &b)` closes one to four things, in that order, through the async_any_t
 * `slot`. It closes them all whatever happens, and `slot.error` is the first error. In a coroutine
 * that was cancelled or has timed out, it acts as a dropped close, and so waits for no peer.
 */
#define ASYNC_AWAIT_CLOSE(slot, ...)                                                            \
    ASYNC_AWAIT(slot, async__close_all(                                                         \
                          (async__closing_t[ASYNC__MOST_CLOSED]){ASYNC__CLOSINGS(__VA_ARGS__)}, \
                          self->error == ASYNC_ECANCELED || self->error == ASYNC_ETIMEDOUT))

#ifndef ASYNC_NO_SHORT_NAMES
#ifndef AWAIT_CLOSE
#define AWAIT_CLOSE ASYNC_AWAIT_CLOSE /**< Short for ASYNC_AWAIT_CLOSE(). */
#endif
#endif

/** For a stream's `close` function: whether the close was dropped, and must wait for no peer. */
static inline bool async_close_is_dropped(const async_close_t *close) {
    return close->future.step == ASYNC__CLOSE_DROPPED;
}

/**
 * Ends a layer's `close` function: `return async_close_inner(close, inner, cx);`. The later polls
 * go straight to `inner`. An `error` that the layer has set outranks that of `inner`.
 */
ASYNC__API async_poll_t async_close_inner(async_close_t *close, struct async_stream_t *inner,
                                          async_context_t *cx);

/** @cond PRIVATE */
ASYNC__API ASYNC__MUST_USE async_close_t async__stream_close(void *stream);

enum { ASYNC__MOST_CLOSED = 4 };

typedef struct async__closing_t {
    async_close_t (*close)(void *thing);
    void *thing;
} async__closing_t;

typedef struct async__close_all_t {
    ASYNC_FUTURE_VOID;
    async_close_t current;
    async__closing_t things[ASYNC__MOST_CLOSED];
    int first_error;
    bool dropped;
} async__close_all_t;

ASYNC__API ASYNC__MUST_USE async__close_all_t async__close_all(const async__closing_t *things,
                                                               bool dropped);

/* The types that are not streams, as `X(type, closer, argument)`. Each layer that has any defines
 * its own list in place of the empty one here. */
#define ASYNC__NET_CLOSABLES(X, argument)
#define ASYNC__OS_CLOSABLES(X, argument)
#define ASYNC__CLOSABLES(X, argument)                       \
    X(struct async_stream_t, async__stream_close, argument) \
    ASYNC__NET_CLOSABLES(X, argument) ASYNC__OS_CLOSABLES(X, argument)

/* Every branch must compile, so the one that names `stream` is always given something with one. */
typedef struct async__has_stream_t {
    async__closing_t stream;
} async__has_stream_t;

/* clang-format off */
#define ASYNC__ITS_CLOSER(type, closer, argument) type *: (closer),
#define ASYNC__ARGUMENT(type, closer, argument) type *: (argument),
#define ASYNC__CLOSER(thing) _Generic((thing), ASYNC__CLOSABLES(ASYNC__ITS_CLOSER, ~) default: async__stream_close)
#define ASYNC__LAYER(thing) \
    _Generic((thing), ASYNC__CLOSABLES(ASYNC__ARGUMENT, (async__has_stream_t *)NULL) default: (thing))
#define ASYNC__CLOSABLE(thing) \
    _Generic((thing), ASYNC__CLOSABLES(ASYNC__ARGUMENT, thing) default: ASYNC__OWN_STREAM(ASYNC__LAYER(thing)))
#define ASYNC__OWN_STREAM(layer) \
    _Generic(&(layer)->stream, struct async_stream_t *: &(layer)->stream, async__closing_t *: NULL)

#define ASYNC__CLOSING(thing) {ASYNC__CLOSER(thing), ASYNC__CLOSABLE(thing)}
/* clang-format on */
#define ASYNC__CLOSINGS(...)                                                             \
    ASYNC__NINTH(__VA_ARGS__, ASYNC__CLOSINGSN, ASYNC__CLOSINGSN, ASYNC__CLOSINGSN,      \
                 ASYNC__CLOSINGSN, ASYNC__CLOSINGS4, ASYNC__CLOSINGS3, ASYNC__CLOSINGS2, \
                 ASYNC__CLOSING, ~)                                                      \
    (__VA_ARGS__)
#define ASYNC__CLOSINGSN(...) async__closes_at_most_four_things
#define ASYNC__CLOSINGS2(a, b) ASYNC__CLOSING(a), ASYNC__CLOSING(b)
#define ASYNC__CLOSINGS3(a, b, c) ASYNC__CLOSINGS2(a, b), ASYNC__CLOSING(c)
#define ASYNC__CLOSINGS4(a, b, c, d) ASYNC__CLOSINGS3(a, b, c), ASYNC__CLOSING(d)
/** @endcond */

ASYNC__END_DECLS

#endif
