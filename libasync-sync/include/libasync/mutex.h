/* SPDX-License-Identifier: MIT */
/** @file
 * A mutex that may be held across awaits, and is granted in FIFO order.
 *
 *     AWAIT(self->lock, async_mutex_lock(self->mutex));
 *     AWAIT_TRY(self->write, async_write_all(stream, line, length));
 *     ASYNC_FINALLY { async_mutex_unlock(&self->lock.out); }
 *
 * Every call may be made from any thread or interrupt handler.
 */
#ifndef LIBASYNC_MUTEX_H
#define LIBASYNC_MUTEX_H

#include <libasync/future.h>
#include <libasync/wait.h>

ASYNC__BEGIN_DECLS

/**
 * Unlocked when zeroed, and not recursive. It stays put from its first use. It is free again when
 * nobody holds it or waits, even if an earlier holder is still inside async_mutex_unlock().
 */
typedef struct async_mutex_t {
    ASYNC__ATOMIC(uintptr_t) state_;
    async__lock_t lock_;
    async__list_t waiters_;
    ASYNC__SPARE(2)
} async_mutex_t;

/** The right to unlock. Zeroed, it holds nothing. It may be moved, but only one copy unlocked. */
typedef struct async_mutex_guard_t {
    async_mutex_t *mutex_;
} async_mutex_guard_t;

/** `out` is the guard, which is zero until the lock is taken. */
typedef struct async_mutex_lock_t {
    ASYNC_FUTURE_OWNED(async_mutex_guard_t);
    async_mutex_t *mutex_;
    async_waiter_t waiter_;
} async_mutex_lock_t;

/**
 * Waits for the mutex, behind those that were polled earlier. A future that has been polled keeps
 * its turn until it is polled again or dropped. Dropped: holds nothing, and hands its turn on.
 */
ASYNC__API ASYNC__MUST_USE async_mutex_lock_t async_mutex_lock(async_mutex_t *mutex);

/** Fills `guard`, or leaves it alone and returns ASYNC_EAGAIN if the mutex is held or owed. */
ASYNC__API ASYNC__MUST_USE int async_mutex_try_lock(async_mutex_t *mutex,
                                                    async_mutex_guard_t *guard);

/**
 * Zeroes `guard` and passes the mutex to the first waiter. A zeroed guard is ignored. A stale copy
 * of a guard panics if the mutex is unlocked.
 */
ASYNC__API void async_mutex_unlock(async_mutex_guard_t *guard);

/** @cond PRIVATE */
ASYNC__EXPORTED extern const async_future_ops_t async__ops_async_mutex_lock_t;

#if ASYNC__INLINE_FORM || defined(ASYNC__MUTEX_HOME)
ASYNC__CONSTRUCTOR(ASYNC__MUTEX_HOME)
async_mutex_lock_t async_mutex_lock(async_mutex_t *mutex) {
    async_mutex_lock_t lock;
    ASYNC__START(lock, async_mutex_lock_t);
    lock.out.mutex_ = NULL;
    lock.mutex_ = mutex;
    return lock;
}
#endif
/** @endcond */

ASYNC__END_DECLS

#endif
