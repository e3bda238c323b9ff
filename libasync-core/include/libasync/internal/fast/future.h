/* SPDX-License-Identifier: MIT */
/* A poll and a drop where speed counts: inline in each caller. A part of future.h. */
#ifndef LIBASYNC_INTERNAL_FAST_FUTURE_H
#define LIBASYNC_INTERNAL_FAST_FUTURE_H

static ASYNC__INLINE async_poll_t async__future_poll(async_future_t *future, async_context_t *cx) {
    if (!future->ops || async_future_is_done(future)) async__future_misused(future);
    if (future->ops->poll(ASYNC__OPAQUE(future), cx) == ASYNC_PENDING) return ASYNC_PENDING;
    return async__future_end(future, 0);
}

static inline async_poll_t async_future_drop(async_future_t *future, async_context_t *cx) {
    if (async_future_is_done(future)) return ASYNC_READY;
    if (!future->ops) {
        future->error = ASYNC_ECANCELED;
        return ASYNC_READY;
    }
    if (future->ops->drop(ASYNC__OPAQUE(future), cx) == ASYNC_PENDING) return ASYNC_PENDING;
    return async__future_end(future, ASYNC_ECANCELED);
}

#endif
