/* SPDX-License-Identifier: MIT */
/* The timer queue and its park. "The lock" is that of a shared queue: see hosted/sharing.h. */
#include "timers.h"
#include "queue.h"
#include <libasync/internal/board_park.h>
#include <libasync/internal/wake.h>

static void enqueue(async_timers_t *timers, async__timer_t *timer, int64_t deadline_ns);
static void dequeue(async_timers_t *timers, async__timer_t *timer);
static int64_t read_clock(async_timers_t *timers);

#if ASYNC_HOSTED
#include "hosted/batching.h"
#include "hosted/rounds.h"
#include "hosted/sharing.h"
/* For a general path, so that the quick one before it saves no registers. */
#define GENERAL ASYNC__NOINLINE
#else
#include "bare/timers.h"
#define GENERAL ASYNC__INLINE_ON_BOARDS
#endif

static void enqueue(async_timers_t *timers, async__timer_t *timer, int64_t deadline_ns) {
    ASYNC__ASSERT(!timer_is_queued(timer));
    timer->deadline_ns = deadline_ns;
    if (deadline_ns == ASYNC_FOREVER) return;
    async__queue_insert(&timers->queue_, timer);
    timers->count_++;
}

static void dequeue(async_timers_t *timers, async__timer_t *timer) {
    withdraw_deferred(timers, timer);
    if (!timer_is_queued(timer)) return;
    ASYNC__ASSERT(timers->count_ > 0);
    async__queue_remove(&timers->queue_, timer);
    timers->count_--;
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
    return time_ns > ASYNC_FOREVER - now_ns ? ASYNC_FOREVER : now_ns + time_ns;
}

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

/* Under the lock. */
static bool is_waiting(const async_timers_t *timers, const async__timer_t *timer) {
    if (is_deferred(timer)) return true;
    if (!timer_is_queued(timer)) return timer->deadline_ns == ASYNC_FOREVER;
    return timer->deadline_ns > timers->queue_.now_ns;
}

bool async__timers_is_waiting(async_timers_t *timers, const async__timer_t *timer) {
    lock(timers);
    bool waiting = is_waiting(timers, timer);
    unlock(timers);
    return waiting;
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
    return !fired && renew_in_general(timers, timer, waker);
}

/* Due timers stay in the queue until their turn, so a waker may drop or move any of them. */
static size_t fire(async_timers_t *timers, int64_t now_ns) {
    size_t fired = 0;
    if (now_ns == ASYNC_FOREVER) now_ns--;
    lock(timers);
    if (now_ns > timers->queue_.now_ns) async__queue_advance(&timers->queue_, now_ns);
    for (async__timer_t *timer; (timer = async__queue_pop_due(&timers->queue_)); fired++) {
        ASYNC__ASSERT(timers->count_ > 0 && !is_deferred(timer));
        ASYNC__ASSERT(timer->deadline_ns <= timers->queue_.now_ns);
        timers->count_--;
        async_waker_t after = async__waker_mark(&timer->waker);
        if (!after.target) continue;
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
    if (has_deferred(timers)) read_clock(timers);
    return fire(timers, now_ns);
}

int64_t async_timers_next_deadline(async_timers_t *timers) {
    if (has_deferred(timers)) read_clock(timers);
    lock(timers);
    int64_t deadline_ns = async__queue_earliest(&timers->queue_);
    unlock(timers);
    return deadline_ns;
}

/* Under the lock. */
static int64_t time_to_next(const async_timers_t *timers, int64_t now_ns) {
    ASYNC__ASSERT(!has_deferred(timers) || timers->count_ == 0); /* they may all be withdrawn */
    int64_t next_ns = async__queue_bound(&timers->queue_);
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

/* Cuts `timeout_ns` short at the next timer, and returns 0 if one has fired. */
static int64_t prepare_to_sleep(async_timers_t *timers, int64_t timeout_ns) {
    bool empty = async_timers_count(timers) == 0;
    int64_t delay_ns = empty ? 0 : coalescing_ns(timers, timeout_ns);
    if (delay_ns > 0) return delay_ns;
    if (!empty && fire(timers, read_clock(timers)) > 0) return 0;
    lock(timers);
    int64_t now_ns = timers->queue_.now_ns;
    /* With a timer from another thread since the count, `now_ns` is stale. */
    int64_t next_ns = empty && timers->count_ > 0 ? 0 : time_to_next(timers, now_ns);
    note_asleep(timers, now_ns, next_ns);
    unlock(timers);
    return next_ns < timeout_ns ? next_ns : timeout_ns;
}

static int timers_park(async_park_t *park, int64_t timeout_ns) {
    async_timers_t *timers = timers_of(park);
    if (!timers->inner_) return fire(timers, 0) > 0 || timeout_ns <= 0 ? 0 : ASYNC_ESTALLED;
    int error =
        async_park_wait(timers->inner_, timeout_ns > 0 ? prepare_to_sleep(timers, timeout_ns) : 0);
    lock(timers);
    note_awake(timers);
    bool empty = timers->count_ == 0;
    if (empty) note_empty(timers);
    unlock(timers);
    if (!empty) fire(timers, read_clock(timers));
    return error;
}

static int64_t timers_now(async_park_t *park) { return async_timers_now(timers_of(park)); }

static void timers_unpark(async_park_t *park) {
    async_park_t *inner = timers_of(park)->inner_;
    if (inner) async_park_unpark(inner);
}

#if ASYNC__BOARD
_Static_assert(offsetof(async_timers_t, inner_) == offsetof(async__timers_head_t, inner),
               "a wake reaches the inner park without a call");
#endif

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
