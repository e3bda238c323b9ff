/* SPDX-License-Identifier: MIT */
/* A tick park's counter as nanoseconds, and back. A part of tick_park.c.
 *
 * The time is `second_ns_` and `ticks_` more, fewer than a second's. So only whole seconds add up,
 * and the rounding of a tick's length never does. That length is `period_ns_` and
 * `period_fraction_` / 2^32. The `rate_` words are the ticks in a nanosecond, times 2^64. Real time
 * is ahead of a reading by less than `lag_ns_`: a tick, and what three roundings lose.
 */
#ifndef LIBASYNC_TIME_BARE_TICK_CLOCK_H
#define LIBASYNC_TIME_BARE_TICK_CLOCK_H

#include <libasync/internal/port.h>
#include <libasync/tick_park.h>
#include <libasync/ticks.h>

/* One word of a long division, by less than 2^31. It spares an image the compiler's own. */
static uint32_t divide(uint32_t *remainder, uint32_t word, uint32_t divisor) {
    for (int bit = 0; bit < 32; bit++) {
        *remainder = *remainder << 1 | word >> 31;
        word <<= 1;
        if (*remainder < divisor) continue;
        *remainder -= divisor;
        word++;
    }
    return word;
}

#if defined(__thumb__) && !defined(__thumb2__)
/* With no instruction for this, the compiler's helper for any 64 bits takes twice as long. */
ASYNC__NOINLINE static uint64_t multiply(uint32_t a, uint32_t b) {
    uint32_t a_low = (uint16_t)a, a_high = a >> 16, b_low = (uint16_t)b, b_high = b >> 16;
    uint32_t first = a_high * b_low + (a_low * b_low >> 16);
    uint32_t second = a_low * b_high + (uint16_t)first;
    return (uint64_t)(a_high * b_high + (first >> 16) + (second >> 16)) << 32 | a * b;
}
#else
static ASYNC__INLINE_ON_BOARDS uint64_t multiply(uint32_t a, uint32_t b) { return (uint64_t)a * b; }
#endif

/* The rate is rounded to below the truth even where it would be exact: see ticks_until(). */
static void find_multipliers(async_tick_park_t *self, uint32_t hz) {
    uint32_t remainder = 0;
    self->period_ns_ = divide(&remainder, ASYNC__NS_PER_SECOND, hz);
    self->period_fraction_ = divide(&remainder, 0, hz);
    self->lag_ns_ = self->period_ns_ + (self->period_fraction_ ? 3 : 0);
    remainder = hz - 1;
    self->rate_high_ = divide(&remainder, UINT32_MAX, ASYNC__NS_PER_SECOND);
    self->rate_low_ = divide(&remainder, UINT32_MAX, ASYNC__NS_PER_SECOND);
}

/* Moves the whole seconds of `ticks`, which were counted from the next one, into `second_ns_`. */
ASYNC__NOINLINE static uint32_t carry_seconds(async_tick_park_t *self, uint32_t ticks) {
    uint32_t hz = self->source_->hz;
    uint32_t more = ticks < hz ? 0 : ticks / hz;
    self->second_ns_ += (int64_t)multiply(more + 1, ASYNC__NS_PER_SECOND);
    return ticks - more * hz;
}

/* In the critical section. */
static int64_t read_clock(async_tick_park_t *self) {
    const async_tick_source_t *source = self->source_;
    uint32_t reading = source->read();
    uint32_t passed = (reading - self->reading_) & self->mask_;
    uint32_t left = source->hz - self->ticks_;
    uint32_t ticks = passed < left ? self->ticks_ + passed : carry_seconds(self, passed - left);
    self->reading_ = reading;
    self->ticks_ = ticks;
    uint32_t ns = ticks * self->period_ns_;
    if (self->period_fraction_) ns += (uint32_t)(multiply(ticks, self->period_fraction_) >> 32);
    return self->second_ns_ + ns;
}

/* In the critical section: the ticks from the last reading to `deadline_ns`, rounded up. With a low
 * rate, a product is never whole, so adding 1 does that. Too few would cost only a second alarm. */
static uint64_t ticks_until(const async_tick_park_t *self, int64_t deadline_ns) {
    if (deadline_ns == ASYNC_FOREVER) return UINT64_MAX;
    if (deadline_ns <= self->second_ns_) return 0;
    uint64_t ns = (uint64_t)(deadline_ns - self->second_ns_);
    uint32_t low = (uint32_t)ns;
    uint32_t high = (uint32_t)(ns >> 32);
    uint64_t middle = multiply(low, self->rate_high_) + (multiply(low, self->rate_low_) >> 32);
    uint64_t ticks = middle >> 32;
    if (high)
        ticks += multiply(high, self->rate_high_) +
                 ((multiply(high, self->rate_low_) + (uint32_t)middle) >> 32);
    return ticks < self->ticks_ ? 0 : ticks + 1 - self->ticks_;
}

#endif
