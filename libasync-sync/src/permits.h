/* SPDX-License-Identifier: MIT */
/* The queue for permits that is under both the semaphore and the read-write lock.
 *
 * A semaphore holds `permits_ + base` permits, modulo SIZE_MAX + 1, where `base` is what a zeroed
 * one has. Of those, `owed_` are set aside for woken waiters, each of which takes its share in its
 * next poll or gives it up when dropped. Everything is guarded by `lock_`, and whenever that is
 * free the first waiter wants more than is available.
 */
#ifndef LIBASYNC_SYNC_PERMITS_H
#define LIBASYNC_SYNC_PERMITS_H

#include <libasync/internal/wake.h>
#include <libasync/semaphore.h>

/* A future's step. */
enum { PERMITS_NEW, PERMITS_WAITING };

/* Under the lock. */
static inline size_t permits_available(const async_semaphore_t *semaphore, size_t base) {
    ASYNC__ASSERT(semaphore->owed_ <= semaphore->permits_ + base);
    return semaphore->permits_ + base - semaphore->owed_;
}

/* Under the lock: takes permits for a newcomer, who never passes a waiter. */
static inline bool permits_take(async_semaphore_t *semaphore, size_t base, size_t count) {
    if (semaphore->waiters_.first || count > permits_available(semaphore, base)) return false;
    semaphore->permits_ -= count;
    return true;
}

/* Under the lock: takes what was set aside for `request`, if it has been woken. */
static inline bool permits_collect(async__permit_request_t *request) {
    if (!async__waiter_take_wake(&request->waiter)) return false;
    ASYNC__ASSERT(request->semaphore->owed_ >= request->count);
    request->semaphore->owed_ -= request->count;
    request->semaphore->permits_ -= request->count;
    return true;
}

/* Wakes the waiters that can now be served, and leaves the lock. */
static inline void permits_serve_and_unlock(async_semaphore_t *semaphore, size_t base) {
    async__wakes_t wakes = {0};
    for (async_waiter_t *waiter; (waiter = async__waiter_first(&semaphore->waiters_));) {
        size_t count = ASYNC_CONTAINER_OF(waiter, async__permit_request_t, waiter)->count;
        if (count > permits_available(semaphore, base)) break;
        semaphore->owed_ += count;
        async__wakes_add(&wakes, &semaphore->waiters_, waiter);
    }
    async__unlock_and_flush(&semaphore->lock_, &wakes);
}

static inline bool permits_try_acquire(async_semaphore_t *semaphore, size_t base, size_t count) {
    async__lock(&semaphore->lock_);
    bool taken = permits_take(semaphore, base, count);
    async__unlock(&semaphore->lock_);
    return taken;
}

/* Returns false, having done nothing, if the total would overflow. */
static inline bool permits_release(async_semaphore_t *semaphore, size_t base, size_t count) {
    async__lock(&semaphore->lock_);
    bool fits = count <= SIZE_MAX - (semaphore->permits_ + base);
    if (fits) semaphore->permits_ += count;
    permits_serve_and_unlock(semaphore, base);
    return fits;
}

/* Only joining spends the budget: a waiter whose turn has come must not hold up the rest. */
static inline async_poll_t permits_poll(async_future_t *future, async__permit_request_t *request,
                                        size_t base, async_context_t *cx) {
    async_semaphore_t *semaphore = request->semaphore;
    bool first = future->step == PERMITS_NEW;
    if (first && !async_context_spend(cx)) return ASYNC_PENDING;
    future->step = PERMITS_WAITING;

    async_waker_t spare = async__clone_and_lock(&semaphore->lock_, cx->waker);
    bool taken = first ? permits_take(semaphore, base, request->count) : permits_collect(request);
    return async__end_poll(&semaphore->lock_, taken, &semaphore->waiters_, &request->waiter,
                           &spare);
}

static inline async_poll_t permits_drop(const async_future_t *future,
                                        async__permit_request_t *request, size_t base) {
    async_semaphore_t *semaphore = request->semaphore;
    if (future->step == PERMITS_NEW) return ASYNC_READY;
    if (async__lock_and_leave(&semaphore->lock_, &semaphore->waiters_, &request->waiter))
        semaphore->owed_ -= request->count;
    permits_serve_and_unlock(semaphore, base);
    async__waker_clear(&request->waiter.waker_);
    return ASYNC_READY;
}

#endif
