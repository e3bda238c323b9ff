/* SPDX-License-Identifier: MIT */
/** @file
 * The context: what a future can reach while it is polled.
 *
 * A context is lent for one call of poll or drop, on the calling thread. Never keep its address.
 */
#ifndef LIBASYNC_CONTEXT_H
#define LIBASYNC_CONTEXT_H

#include <libasync/waker.h>

ASYNC__BEGIN_DECLS

/** How many always-ready operations a task may complete in one poll before it must yield. */
#define ASYNC_BUDGET 128

/** Passed to every poll and drop. A future that needs an absent driver fails and names it. */
typedef struct async_context_t {
    async_waker_t waker;        /**< Wake this to be polled again. Clone it to keep it. */
    async_timers_t *timers;     /**< The timer queue, or NULL. */
    async_reactor_t *reactor;   /**< The I/O driver, or NULL. */
    async_executor_t *executor; /**< The executor that runs this task, or NULL. */
    const struct async__binding_t *locals_;
    uint32_t budget; /**< Operations left in this poll. `UINT32_MAX` is never used up. */
#if ASYNC_HOSTED
    uintptr_t watched_;
#endif
    ASYNC__SPARE(2)
} async_context_t;

/** A context that borrows `waker`, with no drivers and no budget limit. For polling by hand. */
ASYNC__API async_context_t async_context(async_waker_t waker);

/** The same, with the no-op waker. */
static inline async_context_t async_context_noop(void) { return async_context(async_waker_noop()); }

/** @cond PRIVATE */
static inline void async__context_charge(async_context_t *cx) {
#if ASYNC__INLINE_FORM
    if (ASYNC__EXPECT(cx->budget != UINT32_MAX, 1)) cx->budget--;
#else
    cx->budget -= cx->budget != UINT32_MAX;
#endif
}
/** @endcond */

/**
 * Spends one unit of the budget. With none left it wakes the task and returns false, and the caller
 * must return Pending. A leaf future calls this before work that could be Ready without end.
 */
ASYNC__MUST_USE static inline bool async_context_spend(async_context_t *cx) {
    if (ASYNC__EXPECT(cx->budget == 0, 0)) {
        async_waker_wake_by_ref(cx->waker);
        return false;
    }
    async__context_charge(cx);
    return true;
}

/** The value of the nearest async_bind() of `key` up the await chain, or NULL. */
ASYNC__API void *async_context_lookup(const async_context_t *cx, const void *key);

ASYNC__END_DECLS

#endif
