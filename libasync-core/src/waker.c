/* SPDX-License-Identifier: MIT */
#include <libasync/internal/port.h>
#include <libasync/waker.h>

void async_waker_wake_by_ref(async_waker_t waker) {
    const async_wake_target_t *target = waker.target;
    if (!target) return;
    if (!target->mark) {
        target->wake(target->data, waker.tag);
        return;
    }
#if ASYNC__BOARD
    async_waker_t (*mark)(uintptr_t) = target->mark;
    uint32_t saved = async_critical_enter();
    waker = mark(waker.tag);
    async_critical_exit(saved);
    async_waker_wake(waker);
#else
    async_waker_t after = target->mark(waker.tag);
    if (after.target) async_waker_wake(after);
#endif
}

ASYNC__NOINLINE void async_waker_wake(async_waker_t waker) {
    if (!waker.target) return;
    /* Read first: an uncounted target may be gone as soon as it has been woken. */
    void (*drop)(void *, uintptr_t) = waker.target->drop;
    async_waker_wake_by_ref(waker);
    if (drop) drop(waker.target->data, waker.tag);
}
