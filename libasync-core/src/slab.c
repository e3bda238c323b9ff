/* SPDX-License-Identifier: MIT */
/* Slabs. Slots are handed out from the free list, or else from the untouched end of the storage.
 *
 * `available_` counts those that nobody is owed. A release wakes the first waiter instead of adding
 * to it, and that waiter takes a slot in its next poll or passes the claim on when it is dropped.
 */
#include <libasync/internal/wake.h>
#include <libasync/slab.h>

static void release_task(async_task_t *task, void *slab) { async_slab_release(slab, task); }

int async_slab_init(async_slab_t *slab, void *storage, size_t slot_size, size_t count) {
    if (!storage || count == 0 || slot_size < sizeof(void *) || count > SIZE_MAX / slot_size)
        return ASYNC_EINVAL;
    *slab = (async_slab_t){.hooks = {.release = release_task, .data = slab},
                           .storage_ = storage,
                           .slot_size_ = slot_size,
                           .count_ = count,
                           .available_ = count};
    return 0;
}

static void *pop_slot(async_slab_t *slab) {
    void *slot = slab->free_;
    ASYNC__ASSERT(slot || slab->touched_ < slab->count_);
    if (!slot) return slab->storage_ + slab->touched_++ * slab->slot_size_;
    __builtin_memcpy(&slab->free_, slot, sizeof slab->free_);
    return slot;
}

static void *take_available(async_slab_t *slab) {
    if (slab->available_ == 0) return NULL;
    ASYNC__ASSERT(!slab->waiters_.first);
    slab->available_--;
    return pop_slot(slab);
}

static async_waker_t offer_slot(async_slab_t *slab) {
    if (slab->waiters_.first) return async__waiter_wake_first(&slab->waiters_);
    slab->available_++;
    return async_waker_noop();
}

void *async_slab_try_acquire(async_slab_t *slab) {
    async__lock(&slab->lock_);
    void *slot = take_available(slab);
    async__unlock(&slab->lock_);
    return slot;
}

void async_slab_release(async_slab_t *slab, void *slot) {
    if (!slot) return;
    size_t index = ((uintptr_t)slot - (uintptr_t)slab->storage_) / slab->slot_size_;
    if (index >= slab->count_) ASYNC_PANIC("not a slot of this slab: release it to its own");
    void *start = slab->storage_ + index * slab->slot_size_;

    async__lock(&slab->lock_);
    if (index >= slab->touched_ || start == slab->free_ || slab->available_ == slab->count_) {
        async__unlock(&slab->lock_);
        ASYNC_PANIC("this slot is not out: release each slot once");
    }
    __builtin_memcpy(start, &slab->free_, sizeof slab->free_);
    slab->free_ = start;
    async_waker_t after = offer_slot(slab);
    async__unlock_and_wake(&slab->lock_, after);
}

size_t async_slab_available(async_slab_t *slab) {
    async__lock(&slab->lock_);
    size_t available = slab->available_;
    async__unlock(&slab->lock_);
    return available;
}

static async_poll_t acquire_poll(async_slab_acquire_t *self, async_context_t *cx) {
    async_slab_t *slab = self->slab_;
    if (!async_context_spend(cx)) return ASYNC_PENDING;
    async_waker_t spare = async__clone_and_lock(&slab->lock_, cx->waker);
    self->out = async__waiter_take_wake(&self->waiter_) ? pop_slot(slab) : take_available(slab);
    if (!self->out) async__waiter_enqueue(&slab->waiters_, &self->waiter_, &spare);
    async__unlock_and_drop(&slab->lock_, &spare);
    return self->out ? ASYNC_READY : ASYNC_PENDING;
}

static async_poll_t acquire_drop(async_slab_acquire_t *self, async_context_t *cx) {
    async_slab_t *slab = self->slab_;
    async_waker_t after = async_waker_noop();
    (void)cx;
    if (async__lock_and_leave(&slab->lock_, &slab->waiters_, &self->waiter_))
        after = offer_slot(slab);
    async__end_drop(&slab->lock_, &self->waiter_, after);
    return ASYNC_READY;
}

ASYNC_LEAF(async_slab_acquire_t, acquire_poll, acquire_drop);

async_slab_acquire_t async_slab_acquire(async_slab_t *slab) {
    return ASYNC_NEW(async_slab_acquire_t, .slab_ = slab);
}
