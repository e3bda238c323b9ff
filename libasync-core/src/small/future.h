/* SPDX-License-Identifier: MIT */
/* The one copy of a poll, a drop and a coroutine's resumption. A part of future.c. */
#ifndef LIBASYNC_SMALL_FUTURE_H
#define LIBASYNC_SMALL_FUTURE_H

async_poll_t async__future_advance(async_future_t *future, async_context_t *cx, bool drop) {
    const async_future_ops_t *ops = future->ops;
    if (!async_future_is_done(future)) {
        if (ops) {
            async_poll_t (*advance)(async_future_t *, async_context_t *) = ops->poll;
            if (drop) advance = ops->drop;
            async_poll_t poll = advance(future, cx);
            if (poll != ASYNC_PENDING) async__future_end(future, drop ? ASYNC_ECANCELED : 0);
            return poll;
        }
        future->error = ASYNC_ECANCELED;
    }
    if (!drop) misused(future);
    return ASYNC_READY;
}

async_poll_t async__frame_advance(async_future_t *future, async_context_t *cx) {
    /* GCC leaves an atomic load where it is, and so needs no second register for `future`. */
    bool drop = async__load(&future->step, RELAXED) & ASYNC__STEP_DROPPING;
    future = *awaiting_of(future);
    return future ? async__future_advance(future, cx, drop) : ASYNC_READY;
}

/* For coroutines that were compiled against 1.0. */
async_poll_t async__frame_resume(async_future_t *future, async_context_t *cx) {
    return ASYNC__FRAME_RESUME(future, cx, awaiting_of(future));
}

#endif
