/* SPDX-License-Identifier: MIT */
/* Which executor this thread is running, so that its own wakes can skip the lock. A board has no
 * thread-local storage and cannot tell a task from an interrupt, so there the answer is "none". */
#ifndef LIBASYNC_CURRENT_H
#define LIBASYNC_CURRENT_H

#include <libasync/executor.h>
#include <libasync/internal/port.h>

#if ASYNC_HOSTED

extern ASYNC__THREAD_LOCAL struct async_executor *async__current;

static inline bool is_current(const struct async_executor *executor) {
    return async__current == executor;
}

static inline struct async_executor *swap_current(struct async_executor *executor) {
    return async__current_set(executor);
}

#else

static inline bool is_current(const struct async_executor *executor) {
    (void)executor;
    return false;
}

static inline struct async_executor *swap_current(struct async_executor *executor) {
    return executor;
}

#endif

#endif
