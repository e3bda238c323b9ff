/* SPDX-License-Identifier: MIT */
#define ASYNC__TIMEOUT_HOME
#include "limit.h"
#include <libasync/timeout.h>

/* In the last two, the child is being dropped. */
enum { TIMEOUT_NEW, TIMEOUT_RUNNING, TIMEOUT_EXPIRED, TIMEOUT_NO_TIMERS };

static async_poll_t wind_down(async_timeout_t *self, async_context_t *cx, int if_canceled) {
    return limit_wind_down(&self->future, &self->sleep_, self->child_, cx, if_canceled);
}

static ASYNC__INLINE_ON_BOARDS async_poll_t end_in_time(async_timeout_t *self,
                                                        const async_future_t *child) {
    self->error = child->error;
    sleep_abandon(&self->sleep_);
    return ASYNC_READY;
}

ASYNC__NOINLINE static async_poll_t end_late(async_timeout_t *self, async_context_t *cx) {
    return wind_down(self, cx,
                     self->future.step == TIMEOUT_EXPIRED ? ASYNC_ETIMEDOUT : ASYNC_ENOTIMERS);
}

/* `outcome` is the sleep's. */
static async_poll_t expire(async_timeout_t *self, async_context_t *cx, int outcome) {
    self->future.step = outcome ? TIMEOUT_NO_TIMERS : TIMEOUT_EXPIRED;
    return end_late(self, cx);
}

/* The budget never holds back a timer that has waited, or whose child used the budget up. But a
 * limit that is over from the start spends a unit, and yields once if the child had none either:
 * otherwise a loop of them would neither yield nor ever let its child run. */
static async_poll_t timeout_poll(async_timeout_t *self, async_context_t *cx) {
    async_future_t *child = self->child_;
    if (self->future.step == TIMEOUT_RUNNING) {
        if (child->ops->poll(child, cx) == ASYNC_READY) { /* it was Pending last time */
            async__future_end(child, 0);
            return end_in_time(self, child);
        }
        int outcome = async__sleep_check(&self->sleep_, cx);
        return outcome == ASYNC_EINPROGRESS ? ASYNC_PENDING : expire(self, cx, outcome);
    }
    if (self->future.step != TIMEOUT_NEW) return end_late(self, cx);
    bool starved = cx->budget == 0;
    self->future.step = TIMEOUT_RUNNING;
    if (async_future_poll(child, cx) == ASYNC_READY) return end_in_time(self, child);
    int outcome = sleep_check_quickly(&self->sleep_, cx);
    if (outcome == ASYNC_EINPROGRESS || (!async_context_spend(cx) && starved)) return ASYNC_PENDING;
    return expire(self, cx, outcome);
}

static async_poll_t timeout_drop(async_timeout_t *self, async_context_t *cx) {
    return wind_down(self, cx, ASYNC_ECANCELED);
}

#if ASYNC__BOARD
ASYNC__EXPORTED_WRAPPER(async_timeout_t, timeout_poll, timeout_drop, child_);
#else
ASYNC_WRAPPER(async_timeout_t, timeout_poll, timeout_drop, child_);

async_timeout_t async_timeout(int64_t duration_ns, async_future_t *child) {
    return ASYNC_NEW(async_timeout_t, .child_ = child, .sleep_ = async_sleep(duration_ns));
}

async_timeout_t async_timeout_until(int64_t deadline_ns, async_future_t *child) {
    return ASYNC_NEW(async_timeout_t, .child_ = child, .sleep_ = async_sleep_until(deadline_ns));
}
#endif
