/* SPDX-License-Identifier: MIT */
/* Resuming a coroutine on a board: a call into the library. A part of internal/coro.h. */
#ifndef LIBASYNC_INTERNAL_SMALL_CORO_H
#define LIBASYNC_INTERNAL_SMALL_CORO_H

ASYNC__API async_poll_t async__frame_resume(async_future_t *future, async_context_t *cx);
ASYNC__API async_poll_t async__frame_advance(async_future_t *future, async_context_t *cx);

/* With the store here, the library's part ends in a jump. */
#define ASYNC__FRAME_RESUME(future, cx, awaiting)                      \
    (async__frame_advance(future, cx) == ASYNC_PENDING ? ASYNC_PENDING \
                                                       : (*(awaiting) = NULL, ASYNC_READY))

#endif
