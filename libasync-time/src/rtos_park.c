/* SPDX-License-Identifier: MIT */
/* The RTOS park. Its clock and queue are those of a tick park whose alarm is the timeout of `take`.
 *
 * No wake is lost. The park tests `unparked_` and sets `waiting_` in one critical section, and an
 * unpark sets the first and tests the second in another. So only a sleep costs a give. A give that
 * races with a timeout is left in the semaphore, and only ends the next sleep early.
 */
#include "tick_park.h"
#include <libasync/internal/wake.h>
#include <libasync/rtos_park.h>

static async_rtos_park_t *rtos_park_of(async_park_t *park) {
    return ASYNC_CONTAINER_OF(park, async_rtos_park_t, park);
}

static int64_t rtos_now(async_park_t *park) {
    return async_park_now(&rtos_park_of(park)->ticks_.park);
}

static void sleep_until(async_rtos_park_t *self, int64_t deadline_ns) {
    uint32_t saved = async_critical_enter();
    uint32_t ticks = self->unparked_ ? 0 : async__tick_park_ticks_left(&self->ticks_, deadline_ns);
    self->waiting_ = ticks > 0;
    async_critical_exit(saved);
    if (ticks == 0) return;
    self->rtos_->take(self->semaphore_, ticks);
    async__store(&self->waiting_, false, RELAXED);
}

static int rtos_park(async_park_t *park, int64_t timeout_ns) {
    async_rtos_park_t *self = rtos_park_of(park);
    if (timeout_ns > 0) sleep_until(self, async_time_add(rtos_now(park), timeout_ns));
    async_tick_park_on_alarm(&self->ticks_);
    if (timeout_ns > 0) async__store(&self->unparked_, false, RELAXED);
    return 0;
}

static async_waker_t rtos_give(async_park_t *park) {
    async_rtos_park_t *self = rtos_park_of(park);
    self->unparked_ = true;
    if (!self->waiting_) return async_waker_noop();
    self->waiting_ = false;
    if (!self->rtos_->give(self->semaphore_)) return async_waker_noop();
    return async_waker(&async__yield_target, (uintptr_t)self->rtos_->yield);
}

static void rtos_unpark(async_park_t *park) {
    uint32_t saved = async_critical_enter();
    async_waker_t after = rtos_give(park);
    async_critical_exit(saved);
    async__wake_after(after);
}

const async__kernel_park_ops_t async__rtos_park_ops = {{rtos_now, rtos_park, rtos_unpark},
                                                       rtos_give};

void async_rtos_park_init(async_rtos_park_t *park, const async_rtos_t *rtos, void *semaphore) {
    *park = (async_rtos_park_t)ASYNC_RTOS_PARK_INIT(*park, rtos, semaphore);
}
