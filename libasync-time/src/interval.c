/* SPDX-License-Identifier: MIT */
#include <libasync/interval.h>

enum { TICK_NEW, TICK_WAITING };

async_interval_t async_interval(int64_t period_ns, async_missed_t missed) {
    return (async_interval_t){.period_ns_ = period_ns, .missed_ = missed};
}

static int start_waiting(async_interval_tick_t *self, async_context_t *cx) {
    async_interval_t *interval = self->interval_;
    if (interval->period_ns_ <= 0 || (unsigned)interval->missed_ > ASYNC_MISSED_DELAY)
        return ASYNC_EINVAL;
    if (!cx->timers) return ASYNC_ENOTIMERS;
    if (interval->number_ == 0) {
        interval->number_ = 1;
        interval->due_ns_ = async_time_add(async_now(cx), interval->period_ns_);
    }
    self->sleep_ = async_sleep_until(interval->due_ns_);
    self->future.step = TICK_WAITING;
    return 0;
}

/* `late_ns / period_ns`, in a step for each bit of the answer. On a small processor, the compiler's
 * division of 64 bits takes hundreds of instructions and bytes. */
static int64_t periods_in(int64_t late_ns, int64_t period_ns) {
    int64_t count = 0;
    int64_t span_ns = period_ns;
    while (span_ns <= late_ns >> 1) span_ns <<= 1;
    for (; span_ns >= period_ns; span_ns >>= 1) {
        count <<= 1;
        if (late_ns < span_ns) continue;
        late_ns -= span_ns;
        count++;
    }
    return count;
}

/* Moves the schedule past the tick that was due. */
static void schedule_next(async_interval_t *interval, async_timers_t *timers) {
    int64_t period_ns = interval->period_ns_;
    int64_t late_ns =
        interval->missed_ == ASYNC_MISSED_BURST ? 0 : async_timers_now(timers) - interval->due_ns_;
    if (late_ns >= period_ns) {
        if (interval->missed_ == ASYNC_MISSED_SKIP) {
            int64_t missed = periods_in(late_ns, period_ns);
            interval->number_ += (uint64_t)missed;
            late_ns = missed * period_ns;
        }
        interval->due_ns_ += late_ns;
    }
    interval->number_++;
    interval->due_ns_ = async_time_add(interval->due_ns_, period_ns);
}

static async_poll_t tick_poll(async_interval_tick_t *self, async_context_t *cx) {
    int error = self->future.step == TICK_NEW ? start_waiting(self, cx) : 0;
    if (error) return async_future_finish(&self->future, error);
    if (async_future_poll(&self->sleep_.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    self->out = self->interval_->number_;
    schedule_next(self->interval_, self->sleep_.timers_);
    return ASYNC_READY;
}

static async_poll_t tick_drop(async_interval_tick_t *self, async_context_t *cx) {
    return async_future_drop(&self->sleep_.future, cx);
}

ASYNC_LEAF(async_interval_tick_t, tick_poll, tick_drop);

async_interval_tick_t async_interval_tick(async_interval_t *interval) {
    return ASYNC_NEW(async_interval_tick_t, .interval_ = interval);
}
