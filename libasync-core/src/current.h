/* SPDX-License-Identifier: MIT */
/* Which executor this thread is running, so that its own wakes can skip the lock. A board has no
 * thread-local storage and cannot tell a task from an interrupt, so there the answer is "none". */
#ifndef LIBASYNC_CURRENT_H
#define LIBASYNC_CURRENT_H

#include <libasync/executor.h>
#include <libasync/internal/port.h>

#if ASYNC_HOSTED

extern ASYNC__THREAD_LOCAL async_executor_t *async__current;

static inline bool is_current(const async_executor_t *executor) {
    return async__current == executor;
}

static inline async_executor_t *swap_current(async_executor_t *executor) {
    return async__current_set(executor);
}

#else

static inline bool is_current(const async_executor_t *executor) {
    (void)executor;
    return false;
}

static inline async_executor_t *swap_current(async_executor_t *executor) { return executor; }

#endif

#endif
