/* SPDX-License-Identifier: MIT */
/* The states of an idle limit, for a future that owns one and would rather not poll through it. */
#ifndef LIBASYNC_INTERNAL_IDLE_H
#define LIBASYNC_INTERNAL_IDLE_H

#include <libasync/idle_limit.h>
#include <libasync/internal/port.h>

/* BUSY is TICKING with the flag set, so that there is nothing to learn until the tick ends. In the
 * last two, the child is being dropped. */
enum {
    ASYNC__IDLE_NEW,
    ASYNC__IDLE_QUIET,
    ASYNC__IDLE_TICKING,
    ASYNC__IDLE_BUSY,
    ASYNC__IDLE_EXPIRED,
    ASYNC__IDLE_NO_TIMERS
};

/* Whether a poll of the limit, with the same waker and bindings as the last, would only poll its
 * child under `binding_`. The child was Pending then. A timer that fires gives up its waker. */
static inline bool async__idle_is_steady(const async_idle_limit_t *limit) {
    return ASYNC__LIKELY(limit->future.step == ASYNC__IDLE_BUSY) &&
           ASYNC__LIKELY(limit->sleep_.timer_.waker.target);
}

#endif
