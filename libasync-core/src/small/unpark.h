/* Unparking a local executor that sleeps on a board. A part of run_queue.h.
 *
 * No wake is lost. The executor sets `sleeping_` in the locked section in which it finds no task
 * queued, and a waker tests it in the locked section in which it queues one. A park remembers an
 * unpark that comes before the sleep.
 *
 * Unparking a board park or a tick park is a store to `*wake_flag_`, in that same section.
 * A kernel park is given its wake in that section too: see internal/kernel_park.h.
 * Any other `unpark` is called after the unlock, where its caller may be preempted for long. So no
 * wake relies on an unpark that has yet to be made: `sleeping_` stays set until all have returned.
 * `unparking_` counts them, and closing sleeps until it is 0, which lets their threads run.
 */
#ifndef LIBASYNC_SMALL_UNPARK_H
#define LIBASYNC_SMALL_UNPARK_H

#include <libasync/internal/assert.h>
#include <libasync/internal/board_park.h>
#include <libasync/internal/kernel_park.h>
#include <libasync/internal/port.h>
#include <libasync/local.h>

static async_local_t *local_of(async_executor_t *executor) {
    return ASYNC_CONTAINER_OF(executor, async_local_t, executor);
}

static void deliver_unpark(void *data, uintptr_t tag) {
    async_local_t *local = (async_local_t *)tag;
    (void)data;
    async_park_unpark(local->park_);
    uint32_t saved = async_critical_enter();
    ASYNC__ASSERT(local->unparking_ > 0);
    local->unparking_--;
    /* With no task queued, the executor has run since, and this is a later sleep. If it is awake,
     * setting `sleeping_` costs at most a needless unpark. */
    if (local->woken_) local->sleeping_ = local->unparking_;
    async_critical_exit(saved);
}

static const async_wake_target_t unpark_target = {.wake = deliver_unpark};

/* Under the lock, having queued a task. Returns the unpark to deliver, if one is due. */
static ASYNC__INLINE_ON_BOARDS async_waker_t claim_unpark(async_local_t *local) {
    const async_wake_target_t *target = NULL;
    if (local->sleeping_) {
        uint32_t *flag = async__load(&local->wake_flag_, RELAXED);
        if (flag) {
            async__store(flag, local->sleeping_, RELAXED);
        } else {
            async_park_t *park = local->park_;
            if ((const void *)park->reactor == park->ops)
                return ((const async__kernel_park_ops_t *)park->ops)->give(park);
            local->unparking_++;
            ASYNC__ASSERT(local->unparking_ > 0);
            target = &unpark_target;
        }
    }
    return async_waker(target, (uintptr_t)local);
}

/* Nothing announces that the last unpark has returned, so it looks again after each short sleep. */
static int await_unparks(async_local_t *local, int64_t deadline_ns) {
    for (;;) {
        uint32_t saved = async_critical_enter();
        bool delivered = local->unparking_ == 0;
        async_critical_exit(saved);
        if (delivered) return 0;
        int64_t now_ns = async_park_now(local->park_);
        if (now_ns >= deadline_ns) return ASYNC_EBUSY;
        int64_t left_ns = deadline_ns - now_ns;
        int error = async_park_wait(local->park_, left_ns < ASYNC_MS(1) ? left_ns : ASYNC_MS(1));
        if (error) return error;
    }
}

#endif
