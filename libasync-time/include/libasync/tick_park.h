/* SPDX-License-Identifier: MIT */
/** @file
 * The tick park: a board's clock, timers and tickless sleep, from a counter and an alarm.
 *
 *     static const async_tick_source_t rtc = {.read = rtc_read, .set_alarm = rtc_set_alarm,
 *                                             .sleep = wfi, .hz = 32768, .bits = 24, .lead = 2};
 *     static async_tick_park_t ticks = ASYNC_TICK_PARK_INIT(ticks, &rtc);
 *     static async_local_t local = ASYNC_LOCAL_INIT(&ticks.park);
 *
 *     void rtc_handler(void) { RTC_ALARM_RANG = 0; async_tick_park_on_alarm(&ticks); }
 *
 * Timers fire in the alarm's handler, so a busy executor does not hold back those of another. A
 * duration is a minimum in real time, wherever in a tick it began. The clock is less than 2 ns
 * behind the counter, and never drifts from it.
 *
 * It exists only where there is no operating system, and is for one core.
 */
#ifndef LIBASYNC_TICK_PARK_H
#define LIBASYNC_TICK_PARK_H

#include <libasync/timers.h>

ASYNC__BEGIN_DECLS

/** What a board supplies to a tick park. The functions may not call the library. */
typedef struct async_tick_source_t {
    /** Reads a counter that counts up and wraps. Called in the critical section. */
    uint32_t (*read)(void);
    /**
     * Replaces the alarm with one that interrupts when the counter reaches `count`, which is less
     * than half a wrap away. If the counter is past it already, the park notices and sets another.
     * Called in the critical section.
     */
    void (*set_alarm)(uint32_t count);
    /**
     * Sleeps until an interrupt is pending. It is called with interrupts masked, and returns with
     * them masked. It may return early.
     */
    void (*sleep)(void);
    uint32_t hz;  /**< Ticks in a second: at least 1, and under a billion. */
    uint8_t bits; /**< The counter's width, from 8 to 32. Higher bits of a reading are ignored. */
    uint8_t lead; /**< The fewest ticks ahead that an alarm is sure to ring. 0 means 1. */
} async_tick_source_t;

/** A park with a timer queue of its own. It stays put, for as long as its alarm can ring. */
typedef struct async_tick_park_t {
    async_park_t park; /**< Give this to one executor. */
    const async_tick_source_t *source_;
    ASYNC__ATOMIC(uint32_t) unparked_;
    uint32_t mask_;
    /**
     * The queue, which executors at every priority may share. Its futures and calls may be used in
     * handlers. Only the counter moves its time, so async_timers_advance() does nothing to it.
     */
    async_timers_t timers;
    int64_t second_ns_, alarm_ns_;
    uint32_t reading_, ticks_, period_ns_, period_fraction_, lag_ns_, rate_high_, rate_low_;
} async_tick_park_t;

#if !ASYNC_HOSTED
/**
 * Prepares `park`, which borrows `source` and needs no closing. The counter must be running, and
 * the alarm's interrupt enabled, by the park's first use. That sets the first alarm, and panics if
 * `source` is out of range.
 */
ASYNC__API void async_tick_park_init(async_tick_park_t *park, const async_tick_source_t *source);

/**
 * Wakes the timers that are due, and sets the next alarm. Call it from the alarm's handler, after
 * clearing the interrupt. A call with nothing due is harmless.
 *
 * An idle alarm rings twice in each wrap. Holding its handler off for half a wrap loses time.
 */
ASYNC__API void async_tick_park_on_alarm(async_tick_park_t *park);
#endif

/** async_tick_park_init() as a C initialiser for the variable `self`. */
#define ASYNC_TICK_PARK_INIT(self, source)                                                     \
    {                                                                                          \
        .park = {.ops = &async__tick_park_ops, .timers = &(self).timers}, .source_ = (source), \
        .timers = {.park = {.ops = &async__tick_driver.park, .timers = &(self).timers},        \
                   .inner_ = &(self).park,                                                     \
                   .driver_ = &async__tick_driver},                                            \
    }

/** @cond PRIVATE */
#if !ASYNC_HOSTED
ASYNC__EXPORTED extern const async_park_ops_t async__tick_park_ops;
ASYNC__EXPORTED extern const async__driver_t async__tick_driver;
#endif

/* The deadline of a duration that starts now. Real time is ahead of a tick park's clock. */
static inline int64_t async__deadline_in(const async_context_t *cx, int64_t duration_ns) {
    int64_t now_ns = async_now(cx);
#if !ASYNC_HOSTED
    if (duration_ns > 0 && cx->timers && cx->timers->driver_)
        now_ns += ASYNC_CONTAINER_OF(cx->timers, async_tick_park_t, timers)->lag_ns_;
#endif
    return async_time_add(now_ns, duration_ns);
}
/** @endcond */

ASYNC__END_DECLS

#endif
