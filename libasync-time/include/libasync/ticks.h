/* SPDX-License-Identifier: MIT */
/** @file
 * Ticks: a board's clock from a hardware counter that wraps.
 *
 *     static async_ticks_t ticks;
 *
 *     static int64_t now(void) {
 *         return async_ticks_to_ns(async_ticks_widen(&ticks, read_counter, 24), 32768);
 *     }
 *
 * Every call may be made from any thread or interrupt handler.
 */
#ifndef LIBASYNC_TICKS_H
#define LIBASYNC_TICKS_H

#include <libasync/error.h>

ASYNC__BEGIN_DECLS

/** The 64-bit count of one counter. Valid when zeroed, and free whenever no call is using it. */
typedef struct async_ticks_t {
    uint64_t count_;
    async__lock_t lock_;
    ASYNC__SPARE(1)
} async_ticks_t;

/**
 * Calls `read` for an up-counter of 1 to 32 `bits`, and returns its count as if it never wrapped.
 * Higher bits of the reading are ignored. `read` runs outside the lock, and again if another call
 * moved the count meanwhile.
 *
 * Calls must be less than one wrap apart, so a board sleeps for at most half of one.
 */
ASYNC__API uint64_t async_ticks_widen(async_ticks_t *ticks, uint32_t (*read)(void), unsigned bits);

/** @cond PRIVATE */
#define ASYNC__NS_PER_SECOND UINT32_C(1000000000)

static inline void async__ticks_check_rate(uint32_t hz) {
    if (hz == 0) ASYNC_PANIC("a counter's rate is at least 1 Hz");
}
/** @endcond */

/** `count` ticks at `hz` as nanoseconds, saturating. It rounds down, so a clock is never ahead. */
static inline int64_t async_ticks_to_ns(uint64_t count, uint32_t hz) {
    async__ticks_check_rate(hz);
    /* A constant rate with a whole period needs no 64-bit division at run time. */
    if (ASYNC__NS_PER_SECOND % hz == 0) {
        uint32_t period_ns = ASYNC__NS_PER_SECOND / hz;
        return count > (uint64_t)INT64_MAX / period_ns ? INT64_MAX : (int64_t)(count * period_ns);
    }
    uint64_t seconds = count / hz;
    if (seconds > (uint64_t)INT64_MAX / ASYNC__NS_PER_SECOND) return INT64_MAX;
    uint64_t ns = seconds * ASYNC__NS_PER_SECOND + count % hz * ASYNC__NS_PER_SECOND / hz;
    return ns > INT64_MAX ? INT64_MAX : (int64_t)ns;
}

/**
 * `duration_ns` as ticks at `hz`, for an alarm: rounded up, so that it is not early, but no more
 * than `most`, the furthest that the alarm can be set. A negative duration is 0.
 */
static inline uint32_t async_ticks_from_ns(int64_t duration_ns, uint32_t hz, uint32_t most) {
    async__ticks_check_rate(hz);
    if (duration_ns <= 0) return 0;
    if (duration_ns > async_ticks_to_ns(most, hz)) return most;
    /* The product is at most `most` billion, which fits. */
    return (uint32_t)(((uint64_t)duration_ns * hz + ASYNC__NS_PER_SECOND - 1) /
                      ASYNC__NS_PER_SECOND);
}

ASYNC__END_DECLS

#endif
