/* SPDX-License-Identifier: MIT */
/** @file
 * libasync-host: the system's clock, a park for threads, foreign loops, and calls that block.
 *
 *     int main(void) {
 *         async_sleep_t sleep = async_sleep(ASYNC_MS(10));
 *         return async_block_on(&sleep.future) != 0;
 *     }
 */
#ifndef LIBASYNC_HOST_H
#define LIBASYNC_HOST_H

#include <libasync/errno.h>
#include <libasync/foreign.h>
#include <libasync/host_park.h>
#include <libasync/time.h>

ASYNC__BEGIN_DECLS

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
