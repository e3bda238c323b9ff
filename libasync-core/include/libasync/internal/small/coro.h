/* SPDX-License-Identifier: MIT */
/* Resuming a coroutine on a board: a call into the library. A part of internal/coro.h. */
#ifndef LIBASYNC_INTERNAL_SMALL_CORO_H
#define LIBASYNC_INTERNAL_SMALL_CORO_H

ASYNC__API async_poll_t async__frame_resume(async_future_t *future, async_context_t *cx);
#define ASYNC__FRAME_RESUME(future, cx, awaiting) async__frame_resume(future, cx)

#endif
