/* SPDX-License-Identifier: MIT */
/* The tick park. Its clock, queue and alarm change only in the critical section.
 *
 * The alarm rings by `alarm_ns_`, and no queued deadline is earlier. It is rewritten only when it
 * has rung, or for an earlier deadline. So a timeout that is cancelled and armed again for each
 * byte leaves the hardware alone, and going to sleep needs neither the clock nor the alarm.
 */
#include "tick_park.h"
#include "bare/tick_clock.h"
#include "bare/tick_queue.h"
#include "timers.h"
#include <libasync/internal/board_park.h>
#include <libasync/internal/interrupts.h>
#include <libasync/internal/wake.h>

_Static_assert(offsetof(async_tick_park_t, unparked_) == offsetof(async_board_park_t, unparked_),
               "a wake unparks both alike");

static ASYNC__INLINE_ON_BOARDS async_tick_park_t *owner_of(async_timers_t *timers) {
    return ASYNC_CONTAINER_OF(timers, async_tick_park_t, timers);
}

/* In the critical section, soon after a reading. An alarm rings on a match, so one that the counter
 * may have reached before it was set is set again, further ahead by twice the time that took.
 * Returns how far ahead it is, which is all that a kernel's clock, with no alarm, needs. */
static uint32_t set_alarm(async_tick_park_t *self, int64_t deadline_ns) {
    const async_tick_source_t *source = self->source_;
    uint32_t lead = source->lead ? source->lead : 1;
    uint32_t most = self->mask_ / 2;
    uint32_t from = self->reading_;
    self->alarm_ns_ = deadline_ns;
    for (uint64_t wanted = ticks_until(self, deadline_ns);;) {
        uint32_t ahead = wanted > most ? most : (uint32_t)wanted;
        if (ahead < lead) ahead = lead;
        if (!source->set_alarm) return ahead;
        source->set_alarm((from + ahead) & self->mask_);
        uint32_t passed = (source->read() - from) & self->mask_;
        if (passed <= ahead - lead) return ahead;
        from += passed;
        wanted = lead + 2 * (uint64_t)passed;
    }
}

/* The first use. A handler that interrupts it to do the same stores the same values. */
ASYNC__NOINLINE static void begin(async_tick_park_t *self) {
    const async_tick_source_t *source = self->source_;
    if (source->hz == 0 || source->hz >= ASYNC__NS_PER_SECOND || source->bits < 8 ||
        source->bits > 32 || source->lead >> (source->bits < 10 ? source->bits - 2 : 8))
        ASYNC_PANIC("a tick source's hz, bits or lead is out of range");
    if (source->sleep && !source->set_alarm) ASYNC_PANIC("a tick source needs set_alarm");
    find_multipliers(self, source->hz);
    uint32_t saved = async_critical_enter();
    if (!self->mask_) {
        async__store(&self->mask_, UINT32_MAX >> (32 - source->bits), RELAXED);
        (void)read_clock(self);
        set_alarm(self, ASYNC_FOREVER);
    }
    async_critical_exit(saved);
}

static ASYNC__INLINE_ON_BOARDS void ensure_begun(async_tick_park_t *self) {
    if (ASYNC__UNLIKELY(!async__load(&self->mask_, RELAXED))) begin(self);
}

/* In the critical section: the deadline that `time_ns` means, or 0 if it has passed. */
static ASYNC__INLINE_ON_BOARDS int64_t resolve(async_tick_park_t *self, unsigned kind,
                                               int64_t time_ns) {
    int64_t now_ns = read_clock(self);
    if (kind == TIME_DEADLINE) return time_ns > now_ns ? time_ns : 0;
    return time_ns > 0 ? deadline_after(now_ns + self->lag_ns_, time_ns) : 0;
}

/* In the critical section, soon after a reading. */
static ASYNC__INLINE_ON_BOARDS void arm(async_tick_park_t *self, async__timer_t *timer,
                                        int64_t deadline_ns) {
    insert_timer(&self->timers, timer, deadline_ns);
    if (ASYNC__UNLIKELY(deadline_ns < self->alarm_ns_)) set_alarm(self, deadline_ns);
}

static bool start(async_timers_t *timers, async__timer_t *timer, unsigned kind,
                  const async_waker_t *waker) {
    async_tick_park_t *self = owner_of(timers);
    ensure_begun(self);
    timer->waker = async_waker_clone(async_waker(waker->target, waker->tag));
    uint32_t saved = async_critical_enter();
    int64_t deadline_ns = resolve(self, kind, timer->deadline_ns);
    if (ASYNC__LIKELY(deadline_ns)) {
        arm(self, timer, deadline_ns);
        async_critical_exit(saved);
        return true;
    }
    async_critical_exit(saved);
    timer->deadline_ns = 0;
    async__waker_clear(&timer->waker);
    return false;
}

