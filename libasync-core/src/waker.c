/* SPDX-License-Identifier: MIT */
#include <libasync/waker.h>

void async_waker_wake_by_ref(async_waker_t waker) {
    const async_wake_target_t *target = waker.target;
    if (!target) return;
    if (!target->mark) {
        target->wake(target->data, waker.tag);
        return;
    }
    async_waker_t after = target->mark(waker.tag);
    if (after.target) async_waker_wake(after);
}

void async_waker_wake(async_waker_t waker) {
    /* Read first: an uncounted target may be gone as soon as it has been woken. */
    bool counted = waker.target && waker.target->drop;
    async_waker_wake_by_ref(waker);
    if (counted) async_waker_drop(waker);
}
