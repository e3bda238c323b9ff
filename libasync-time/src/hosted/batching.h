/* SPDX-License-Identifier: MIT */
/* A timer queue that saves on clock readings and wake-ups. It is never shared. A part of timers.c.
 */
#ifndef LIBASYNC_TIME_HOSTED_BATCHING_H
#define LIBASYNC_TIME_HOSTED_BATCHING_H

/* Once a burst of so many timers has fired within the slack, the others wait for its end. */
enum { BURST = 64, SLACK_NS = 1000000 };

static void note_armed(async_timers_t *timers);

void async_timers_batch_clock_reads(async_timers_t *timers) {
    timers->batched_ = timers->inner_ && !timers->shared_;
}

/* A deferred timer's deadline is its position in `deferred_`, from 1, negated. */
static bool is_deferred(const async__timer_t *timer) { return timer->deadline_ns < 0; }

static inline void withdraw_deferred(async_timers_t *timers, async__timer_t *timer) {
    if (is_deferred(timer)) {
        ASYNC__ASSERT(timers->deferred_[-timer->deadline_ns - 1].timer == timer);
        timers->deferred_[-timer->deadline_ns - 1].timer = NULL;
        timer->deadline_ns = 0;
        timers->count_ -= !timer_is_queued(timer);
    }
}

/* Whether a time is a duration that may be started later. */
static inline bool can_defer(const async_timers_t *timers, time_kind_t kind, int64_t time_ns) {
    return timers->batched_ && kind == TIME_DURATION && time_ns > 0 && time_ns != ASYNC_FOREVER;
}

static ASYNC__INLINE void add_deferred(async_timers_t *timers, async__deferred_t entry) {
    ASYNC__ASSERT(!timers->shared_ && timers->deferred_count_ < ASYNC__DEFERRED_LIMIT);
    timers->deferred_[timers->deferred_count_] = entry;
    entry.timer->deadline_ns = -(int64_t)++timers->deferred_count_;
    if (timers->deferred_count_ == ASYNC__DEFERRED_LIMIT) read_clock(timers);
}

/* For a timer that is neither queued nor deferred. */
static ASYNC__INLINE void defer_idle(async_timers_t *timers, async__timer_t *timer,
                                     int64_t duration_ns) {
    timers->count_++;
    note_armed(timers);
    add_deferred(timers, (async__deferred_t){timer, duration_ns, 0});
}

ASYNC__NOINLINE static void defer_afresh(async_timers_t *timers, async__timer_t *timer,
                                         int64_t duration_ns) {
    dequeue(timers, timer);
    defer_idle(timers, timer, duration_ns);
}

/* A timer that is being moved stays in the wheel meanwhile, since its new deadline often falls in
 * the same bucket. */
static ASYNC__INLINE void defer_move(async_timers_t *timers, async__timer_t *timer,
                                     int64_t duration_ns) {
    if (timer_is_queued(timer) && timer->deadline_ns > timers->queue_.now_ns)
        add_deferred(timers, (async__deferred_t){timer, duration_ns, timer->deadline_ns});
    else
        defer_afresh(timers, timer, duration_ns);
}

/* Starts the deferred durations at `now_ns`, which was read after the last of them was armed. It
 * comes before any advance or search of the wheel, which must not meet a deferred timer. */
static void start_deferred(async_timers_t *timers, int64_t now_ns) {
    for (uint32_t i = 0; i < timers->deferred_count_; i++) {
        async__deferred_t entry = timers->deferred_[i];
        if (!entry.timer) continue;
        ASYNC__ASSERT(entry.timer->deadline_ns == -(int64_t)i - 1);
        int64_t deadline_ns = async_time_add(now_ns, entry.duration_ns);
        entry.timer->deadline_ns = deadline_ns;
        if (entry.was_ns) {
            if (deadline_ns != ASYNC_FOREVER &&
                async__queue_same_place(&timers->queue_, entry.was_ns, deadline_ns))
                continue;
            async__queue_remove(&timers->queue_, entry.timer);
        }
        timers->count_--;
        enqueue(timers, entry.timer, deadline_ns);
    }
    timers->deferred_count_ = 0;
}

/* Waking costs far more than firing, so a queue that batches sleeps through the rest of a
 * millisecond in which a burst has fired. Returns how long that is, up to `timeout_ns`, or 0. */
static int64_t coalescing_ns(async_timers_t *timers, int64_t timeout_ns) {
    if (timers->recently_fired_ < BURST) return 0;
    int64_t left_ns = SLACK_NS - (read_clock(timers) - timers->recent_ns_);
    if (left_ns > 0) return left_ns < timeout_ns ? left_ns : timeout_ns;
    timers->recently_fired_ = 0;
    return 0;
}

static void note_fired(async_timers_t *timers, size_t fired) {
    if (!timers->batched_ || fired == 0) return;
    if (timers->queue_.now_ns - timers->recent_ns_ >= SLACK_NS) {
        timers->recent_ns_ = timers->queue_.now_ns;
        timers->recently_fired_ = 0;
    }
    if (timers->recently_fired_ < BURST)
        timers->recently_fired_ += fired < BURST ? (uint32_t)fired : BURST;
}

static bool has_deferred(const async_timers_t *timers) { return timers->deferred_count_ > 0; }

#endif
