/* SPDX-License-Identifier: MIT */
/** @file
 * libasync-host: the system's clock, a park for threads, and calls that block a thread.
 *
 *     int main(void) {
 *         async_sleep_t sleep = async_sleep(ASYNC_MS(10));
 *         return async_block_on(&sleep.future) != 0;
 *     }
 */
#ifndef LIBASYNC_HOST_H
#define LIBASYNC_HOST_H

#include <libasync/time.h>

ASYNC__BEGIN_DECLS

/** Nanoseconds on the system's monotonic clock. Callable from any thread. */
ASYNC__API int64_t async_host_now(void);

/** A park that puts its thread to sleep, on the clock of async_host_now(). It stays put. */
typedef struct async_host_park {
    async_park_t park; /**< Give this to an executor or a timer queue. */
    ASYNC__ATOMIC(uint32_t) state_;
    ASYNC__SPARE(3)
} async_host_park_t;

/** Prepares `park`. Returns 0, or the system's error, after which there is nothing to close. */
ASYNC__API ASYNC__MUST_USE int async_host_park_init(async_host_park_t *park);

/** Frees `park`, once its executor is closed. Closing it under a parked thread panics. */
ASYNC__API void async_host_park_close(async_host_park_t *park);

/**
 * Runs `future` to its end on this thread, with an executor and timers of its own, and returns its
 * `error`. Tasks that it spawned on that executor and left running are dropped before the return.
 *
 * From inside a task it returns ASYNC_EDEADLK, and the future is untouched.
 */
ASYNC__API int async_block_on(async_future_t *future);

/**
 * Blocks this thread until the task, which another thread runs, has finished. It ends the handle,
 * and returns what async_task_join() would leave in `error`.
 *
 * From inside a task it returns ASYNC_EDEADLK, and the handle is untouched.
 */
ASYNC__API int async_task_wait(async_task_t *task);

/** async_task_wait() that copies the output as async_task_join_into() does. */
#define async_task_wait_into(task, slot, result) \
    async__task_wait_into(task, ASYNC__OUTPUT(slot, result))

/** @cond PRIVATE */
ASYNC__API int async__task_wait_into(async_task_t *task, const void *from, void *to, size_t size);
/** @endcond */

ASYNC__END_DECLS

#endif
