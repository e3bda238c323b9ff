/* SPDX-License-Identifier: MIT */
/* What the library's executors share about a task. */
#ifndef LIBASYNC_INTERNAL_TASK_H
#define LIBASYNC_INTERNAL_TASK_H

#include <libasync/internal/port.h>
#include <libasync/task.h>

/* A bit of a task's `status_`. */
enum { ASYNC__STATUS_FINISHED = 2 };

/* Begins an executor's `mark`. With assertions it catches a waker that has outlived its task, for
 * as long as the task's memory is neither reused nor spawned again. */
static ASYNC__INLINE void async__task_check_wake(async_task_t *task) {
#ifdef ASYNC__ASSERTIONS
    if (async__load(&task->status_, RELAXED) & ASYNC__STATUS_FINISHED)
        ASYNC_PANIC("woke a task that has ended: keep its waker in an async_waker_slot_t, and "
                    "remove it when the future is Ready or dropped");
#else
    (void)task;
#endif
}

#endif
