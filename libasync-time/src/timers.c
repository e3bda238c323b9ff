/* SPDX-License-Identifier: MIT */
/* The timer queue and its park. "The lock" is that of a shared queue: see hosted/sharing.h. */
#include "timers.h"
#include "timer.h"
#include "trail.h"
#include <libasync/internal/board_park.h>
#include <libasync/internal/wake.h>

static void dequeue(async_timers_t *timers, async__timer_t *timer);
static int64_t read_clock(async_timers_t *timers);

#if ASYNC_HOSTED
#include "hosted/batching.h"
#include "hosted/rounds.h"
#include "hosted/sharing.h"
#define peek(query, timers) query(&(timers)->queue_)
#else
#include "bare/unshared.h"
#endif

static void dequeue(async_timers_t *timers, async__timer_t *timer) {
    withdraw_deferred(timers, timer);
    unlink_timer(timers, timer);
}

int64_t async_timers_now(async_timers_t *timers) {
    int64_t now_ns = timers->inner_ ? async_park_now(timers->inner_) : 0;
    lock(timers);
    if (now_ns < timers->queue_.now_ns) now_ns = timers->queue_.now_ns;
    unlock(timers);
    return now_ns;
}

size_t async_timers_count(async_timers_t *timers) {
    lock(timers);
    size_t count = timers->count_;
    unlock(timers);
    return count;
}

/* The deadline that `time_ns` means, or 0 if it has passed. */
static int64_t resolve(async_timers_t *timers, time_kind_t kind, int64_t time_ns) {
    if (time_ns <= 0) return 0;
    if (time_ns == ASYNC_FOREVER) return ASYNC_FOREVER;
    int64_t now_ns = async_timers_now(timers);
    if (kind == TIME_DEADLINE) return time_ns > now_ns ? time_ns : 0;
    return deadline_after(now_ns, time_ns);
}

/* Under the lock. */
static bool is_waiting(const async_timers_t *timers, const async__timer_t *timer) {
    return is_deferred(timer) || timer_is_waiting(timers, timer);
}

bool async__timers_is_waiting(async_timers_t *timers, const async__timer_t *timer) {
    lock(timers);
    bool waiting = is_waiting(timers, timer);
    unlock(timers);
    return waiting;
}

/* Due timers stay in the queue until their turn, so a waker may drop or move any of them. */
static size_t fire(async_timers_t *timers, int64_t now_ns) {
    size_t fired = 0;
    trail_t trail;
    start_trail(&trail);
    if (now_ns == ASYNC_FOREVER) now_ns--;
    lock(timers);
    if (now_ns > timers->queue_.now_ns) async__queue_advance(&timers->queue_, now_ns);
    for (async__timer_t *timer; (timer = async__queue_pop_due(&timers->queue_)); fired++) {
        ASYNC__ASSERT(timers->count_ > 0 && !is_deferred(timer));
        ASYNC__ASSERT(timer->deadline_ns <= timers->queue_.now_ns);
        timers->count_--;
        if (!is_shared(timers)) extend_trail(&trail, timer);
        /* A board's queue has no lock to mark under, so there the whole wake comes after. */
        async_waker_t after =
            ASYNC__BOARD ? async__waker_take(&timer->waker) : async__waker_mark(&timer->waker);
        if (!after.target) continue;
        start_trail(&trail);
        unlock(timers);
        async__wake_after(after);
        lock(timers);
    }
    note_fired(timers, fired);
    unlock(timers);
    return fired;
}

/* Reads the clock, and gives every timer its deadline. */
static int64_t read_clock(async_timers_t *timers) {
    int64_t now_ns = async_timers_now(timers);
    if (has_deferred(timers)) start_deferred(timers, now_ns);
    return now_ns;
}

size_t async_timers_advance(async_timers_t *timers, int64_t now_ns) {
    if (driver_of(timers)) return 0;
    if (has_deferred(timers)) read_clock(timers);
    return fire(timers, now_ns);
}

int64_t async_timers_next_deadline(async_timers_t *timers) {
    if (has_deferred(timers)) read_clock(timers);
    lock(timers);
    int64_t deadline_ns = peek(async__queue_earliest, timers);
    unlock(timers);
    return deadline_ns;
}

/* Under the lock. */
static int64_t time_to_next(const async_timers_t *timers, int64_t now_ns) {
    ASYNC__ASSERT(!has_deferred(timers) || timers->count_ == 0); /* they may all be withdrawn */
    int64_t next_ns = peek(async__queue_bound, timers);
    if (next_ns == ASYNC_FOREVER) return ASYNC_FOREVER;
    return next_ns > now_ns && next_ns > timers->queue_.now_ns ? next_ns - now_ns : 0;
}

int64_t async_timers_park_timeout(async_timers_t *timers) {
    int64_t now_ns = read_clock(timers);
    lock(timers);
    int64_t timeout_ns = time_to_next(timers, now_ns);
    unlock(timers);
    return timeout_ns;
}

static async_timers_t *timers_of(async_park_t *park) {
    return ASYNC_CONTAINER_OF(park, async_timers_t, park);
}

#if ASYNC_HOSTED
#include "hosted/timers.h"
#else
#include "bare/timers.h"
#endif

static int timers_park(async_park_t *park, int64_t timeout_ns) {
    return sleep_and_fire(timers_of(park), timeout_ns);
}

static int64_t timers_now(async_park_t *park) { return async_timers_now(timers_of(park)); }

static void timers_unpark(async_park_t *park) {
    async_park_t *inner = timers_of(park)->inner_;
    if (inner) async_park_unpark(inner);
}

const async_park_ops_t async__timers_ops = {timers_now, timers_park, timers_unpark};

void async_timers_init(async_timers_t *timers, async_park_t *inner) {
    /* The queue is big on a host, and clears only what it must. */
    __builtin_memset(timers, 0, offsetof(async_timers_t, queue_));
    timers->park.ops = &async__timers_ops;
    timers->park.timers = timers;
    timers->park.reactor = inner ? inner->reactor : NULL;
    timers->inner_ = inner;
    async__queue_init(&timers->queue_);
}
