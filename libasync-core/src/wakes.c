/* SPDX-License-Identifier: MIT */
/* Waking more waiters than one locked section can finish.
 *
 * The flush cannot take the primitive's lock again, since the first waiter to finish may free it.
 * So the waiters are moved to a list on the waker's stack, and two sides race to take each out: the
 * flush, and the waiter's owner. Whoever moves `place_` from the list's address to CLAIMED wins.
 * The list outlives an owner's claim because the flush does not return until it is empty.
 *
 * On a board each side does so within one critical section, so neither ever backs off.
 */
#include <libasync/internal/kernel_park.h>
#include <libasync/internal/wake.h>

#if !ASYNC_HOSTED
static void call_yield(void *data, uintptr_t tag) {
    (void)data;
    ((void (*)(void))tag)();
}

const async_wake_target_t async__yield_target = {.wake = call_yield};
#endif

void async__wakes_overflow(async__wakes_t *wakes, async_waiter_t *waiter) {
#if ASYNC__BOARD
    /* A yield is put off instead of the waiter, whom it would leave with a preempted thread. */
    if (wakes->after.target == &async__yield_target) {
        wakes->overflowed = true;
        wakes->yield = (void (*)(void))wakes->after.tag;
        async__store(&waiter->place_, ASYNC__WAITER_WOKEN, RELAXED);
        wakes->after = async__waker_mark(&waiter->waker_);
        return;
    }
#endif
    async__lock(&wakes->lock);
    ASYNC__ASSERT(async__waiter_is_queued(waiter));
    wakes->overflowed = true;
    async__list_push(&wakes->overflow, &waiter->link_);
    async__store(&waiter->place_, (uintptr_t)wakes, RELAXED);
    async__unlock(&wakes->lock);
}

void async__wakes_flush_overflow(async__wakes_t *wakes) {
    for (unsigned attempt = 0;;) {
        async_waker_t after = async_waker_noop();
        async__lock(&wakes->lock);
        async_waiter_t *waiter = async__waiter_first(&wakes->overflow);
        bool won = waiter && async__claim(&waiter->place_, (uintptr_t)wakes, ASYNC__WAITER_CLAIMED);
        if (won) {
            async__list_remove(&wakes->overflow, &waiter->link_);
            after = async__waker_mark(&waiter->waker_);
            async__store(&waiter->place_, ASYNC__WAITER_WOKEN, RELEASE);
        }
        async__unlock(&wakes->lock);
        if (!waiter) break;
        if (!won) async__backoff(attempt++);
        async__wake_after(after);
    }
#if ASYNC__BOARD
    if (wakes->yield) wakes->yield();
#endif
}

void async__waiter_reclaim(async_waiter_t *waiter) {
    for (unsigned attempt = 0;; attempt++) {
        uintptr_t place = async__load(&waiter->place_, ACQUIRE);
        if (place == ASYNC__WAITER_WOKEN) return;
        if (place != ASYNC__WAITER_CLAIMED &&
            async__claim(&waiter->place_, place, ASYNC__WAITER_CLAIMED)) {
            async__wakes_t *wakes = (async__wakes_t *)place;
            async__lock(&wakes->lock);
            ASYNC__ASSERT(wakes->overflowed);
            async__list_remove(&wakes->overflow, &waiter->link_);
            async__unlock(&wakes->lock);
            return;
        }
        async__backoff(attempt);
    }
}
