/* SPDX-License-Identifier: MIT */
/* What the RTOS park asks of its tick park, whose source has neither an alarm nor a sleep. */
#ifndef LIBASYNC_SRC_TICK_PARK_H
#define LIBASYNC_SRC_TICK_PARK_H

#include <libasync/tick_park.h>

/* In the critical section, after the park's first use: the ticks until `deadline_ns` or the first
 * timer, rounded up, but less than half a wrap. It is 0 if either has passed. */
uint32_t async__tick_park_ticks_left(async_tick_park_t *park, int64_t deadline_ns);

#endif
