/* SPDX-License-Identifier: MIT */
/* The layout of a timer and of the structure that orders timers: a wheel where memory is plentiful,
 * and a heap on a board. */
#ifndef LIBASYNC_INTERNAL_TIMER_H
#define LIBASYNC_INTERNAL_TIMER_H

#include <libasync/waker.h>

/* The heap's own test defines this as 0, to run it on a host. */
#ifndef ASYNC__TIMER_WHEEL
#define ASYNC__TIMER_WHEEL ASYNC_HOSTED
#endif

#if ASYNC__TIMER_WHEEL

/* A time has 63 bits: ten digits of six bits, and one of three. */
#define ASYNC__WHEEL_LEVELS 11
#define ASYNC__WHEEL_BUCKETS (10 * 64 + 8)

typedef struct async__timer_t {
    async__link_t link;
    int64_t deadline_ns;
    async_waker_t waker;
} async__timer_t;

/* Names every member, so that a constructor builds its future in place. */
#define ASYNC__TIMER_INIT(time_ns)           \
    {                                        \
        {NULL, NULL}, (time_ns), { NULL, 0 } \
    }

typedef struct async__queue_t {
    int64_t now_ns;
    async__link_t due;
    uint64_t occupied[ASYNC__WHEEL_LEVELS];
    async__link_t buckets[ASYNC__WHEEL_BUCKETS];
} async__queue_t;

#define ASYNC__QUEUE_INIT(self)             \
    {                                       \
        .due = { &(self).due, &(self).due } \
    }

#else

typedef struct async__timer_t {
    int64_t deadline_ns;
    async_waker_t waker;
    struct async__timer_t *child, *sibling, **back;
} async__timer_t;

#define ASYNC__TIMER_INIT(time_ns) \
    { .deadline_ns = (time_ns) }

typedef struct async__queue_t {
    int64_t now_ns;
    async__timer_t *root;
} async__queue_t;

#define ASYNC__QUEUE_INIT(self) \
    { .root = NULL }

#endif

/* So many durations share one reading of the clock. More would have left the cache by then. */
#define ASYNC__DEFERRED_LIMIT 32

/* While a timer is armed, a busy executor looks at the queue again once this long has passed. */
#define ASYNC__LONGEST_ABSENCE_NS 1000000

/* A timer whose duration has yet to start. */
typedef struct async__deferred_t {
    async__timer_t *timer; /* NULL if it was withdrawn */
    int64_t duration_ns;
    int64_t was_ns; /* the deadline under which it is still queued, or 0 */
} async__deferred_t;

#endif
