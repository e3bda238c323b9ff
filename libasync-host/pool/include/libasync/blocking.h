/* SPDX-License-Identifier: MIT */
/** @file
 * The blocking pool: threads for calls that would stall an executor.
 *
 *     static int flush(void *file, const async_blocking_job_t *job) {
 *         return fflush(file) == 0 ? 0 : ASYNC_EOS(errno);
 *     }
 *
 *     AWAIT_TRY(self->flush, async_blocking(&pool, flush, self->file));
 *
 * Jobs start in the order of their first polls. A thread is started when a job finds none idle, and
 * then sleeps between jobs until the pool is closed. Any number of executors may share a pool.
 */
#ifndef LIBASYNC_BLOCKING_H
#define LIBASYNC_BLOCKING_H

#include <libasync/host.h>
#include <libasync/internal/thread.h>

ASYNC__BEGIN_DECLS

/** One call of a blocking function. It is lent to that function until it returns. */
typedef struct async_blocking_job_t {
    async__link_t link_;
    const struct async__job_ops_t *ops_;
    ASYNC__ATOMIC(uint32_t) cancelled_;
    bool queued_;
} async_blocking_job_t;

/** What one thread needs. It takes no initialising, and is free when the pool is closed. */
typedef struct async_blocking_thread_t {
    struct async_blocking_pool_t *pool_;
    async_blocking_job_t *job_;
    async__link_t link_;
    bool idle_, started_;
    async_host_park_t park_;
    async__thread_t thread_;
    ASYNC__SPARE(2)
} async_blocking_thread_t;

/** A blocking pool. It stays put from its initialisation until it is closed. */
typedef struct async_blocking_pool_t {
    async_blocking_thread_t *threads_;
    size_t count_, live_, running_;
    async__lock_t lock_;
    bool closed_, stopped_;
    async__list_t queue_, idle_, unstarted_;
    ASYNC__ATOMIC(uintptr_t) unparking_;
    async_host_park_t park_;
    uintptr_t generation_;
    ASYNC__SPARE(3)
} async_blocking_pool_t;

/**
 * Prepares a pool that runs up to `count` jobs at once, one for each of `threads`. It starts none.
 * Returns 0, or ASYNC_EINVAL for no threads or the system's error, with nothing to close.
 */
ASYNC__API ASYNC__MUST_USE int async_blocking_pool_init(async_blocking_pool_t *pool,
                                                        async_blocking_thread_t *threads,
                                                        size_t count);

/**
 * Refuses further jobs, fails the queued ones with ASYNC_ESHUTDOWN, cancels the running ones, waits
 * for them, and joins the threads. One thread at a time may call it.
 *
 * After 0 the pool and its threads are free, except that a future which has yet to be polled still
 * needs the pool to refuse it. After ASYNC_EBUSY, when `timeout_ns` has passed, they are in use:
 * call it again. From a task or a job of this pool it returns ASYNC_EDEADLK and does nothing.
 */
ASYNC__API int async_blocking_pool_close(async_blocking_pool_t *pool, int64_t timeout_ns);

/** Runs on a thread of the pool. Returns a result that is not negative, or an error code. */
typedef int async_blocking_callback_t(void *data, const async_blocking_job_t *job);

/**
 * Whether the job's future was dropped or its pool is closing. A function that stops for this
 * should return ASYNC_ECANCELED. Callable from any thread while the function runs.
 */
ASYNC__API bool async_blocking_job_is_cancelled(const async_blocking_job_t *job);

/** `out` is what the function returned, unless that was an error. */
typedef struct async_blocking_t {
    ASYNC_FUTURE(int);
    async_blocking_pool_t *pool_;
    async_blocking_callback_t *function_;
    void *data_;
    async_blocking_job_t job_;
    async__lock_t lock_;
    int result_;
    async_waker_t waker_;
} async_blocking_t;

/**
 * Calls `function` with `data`, which is borrowed until this is Ready, on a thread of `pool`. It
 * fails without the call with ASYNC_ESHUTDOWN if the pool closes first, with ASYNC_EINVAL if `pool`
 * or `function` is NULL or the pool is zeroed, and with the system's error if the pool has no
 * thread and cannot start one. Callable from anywhere.
 *
 * Dropped: a queued job is removed at once. A running one is cancelled and waited for, and what it
 * returns is the result, so a late success is reported.
 */
ASYNC__API ASYNC__MUST_USE async_blocking_t async_blocking(async_blocking_pool_t *pool,
                                                           async_blocking_callback_t *function,
                                                           void *data);

ASYNC__END_DECLS

#endif
