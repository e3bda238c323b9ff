/* SPDX-License-Identifier: MIT */
#include <libasync/internal/wake.h>

bool async_waker_slot_register(async_waker_slot_t *slot, async_waker_t waker) {
    async_waker_t spare = async__clone_and_lock(&slot->lock_, waker);
    bool woken = slot->woken_;
    slot->woken_ = false;
    if (!woken) async__waker_swap(&slot->waker_, &spare);
    async__unlock_and_drop(&slot->lock_, &spare);
    return woken;
}

bool async_waker_slot_remove(async_waker_slot_t *slot) {
    return async_waker_slot_register(slot, async_waker_noop());
}

bool async_waker_slot_wake(async_waker_slot_t *slot) {
    async__lock(&slot->lock_);
    bool waiting = !async_waker_is_noop(slot->waker_);
    slot->woken_ = true;
    async_waker_t after = async__waker_mark(&slot->waker_);
    async__unlock_and_wake(&slot->lock_, after);
    return waiting;
}

bool async_waker_slot_is_waiting(async_waker_slot_t *slot) {
    async__lock(&slot->lock_);
    bool waiting = !async_waker_is_noop(slot->waker_);
    async__unlock(&slot->lock_);
    return waiting;
}

bool async_wait_list_register(async_wait_list_t *list, async_waiter_t *waiter,
                              async_waker_t waker) {
    async_waker_t spare = async__clone_and_lock(&list->lock_, waker);
    bool woken = async__waiter_take_wake(waiter);
    if (!woken) list->length_ += !async__waiter_is_queued(waiter);
    async__end_poll(&list->lock_, woken, &list->waiters_, waiter, &spare);
    return woken;
}

bool async_wait_list_remove(async_wait_list_t *list, async_waiter_t *waiter) {
    async__lock(&list->lock_);
    list->length_ -= async__waiter_is_queued(waiter);
    bool woken = async__waiter_leave(&list->waiters_, waiter);
    async__unlock(&list->lock_);
    async__waker_clear(&waiter->waker_);
    return woken;
}

bool async_wait_list_contains(async_wait_list_t *list, const async_waiter_t *waiter) {
    async__lock(&list->lock_);
    bool queued = async__waiter_is_queued(waiter);
    async__unlock(&list->lock_);
    return queued;
}

bool async_wait_list_wake_one(async_wait_list_t *list) {
    async_waker_t after = async_waker_noop();
    async__lock(&list->lock_);
    async_waiter_t *waiter = async__waiter_first(&list->waiters_);
    if (waiter) {
        ASYNC__ASSERT(list->length_ > 0);
        list->length_--;
        after = async__waiter_wake(&list->waiters_, waiter);
    }
    async__unlock_and_wake(&list->lock_, after);
    return waiter != NULL;
}

size_t async_wait_list_wake_all(async_wait_list_t *list) {
    async__wakes_t wakes = {0};
    async__lock(&list->lock_);
    size_t count = list->length_;
    ASYNC__ASSERT((count == 0) == !list->waiters_.first);
    list->length_ = 0;
    async__wakes_add_all(&wakes, &list->waiters_);
    async__unlock_and_flush(&list->lock_, &wakes);
    return count;
}

size_t async_wait_list_length(async_wait_list_t *list) {
    async__lock(&list->lock_);
    size_t length = list->length_;
    async__unlock(&list->lock_);
    return length;
}
