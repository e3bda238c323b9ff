/* SPDX-License-Identifier: MIT */
/* A poll and a drop on a board: calls of one function in the library. A part of future.h. */
#ifndef LIBASYNC_INTERNAL_SMALL_FUTURE_H
#define LIBASYNC_INTERNAL_SMALL_FUTURE_H

ASYNC__API async_poll_t async__future_advance(async_future_t *future, async_context_t *cx,
                                              bool drop);

static ASYNC__INLINE async_poll_t async__future_poll(async_future_t *future, async_context_t *cx) {
    return async__future_advance(future, cx, false);
}

static inline async_poll_t async_future_drop(async_future_t *future, async_context_t *cx) {
    return async__future_advance(future, cx, true);
}

#endif
