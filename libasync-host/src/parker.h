/* SPDX-License-Identifier: MIT */
/* One thread's sleep, in a word that starts as PARKER_IDLE.
 *
 * The sleeper moves it from IDLE to ASLEEP, and from anything back to IDLE. Any thread makes it
 * UNPARKED, and calls the system only if it was ASLEEP.
 */
#ifndef LIBASYNC_HOST_PARKER_H
#define LIBASYNC_HOST_PARKER_H

#include "platform/platform.h"
#include <libasync/internal/port.h>

enum { PARKER_IDLE, PARKER_ASLEEP, PARKER_UNPARKED };

/* Sleeps for up to `timeout_ns`, which is positive, unless unparked since the last sleep. */
static inline int parker_park(uint32_t *state, int64_t timeout_ns) {
    uint32_t idle = PARKER_IDLE;
    int error = 0;
    if (async__cas(state, &idle, PARKER_ASLEEP, RELAXED, RELAXED))
        error = async__address_wait(state, PARKER_ASLEEP, timeout_ns);
    (void)async__exchange(state, PARKER_IDLE, ACQUIRE);
    return error;
}

/* Returns whether the caller now owes async__address_wake(). */
static inline bool parker_unpark(uint32_t *state) {
    return async__exchange(state, PARKER_UNPARKED, RELEASE) == PARKER_ASLEEP;
}

#endif
