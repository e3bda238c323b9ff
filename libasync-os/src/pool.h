/* SPDX-License-Identifier: MIT */
/* Where this layer's blocking calls run. A future has an async__call_t `call_`, and:
 *
 *     static int remove_run(async__call_t *call) {
 *         return remove_now(ASYNC_CONTAINER_OF(call, remove_t, call_)->path_);
 *     }
 *
 *     poll    return async__call_end(&self->future, async__call_poll(&self->call_, remove_run,
 * cx)); drop    return async__call_end(&self->future, async__call_drop(&self->call_, cx));
 */
#ifndef LIBASYNC_OS_POOL_H
#define LIBASYNC_OS_POOL_H

#include <libasync/internal/call.h>

/* Returns 0 or ASYNC_ENOPOOL. */
int async__find_pool(const async_context_t *cx, async_blocking_pool_t **pool);

/* Has `run` called once on the context's pool. Returns ASYNC_EINPROGRESS, and wakes the task later;
 * or what `run` returned, which is 0 or an error; or the reason why it could not be run. */
int async__call_poll(async__call_t *call, int (*run)(async__call_t *call), async_context_t *cx);

/* The same for a drop. It is ASYNC_ECANCELED at once if `run` has not begun. Otherwise it waits,
 * and gives what `run` returned. */
int async__call_drop(async__call_t *call, async_context_t *cx);

/* For a `run` that loops: whether it was dropped, or the pool is closing. */
static inline bool async__call_is_cancelled(const async__call_t *call) {
    return async_blocking_job_is_cancelled(&call->job);
}

/* Makes such a result the answer of a poll or a drop. */
static inline async_poll_t async__call_end(async_future_t *future, int result) {
    return result == ASYNC_EINPROGRESS ? ASYNC_PENDING : async_future_finish(future, result);
}

#endif
