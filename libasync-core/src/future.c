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
    const char *file = PANIC_FILE_OF(future);
    async_panic(file ? file : PANIC_FILE, file ? 0 : __LINE__,
                PANIC_TEXT("polled a finished or empty future: make a new one",
                           "finished/empty: make a new one"));
}

void async__future_misused(const async_future_t *future) { misused(future); }

static async_future_t **awaiting_of(async_future_t *future) {
    return (async_future_t **)(void *)((char *)future + offsetof(async__frame_t, async__awaiting));
}

#include FORM_FUTURE_H

async_poll_t async__frame_drop(async_future_t *future, async_context_t *cx) {
    if (!(future->step & ASYNC__STEP_EXITING)) {
        future->step |= ASYNC__STEP_DROPPING;
        if (ASYNC__FRAME_RESUME(future, cx, awaiting_of(future)) == ASYNC_PENDING)
            return ASYNC_PENDING;
        async__frame_exit(future, ASYNC_ECANCELED);
    }
    return future->ops->poll(future, cx);
}
