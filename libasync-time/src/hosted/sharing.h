/* SPDX-License-Identifier: MIT */
/* A timer queue that several threads use. A part of timers.c.
 *
 * The lock guards the queue, its count and the timers in it. The clock, an unpark and the second
 * half of a wake are called outside it.
 *
 * No timer is slept through. The thread that parks finds the next deadline and stores it in
 * `asleep_until_ns_` in one locked section. A timer armed before that section is counted in the
 * deadline. One armed after it is compared with the deadline, and if it is earlier, its thread
 * unparks the sleeper; a park remembers an unpark that comes before the sleep. That thread also
 * stores AWAKE, which no deadline precedes, so a sleep is ended only once.
 */
#ifndef LIBASYNC_TIME_HOSTED_SHARING_H
#define LIBASYNC_TIME_HOSTED_SHARING_H

enum { AWAKE = 0 };

void async_timers_share(async_timers_t *timers) {
    timers->shared_ = true;
    timers->batched_ = false;
}

static bool is_shared(const async_timers_t *timers) { return timers->shared_; }

static void lock(async_timers_t *timers) {
    if (timers->shared_) async__lock(&timers->lock_);
}

static void unlock(async_timers_t *timers) {
    if (timers->shared_) async__unlock(&timers->lock_);
}

/* Unlocks, having armed a timer, and unparks a thread that would sleep through it. */
static void unlock_armed(async_timers_t *timers, int64_t deadline_ns) {
    if (!timers->shared_) return;
    bool too_late = deadline_ns < timers->asleep_until_ns_;
    if (too_late) timers->asleep_until_ns_ = AWAKE;
    async__unlock(&timers->lock_);
    if (too_late) async_park_unpark(timers->inner_);
}

static void note_asleep(async_timers_t *timers, int64_t now_ns, int64_t timeout_ns) {
    timers->asleep_until_ns_ = async_time_add(now_ns, timeout_ns);
}

static void note_awake(async_timers_t *timers) { timers->asleep_until_ns_ = AWAKE; }

#endif
