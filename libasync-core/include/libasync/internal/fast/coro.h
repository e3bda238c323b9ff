/* SPDX-License-Identifier: MIT */
/* Resuming a coroutine where speed counts: inline. A part of internal/coro.h. */
#ifndef LIBASYNC_INTERNAL_FAST_CORO_H
#define LIBASYNC_INTERNAL_FAST_CORO_H

static ASYNC__INLINE async_poll_t async__frame_resume(const async_future_t *future,
                                                      async_context_t *cx,
                                                      async_future_t **awaiting) {
    async_future_t *child = *awaiting;
    if (!child) return ASYNC_READY;
    if (ASYNC__EXPECT(future->step & ASYNC__STEP_DROPPING, 0)) {
        if (async_future_drop(child, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    } else if (async_future_poll(child, cx) == ASYNC_PENDING) {
        return ASYNC_PENDING;
    }
    *awaiting = NULL;
    return ASYNC_READY;
}
#define ASYNC__FRAME_RESUME async__frame_resume

#endif
