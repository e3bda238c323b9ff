/* SPDX-License-Identifier: MIT */
/* The parts of futures, contexts and coroutines that are not inline. */
#include "panic.h"
#include <libasync/coro.h>
#include <libasync/internal/port.h>

async_context_t async_context(async_waker_t waker) {
    return (async_context_t){.waker = waker, .budget = UINT32_MAX};
}

void async__future_init(void *slot, size_t size, const async_future_ops_t *ops) {
    __builtin_memset(slot, 0, size);
    *(async_future_t *)slot = (async_future_t)ASYNC__FUTURE_INIT(ops);
}

ASYNC__NORETURN static ASYNC__INLINE_ON_BOARDS void misused(const async_future_t *future) {
    const char *file = future->ops ? future->ops->file : NULL;
    async_panic(file ? file : PANIC_FILE, file ? 0 : __LINE__,
                TERSE("polled a finished or empty future: make a new one",
                      "finished or empty: make a new one"));
}

void async__future_misused(const async_future_t *future) { misused(future); }

static async_future_t **awaiting_of(async_future_t *future) {
    return (async_future_t **)(void *)((char *)future + offsetof(async__frame_t, async__awaiting));
}

#if ASYNC__BOARD

async_poll_t async__future_advance(async_future_t *future, async_context_t *cx, bool drop) {
    const async_future_ops_t *ops = future->ops;
    bool done = async_future_is_done(future);
    if (done || !ops) {
        if (!drop) misused(future);
        if (!done) future->error = ASYNC_ECANCELED;
        return ASYNC_READY;
    }
    if ((drop ? ops->drop : ops->poll)(future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    return async__future_end(future, drop ? ASYNC_ECANCELED : 0);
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

async_poll_t async__frame_drop(async_future_t *future, async_context_t *cx) {
    if (!(future->step & ASYNC__STEP_EXITING)) {
        future->step |= ASYNC__STEP_DROPPING;
        if (ASYNC__FRAME_RESUME(future, cx, awaiting_of(future)) == ASYNC_PENDING)
            return ASYNC_PENDING;
        async__frame_exit(future, ASYNC_ECANCELED);
    }
    return future->ops->poll(future, cx);
}
