/* SPDX-License-Identifier: MIT */
/* Starting, moving and stopping timers on a host, and sleeping until one. A part of timers.c. */
#ifndef LIBASYNC_TIME_HOSTED_TIMERS_H
#define LIBASYNC_TIME_HOSTED_TIMERS_H

/* For a general path, so that the quick one before it saves no registers. */
#define GENERAL ASYNC__NOINLINE

static void arm(async_timers_t *timers, async__timer_t *timer, int64_t deadline_ns) {
    lock(timers);
    dequeue(timers, timer);
    enqueue(timers, timer, deadline_ns);
    note_armed(timers);
    unlock_armed(timers, deadline_ns);
}

static GENERAL bool start_in_general(async_timers_t *timers, async__timer_t *timer,
                                     time_kind_t kind, const async_waker_t *waker) {
    bool deferred = can_defer(timers, kind, timer->deadline_ns);
    if (!deferred) timer->deadline_ns = resolve(timers, kind, timer->deadline_ns);
    if (timer->deadline_ns == 0) return false;
    timer->waker = async_waker_clone(*waker);
    if (deferred)
        defer_idle(timers, timer, timer->deadline_ns);
    else
        arm(timers, timer, timer->deadline_ns);
    return true;
}

bool async__timers_start(async_timers_t *timers, async__timer_t *timer, time_kind_t kind,
                         const async_waker_t *waker) {
    if (!can_defer(timers, kind, timer->deadline_ns) || !async__waker_is_plain(waker))
        return start_in_general(timers, timer, kind, waker);
    timer->waker = *waker;
    defer_idle(timers, timer, timer->deadline_ns);
    return true;
}

static GENERAL void move_now(async_timers_t *timers, async__timer_t *timer, time_kind_t kind,
                             int64_t time_ns) {
    arm(timers, timer, resolve(timers, kind, time_ns));
}

void async__timers_move(async_timers_t *timers, async__timer_t *timer, time_kind_t kind,
                        int64_t time_ns) {
    if (can_defer(timers, kind, time_ns))
        defer_move(timers, timer, time_ns);
    else
        move_now(timers, timer, kind, time_ns);
}

static GENERAL bool renew_in_general(async_timers_t *timers, async__timer_t *timer,
                                     const async_waker_t *waker) {
    async_waker_t spare = waker ? async_waker_clone(*waker) : async_waker_noop();
    lock(timers);
    bool waiting = is_waiting(timers, timer);
    bool stays = waiting && waker;
    async__waker_swap(&timer->waker, &spare);
    if (!stays) dequeue(timers, timer);
    unlock(timers);
    async_waker_drop(spare);
    if (!stays) async__waker_clear(&timer->waker);
    return waiting;
}

bool async__timers_renew(async_timers_t *timers, async__timer_t *timer,
                         const async_waker_t *waker) {
    bool fired = !is_shared(timers) && !timer_is_queued(timer) && !is_waiting(timers, timer) &&
                 async_waker_is_noop(timer->waker);
    if (fired) follow_trail(timer);
    return !fired && renew_in_general(timers, timer, waker);
}

/* A backlog of more than a crowd would not stay in the cache. A stride's worth usually does. */
enum { CROWD = 1024, STRIDE_NS = 1 << 20 };

/* Fires what is due. In strides, the wheel splits each long list into short ones before it fires
 * them, and those it can fetch from memory side by side. */
static size_t catch_up(async_timers_t *timers) {
    int64_t now_ns = read_clock(timers);
    size_t fired = 0;
    while (timers->batched_ && timers->count_ > CROWD) {
        int64_t until_ns = async__queue_bound(&timers->queue_) | (STRIDE_NS - 1);
        if (until_ns >= now_ns) break;
        fired += fire(timers, until_ns);
        if (has_deferred(timers)) read_clock(timers); /* a waker has armed one */
    }
    return fired + fire(timers, now_ns);
}

/* Cuts `timeout_ns` short at the next timer, and returns 0 if one has fired. */
static int64_t prepare_to_sleep(async_timers_t *timers, int64_t timeout_ns) {
    bool empty = async_timers_count(timers) == 0;
    int64_t delay_ns = empty ? 0 : coalescing_ns(timers, timeout_ns);
    if (delay_ns > 0) return delay_ns;
    if (!empty && catch_up(timers) > 0) return 0;
    lock(timers);
    int64_t now_ns = timers->queue_.now_ns;
    /* With a timer from another thread since the count, `now_ns` is stale. */
    int64_t next_ns = empty && timers->count_ > 0 ? 0 : time_to_next(timers, now_ns);
    note_asleep(timers, now_ns, next_ns);
    unlock(timers);
    return next_ns < timeout_ns ? next_ns : timeout_ns;
}

static int sleep_and_fire(async_timers_t *timers, int64_t timeout_ns) {
    if (!timers->inner_) return fire(timers, 0) > 0 || timeout_ns <= 0 ? 0 : ASYNC_ESTALLED;
    int error =
        async_park_wait(timers->inner_, timeout_ns > 0 ? prepare_to_sleep(timers, timeout_ns) : 0);
    lock(timers);
    note_awake(timers);
    bool empty = timers->count_ == 0;
    if (empty) note_empty(timers);
    unlock(timers);
    if (!empty) catch_up(timers);
    return error;
}

#endif
