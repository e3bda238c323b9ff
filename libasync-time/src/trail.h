/* SPDX-License-Identifier: MIT */
/* Fetching the tasks of a burst of timers ahead of their polls.
 *
 * An executor finds each task through the one before, so in a round that is too big for the cache
 * it waits for memory at every step. But it usually polls them in the order in which they fired. So
 * a fired timer keeps, in two words that it no longer needs, the addresses of a timer that fired a
 * little later and of that one's task. They are only ever prefetched, so they may be stale.
 */
#ifndef LIBASYNC_TIME_TRAIL_H
#define LIBASYNC_TIME_TRAIL_H

#include "queue.h"
#include <libasync/sleep.h>

#if ASYNC__TIMER_WHEEL

enum { TRAIL_LEAD = 8, CACHE_LINE = 64 };

/* The timers that fired last. Start it anew after a user's waker, which may have freed them. */
typedef struct {
    size_t length;
    async__timer_t *recent[TRAIL_LEAD];
} trail_t;

static inline void start_trail(trail_t *trail) { trail->length = 0; }

/* For a timer that has left the queue and still has its waker. */
static inline void extend_trail(trail_t *trail, async__timer_t *timer) {
    async__timer_t **earlier = &trail->recent[trail->length % TRAIL_LEAD];
    if (trail->length++ >= TRAIL_LEAD) {
        (*earlier)->link.prev = &timer->link;
        (*earlier)->waker.tag = timer->waker.tag;
    }
    *earlier = timer;
}

/* For a timer that has fired. GCC deletes a call of a function that only prefetches. */
static ASYNC__INLINE void follow_trail(const async__timer_t *timer) {
    uintptr_t later = (uintptr_t)timer->link.prev, task = timer->waker.tag;
    if (!later) return;
    __builtin_prefetch((void *)task, 1);
    __builtin_prefetch((void *)(task + CACHE_LINE), 1);
    __builtin_prefetch((void *)(later - offsetof(async_sleep_t, timer_)), 1);
    __builtin_prefetch((void *)(later + sizeof *timer - 1), 1);
}

#else

typedef char trail_t;
#define start_trail(trail) ((void)(trail))
#define extend_trail(trail, timer) ((void)0)
#define follow_trail(timer) ((void)0)

#endif

#endif