static void move(async_timers_t *timers, async__timer_t *timer, unsigned kind, int64_t time_ns) {
    async_tick_park_t *self = owner_of(timers);
    uint32_t saved = async_critical_enter();
    remove_timer(timers, timer);
    arm(self, timer, resolve(self, kind, time_ns));
    async_critical_exit(saved);
}

/* Once it is out of the queue, a timer and its waker are the caller's alone. */
static void stop(async_timers_t *timers, async__timer_t *timer) {
    uint32_t saved = async_critical_enter();
    remove_timer(timers, timer);
    async_critical_exit(saved);
    const async_wake_target_t *target = timer->waker.target;
    timer->waker.target = NULL;
    if (target && target->drop) target->drop(target->data, timer->waker.tag);
}

static bool keep_waiting(async_timers_t *timers, async__timer_t *timer,
                         const async_waker_t *waker) {
    async_waker_t spare = async_waker_clone(async_waker(waker->target, waker->tag));
    uint32_t saved = async_critical_enter();
    bool waiting = timer_is_waiting(timers, timer);
    if (waiting) async__waker_swap(&timer->waker, &spare);
    async_critical_exit(saved);
    async_waker_drop(spare);
    return waiting;
}

static bool renew(async_timers_t *timers, async__timer_t *timer, const async_waker_t *waker) {
    if (waker && keep_waiting(timers, timer, waker)) return true;
    stop(timers, timer);
    return false;
}

void async_tick_park_on_alarm(async_tick_park_t *park) {
    async__queue_t *queue = &park->timers.queue_;
    ensure_begun(park);
    uint32_t saved = async_critical_enter();
    int64_t now_ns = read_clock(park);
    for (async__timer_t *timer; (timer = queue->root) && timer->deadline_ns <= now_ns;) {
        remove_timer(&park->timers, timer);
        async_waker_t after = async__waker_mark(&timer->waker);
        async_critical_exit(saved);
        if (after.target) async__wake_after(after);
        saved = async_critical_enter();
        now_ns = read_clock(park);
    }
    set_alarm(park, async__queue_earliest(queue));
    async_critical_exit(saved);
}

uint32_t async__tick_park_ticks_left(async_tick_park_t *park, int64_t deadline_ns) {
    int64_t earliest_ns = async__queue_earliest(&park->timers.queue_);
    if (earliest_ns < deadline_ns) deadline_ns = earliest_ns;
    return deadline_ns > read_clock(park) ? set_alarm(park, deadline_ns) : 0;
}

static int64_t tick_now(async_park_t *park) {
    async_tick_park_t *self = ASYNC_CONTAINER_OF(park, async_tick_park_t, park);
    ensure_begun(self);
    uint32_t saved = async_critical_enter();
    int64_t now_ns = read_clock(self);
    async_critical_exit(saved);
    return now_ns;
}

/* An interrupt after the check stays pending, and so ends the sleep at once. */
static ASYNC__INLINE_ON_BOARDS void doze(async_tick_park_t *self, const async__timer_t *limit) {
    uint32_t saved = interrupts_mask();
    if (!async__load(&self->unparked_, RELAXED) &&
        (!limit || timer_is_waiting(&self->timers, limit)))
        self->source_->sleep();
    interrupts_restore(saved);
    async__store(&self->unparked_, 0, RELAXED);
}

/* The limit is a timer that wakes nobody: its interrupt is enough. */
ASYNC__NOINLINE static void doze_for(async_tick_park_t *self, int64_t timeout_ns) {
    static const async_waker_t nobody = {NULL, 0};
    async__timer_t limit = ASYNC__TIMER_INIT(timeout_ns);
    if (!start(&self->timers, &limit, TIME_DURATION, &nobody)) return;
    doze(self, &limit);
    stop(&self->timers, &limit);
}

static int tick_park(async_park_t *park, int64_t timeout_ns) {
    async_tick_park_t *self = ASYNC_CONTAINER_OF(park, async_tick_park_t, park);
    ensure_begun(self);
    if (timeout_ns == ASYNC_FOREVER)
        doze(self, NULL);
    else if (timeout_ns > 0)
        doze_for(self, timeout_ns);
    else if (timeout_ns == ASYNC__FIRE_ONLY)
        async_tick_park_on_alarm(self);
    return 0;
}

const async_park_ops_t async__tick_park_ops = {tick_now, tick_park, async__board_unpark};

/* The queue's own park stands for the tick park. */
static int64_t queue_now(async_park_t *park) { return tick_now(park->timers->inner_); }

static int queue_park(async_park_t *park, int64_t timeout_ns) {
    return tick_park(park->timers->inner_, timeout_ns);
}

static void queue_unpark(async_park_t *park) { async__board_unpark(park->timers->inner_); }

const async__driver_t async__tick_driver = {
    {queue_now, queue_park, queue_unpark}, start, move, renew, stop};

void async_tick_park_init(async_tick_park_t *park, const async_tick_source_t *source) {
    *park = (async_tick_park_t)ASYNC_TICK_PARK_INIT(*park, source);
}
