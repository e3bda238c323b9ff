/* SPDX-License-Identifier: MIT */
/** @file
 * The virtual clock: a park that moves time on instead of sleeping, so that runs are instant and
 * repeatable.
 *
 *     async_virtual_clock_init(&clock);
 *     async_timers_init(&timers, &clock.park);
 *     async_local_init(&local, &timers.park);
 *
 * Time stands still while any task can run. Parking for ever with no unpark pending is a deadlock,
 * and returns ASYNC_ESTALLED: the clock does not wait for other threads. With an operating system
 * it first dumps the local executor's tasks; elsewhere, call async_local_dump() for them.
 */
#ifndef LIBASYNC_VIRTUAL_CLOCK_H
#define LIBASYNC_VIRTUAL_CLOCK_H

#include <libasync/dump.h>

ASYNC__BEGIN_DECLS

/** A clock that starts at 0 and stops just short of ASYNC_FOREVER. It stays put. */
typedef struct async_virtual_clock_t {
    async_park_t park;     /**< Give this to a timer queue. */
    async_writer_t writer; /**< Where a deadlock is reported. Zeroed at first. */
    int64_t now_ns_;
    async__lock_t lock_;
    bool unparked_;
    ASYNC__SPARE(3)
} async_virtual_clock_t;

/** Prepares `clock`, which needs no closing. */
ASYNC__API void async_virtual_clock_init(async_virtual_clock_t *clock);

/**
 * Moves time on by `duration_ns`, if that is positive, as a long computation would. Timers that
 * this makes due fire at the next park. Callable from any thread or interrupt handler.
 */
ASYNC__API void async_virtual_clock_advance(async_virtual_clock_t *clock, int64_t duration_ns);

ASYNC__END_DECLS

#endif
