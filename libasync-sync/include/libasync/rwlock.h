/* SPDX-License-Identifier: MIT */
/** @file
 * A lock for many readers or one writer, which may be held across awaits.
 *
 *     AWAIT(self->read, async_rwlock_read(self->routes_lock));
 *     AWAIT_TRY(self->forward, forward(self->routes, self->packet));
 *     ASYNC_FINALLY { async_rwlock_unlock(&self->read.out); }
 *
 * Readers and writers share one FIFO queue, so neither starves. A reader that asks again while it
 * holds the lock deadlocks if a writer has come in between. Every call may be made from any thread
 * or interrupt handler.
 */
#ifndef LIBASYNC_RWLOCK_H
#define LIBASYNC_RWLOCK_H

#include <libasync/semaphore.h>

ASYNC__BEGIN_DECLS

/**
 * Unlocked when zeroed. It stays put from its first use. It is free again when nobody holds it or
 * waits, even if an earlier holder is still inside async_rwlock_unlock().
 */
typedef struct async_rwlock_t {
    async_semaphore_t shares_;
    ASYNC__SPARE(1)
} async_rwlock_t;

/** The right to unlock. Zeroed, it holds nothing. It may be moved, but only one copy unlocked. */
typedef struct async_rwlock_guard_t {
    async_semaphore_t *shares_;
    size_t count_;
} async_rwlock_guard_t;

/** `out` is the guard, which is zero until the lock is taken. */
typedef struct async_rwlock_read_t {
    ASYNC_FUTURE_OWNED(async_rwlock_guard_t);
    async__permit_request_t request_;
} async_rwlock_read_t;

/** Waits for the writers that came before it. Dropped: holds nothing, and hands its turn on. */
ASYNC__API ASYNC__MUST_USE async_rwlock_read_t async_rwlock_read(async_rwlock_t *rwlock);

/** `out` is the guard, which is zero until the lock is taken. */
typedef struct async_rwlock_write_t {
    ASYNC_FUTURE_OWNED(async_rwlock_guard_t);
    async__permit_request_t request_;
} async_rwlock_write_t;

/** Waits for all that came before it. Dropped: holds nothing, and lets those behind it proceed. */
ASYNC__API ASYNC__MUST_USE async_rwlock_write_t async_rwlock_write(async_rwlock_t *rwlock);

/** Fills `guard`, or leaves it alone and returns ASYNC_EAGAIN if a writer holds or waits. */
ASYNC__API ASYNC__MUST_USE int async_rwlock_try_read(async_rwlock_t *rwlock,
                                                     async_rwlock_guard_t *guard);

/** Fills `guard`, or leaves it alone and returns ASYNC_EAGAIN if anybody holds or waits. */
ASYNC__API ASYNC__MUST_USE int async_rwlock_try_write(async_rwlock_t *rwlock,
                                                      async_rwlock_guard_t *guard);

/**
 * Zeroes a reader's or a writer's `guard` and wakes those whose turn has come. A zeroed guard is
 * ignored. A stale copy of a guard panics if the lock is unlocked.
 */
ASYNC__API void async_rwlock_unlock(async_rwlock_guard_t *guard);

ASYNC__END_DECLS

#endif
