/* SPDX-License-Identifier: MIT */
/* Unparking a local executor that sleeps. A part of run_queue.h.
 *
 * No wake is lost. The executor sets `sleeping_` in the locked section in which it finds no task
 * queued, and a waker tests it in the locked section in which it queues one. Whichever comes second
 * sees the other: either the executor does not sleep, or the waker unparks it. A park remembers an
 * unpark that comes before the sleep. The waker clears the flag, so one sleep costs one unpark.
 *
 * The unpark is made after the unlock, and by then the task may have run and the executor may be
 * closing. So `unparking_` counts the unparks that are owed, and closing waits until it is 0.
 */
#ifndef LIBASYNC_FAST_UNPARK_H
#define LIBASYNC_FAST_UNPARK_H

#include <libasync/internal/assert.h>
#include <libasync/internal/port.h>
#include <libasync/local.h>

static async_local_t *local_of(async_executor_t *executor) {
    return ASYNC_CONTAINER_OF(executor, async_local_t, executor);
}

static void deliver_unpark(void *data, uintptr_t tag) {
    async_local_t *local = (async_local_t *)tag;
    (void)data;
    async_park_unpark(local->park_);
    async__lock(&local->lock_);
    ASYNC__ASSERT(local->unparking_ > 0);
    local->unparking_--;
    async__unlock(&local->lock_);
}

static const async_wake_target_t unpark_target = {.wake = deliver_unpark};

/* Under the lock, having queued a task. Returns the unpark to deliver, if one is due. */
static async_waker_t claim_unpark(async_local_t *local) {
    if (!local->sleeping_) return async_waker_noop();
    local->sleeping_ = false;
    local->unparking_++;
    ASYNC__ASSERT(local->unparking_ > 0);
    return async_waker(&unpark_target, (uintptr_t)local);
}

/* The system lets the other thread run, so this is too short to need the deadline. */
static int await_unparks(async_local_t *local, int64_t deadline_ns) {
    (void)deadline_ns;
    for (unsigned attempt = 0;; attempt++) {
        async__lock(&local->lock_);
        bool delivered = local->unparking_ == 0;
        async__unlock(&local->lock_);
        if (delivered) return 0;
        async__backoff(attempt);
    }
}

#endif
