/* SPDX-License-Identifier: MIT */
#define ASYNC__SLEEP_HOME ASYNC__HERE
#include "sleep.h"
#include "timers.h"

_Static_assert(TIME_DURATION == 0 && TIME_DEADLINE == ASYNC__SLEEP_UNTIL,
               "as the constructors say");

#if ASYNC__BOARD
async_sleep_t async_sleep(int64_t duration_ns) {
    async_sleep_t sleep;
    ASYNC__SLEEP_START(sleep, TIME_DURATION, duration_ns);
    return sleep;
}

async_sleep_t async_sleep_until(int64_t deadline_ns) {
    async_sleep_t sleep;
    ASYNC__SLEEP_START(sleep, TIME_DEADLINE, deadline_ns);
    return sleep;
}
#endif

int async__sleep_check(async_sleep_t *sleep, async_context_t *cx) {
    if (sleep_is_started(sleep))
        return async__timers_renew(sleep->timers_, &sleep->timer_, &cx->waker) ? ASYNC_EINPROGRESS
                                                                               : 0;
    if (!cx->timers) return ASYNC_ENOTIMERS;
    time_kind_t kind = sleep_bind(sleep, cx->timers);
    return async__timers_start(cx->timers, &sleep->timer_, kind, &cx->waker) ? ASYNC_EINPROGRESS
                                                                             : 0;
}

/* Only a sleep that never waited spends budget, so a busy sibling cannot hold back one that did. */
static async_poll_t sleep_poll(async_sleep_t *self, async_context_t *cx) {
    bool first = !sleep_is_started(self);
    int outcome = async__sleep_check(self, cx);
    if (outcome == ASYNC_EINPROGRESS) return ASYNC_PENDING;
    if (outcome == 0 && first && !async_context_spend(cx)) return ASYNC_PENDING;
    self->error = outcome;
    return ASYNC_READY;
}

static async_poll_t sleep_drop(async_sleep_t *self, async_context_t *cx) {
    (void)cx;
    if (sleep_is_started(self)) async__timers_renew(self->timers_, &self->timer_, NULL);
    return ASYNC_READY;
}

ASYNC__EXPORTED_LEAF(async_sleep_t, sleep_poll, sleep_drop);

static void reset(async_sleep_t *sleep, time_kind_t kind, int64_t time_ns) {
    if (sleep_is_started(sleep)) {
        async__timers_move(sleep->timers_, &sleep->timer_, kind, time_ns);
    } else {
        *sleep = ASYNC_NEW(async_sleep_t, .timer_ = ASYNC__TIMER_INIT(time_ns));
        sleep->future.step = kind;
    }
}

void async_sleep_reset(async_sleep_t *sleep, int64_t duration_ns) {
    reset(sleep, TIME_DURATION, duration_ns);
}

void async_sleep_reset_until(async_sleep_t *sleep, int64_t deadline_ns) {
    reset(sleep, TIME_DEADLINE, deadline_ns);
}

bool async_sleep_is_elapsed(const async_sleep_t *sleep) {
    if (!sleep_is_started(sleep)) return async_succeeded(sleep);
    return !async__timers_is_waiting(sleep->timers_, &sleep->timer_);
}
