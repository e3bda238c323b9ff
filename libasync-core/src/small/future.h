/* SPDX-License-Identifier: MIT */
/* The one copy of a poll, a drop and a coroutine's resumption. A part of future.c. */
#ifndef LIBASYNC_SMALL_FUTURE_H
#define LIBASYNC_SMALL_FUTURE_H

async_poll_t async__future_advance(async_future_t *future, async_context_t *cx, bool drop) {
    const async_future_ops_t *ops = future->ops;
    bool done = async_future_is_done(future);
    if (done || !ops) {
        if (!drop) misused(future);
        if (!done) future->error = ASYNC_ECANCELED;
        return ASYNC_READY;
    }
    async_poll_t (*advance)(async_future_t *, async_context_t *) = ops->poll;
    if (drop) advance = ops->drop;
    async_poll_t poll = advance(future, cx);
    if (poll != ASYNC_PENDING) async__future_end(future, drop ? ASYNC_ECANCELED : 0);
    return poll;
}

async_poll_t async__frame_resume(async_future_t *future, async_context_t *cx) {
    async_future_t **awaiting = awaiting_of(future);
    bool drop = future->step & ASYNC__STEP_DROPPING;
    if (*awaiting && async__future_advance(*awaiting, cx, drop) == ASYNC_PENDING)
        return ASYNC_PENDING;
    *awaiting = NULL;
    return ASYNC_READY;
}

#endif
