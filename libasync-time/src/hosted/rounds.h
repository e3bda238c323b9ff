/* SPDX-License-Identifier: MIT */
/* Keeping timers on time while tasks stay runnable. A part of timers.c.
 *
 * An executor counts polls between its looks at the drivers, and a poll may take any time. So while
 * a timer is armed, the queue reads the clock at the end of each round. That starts the durations
 * which the round deferred, and shows when the executor has been away for too long.
 */
#ifndef LIBASYNC_TIME_HOSTED_ROUNDS_H
#define LIBASYNC_TIME_HOSTED_ROUNDS_H

static bool end_round(async_park_t *park) {
    async_timers_t *timers = ASYNC_CONTAINER_OF(park, async_timers_t, park);
    if (!timers->inner_ || timers->shared_) return false; /* someone else moves its time */
    return read_clock(timers) - timers->queue_.now_ns >= ASYNC__LONGEST_ABSENCE_NS;
}

/* These two are called under the lock. */

static void note_armed(async_timers_t *timers) {
    async__store(&timers->park.end_round_, end_round, RELAXED);
}

static void note_empty(async_timers_t *timers) {
    async__store(&timers->park.end_round_, NULL, RELAXED);
}

#endif
