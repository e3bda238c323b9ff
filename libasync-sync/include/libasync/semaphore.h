/* SPDX-License-Identifier: MIT */
/** @file
 * A counting semaphore, which serves its waiters in FIFO order.
 *
 *     static async_semaphore_t uploads = ASYNC_SEMAPHORE_INIT(4);
 *
 *     AWAIT(self->acquire, async_semaphore_acquire(&uploads, 1));
 *     AWAIT_TRY(self->upload, upload(self->file));
 *     ASYNC_FINALLY {
 *         if (async_succeeded(&self->acquire)) async_semaphore_release(&uploads, 1);
 *     }
 *
 * Once it is initialised, every call may be made from any thread or interrupt handler.
 */
#ifndef LIBASYNC_SEMAPHORE_H
#define LIBASYNC_SEMAPHORE_H

#include <libasync/future.h>
#include <libasync/wait.h>

ASYNC__BEGIN_DECLS

/**
 * Has no permits when zeroed. It stays put from its first use. It is free again when the futures on
 * it are Ready, even if the release that served them has not returned.
 */
typedef struct async_semaphore_t {
    size_t permits_, owed_;
    async__lock_t lock_;
    async__list_t waiters_;
    ASYNC__SPARE(2)
} async_semaphore_t;

/* clang-format off */
/** The initialiser of a semaphore with `permits`. */
#if ASYNC_HOSTED
#define ASYNC_SEMAPHORE_INIT(permits) {(permits), 0, {0}, {NULL, NULL}, {NULL, NULL}}
#else
#define ASYNC_SEMAPHORE_INIT(permits) {(permits), 0, {0}, {NULL, NULL}}
#endif
/* clang-format on */

/** Gives a semaphore that is not in use `permits`. */
ASYNC__API void async_semaphore_init(async_semaphore_t *semaphore, size_t permits);

/** @cond PRIVATE */
typedef struct async__permit_request_t {
    async_semaphore_t *semaphore;
    size_t count;
    async_waiter_t waiter;
} async__permit_request_t;
/** @endcond */

/** See async_semaphore_acquire(). */
typedef struct async_semaphore_acquire_t {
    ASYNC__HEADER_OF(0, 1);
    async__permit_request_t request_;
} async_semaphore_acquire_t;

/**
 * Waits for its turn, and then for `count` permits, which it takes all at once. So a large request
 * holds up the smaller ones behind it. Dropped: has taken none, and lets those behind it proceed.
 */
ASYNC__API ASYNC__MUST_USE async_semaphore_acquire_t
async_semaphore_acquire(async_semaphore_t *semaphore, size_t count);

/** Takes `count` permits, or returns ASYNC_EAGAIN if there are too few or anybody waits. */
ASYNC__API ASYNC__MUST_USE int async_semaphore_try_acquire(async_semaphore_t *semaphore,
                                                           size_t count);

/**
 * Adds `count` permits, which need not have been acquired, and wakes every waiter that they serve.
 * Returns ASYNC_EINVAL, and adds none, if the semaphore would hold more than `SIZE_MAX`.
 */
ASYNC__API int async_semaphore_release(async_semaphore_t *semaphore, size_t count);

/** How many permits are neither held nor set aside for a waiter that has been woken. */
ASYNC__API size_t async_semaphore_available(async_semaphore_t *semaphore);

/** @cond PRIVATE */
ASYNC__EXPORTED extern const async_future_ops_t async__ops_async_semaphore_acquire_t;

#if ASYNC__INLINE_FORM || defined(ASYNC__SEMAPHORE_HOME)
ASYNC__CONSTRUCTOR(ASYNC__SEMAPHORE_HOME)
async_semaphore_acquire_t async_semaphore_acquire(async_semaphore_t *semaphore, size_t count) {
    return ASYNC_NEW(async_semaphore_acquire_t, .request_ = {semaphore, count, ASYNC__WAITER_INIT});
}
#endif
/** @endcond */

ASYNC__END_DECLS

#endif
