/* SPDX-License-Identifier: MIT */
/** @file
 * Closing: one future for whatever must wait before its memory is free.
 *
 *     ASYNC_FINALLY { AWAIT(self->close, async_close(&self->conn)); }
 */
#ifndef LIBASYNC_CLOSE_H
#define LIBASYNC_CLOSE_H

#include <libasync/future.h>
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
 * Closes `thing`, which points to an async_stream_t or to a struct that has one as its `stream`.
 * See async_close_t.
 */
#define async_close(thing) async__stream_close(ASYNC__STREAM_OF(thing))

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

typedef struct async__layer_t {
    char stream;
} async__layer_t;

/* Every branch must compile, so the one that names `stream` is given something that has it. */
#define ASYNC__STREAM_OF(thing)                            \
    _Generic((thing), struct async_stream_t *              \
             : (thing), default                            \
             : &_Generic((thing), struct async_stream_t *  \
                         : (async__layer_t *)NULL, default \
                         : (thing))                        \
                    ->stream)
/** @endcond */

ASYNC__END_DECLS

#endif
