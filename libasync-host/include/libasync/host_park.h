/* SPDX-License-Identifier: MIT */
/** @file
 * The system's clock, and a park for threads.
 */
#ifndef LIBASYNC_HOST_PARK_H
#define LIBASYNC_HOST_PARK_H

#include <libasync/park.h>

ASYNC__BEGIN_DECLS

/** Nanoseconds on the system's monotonic clock. Callable from any thread. */
ASYNC__API int64_t async_host_now(void);

/** A park that puts its thread to sleep, on the clock of async_host_now(). It stays put. */
typedef struct async_host_park_t {
    async_park_t park; /**< Give this to an executor or a timer queue. */
    ASYNC__ATOMIC(uint32_t) state_;
    ASYNC__SPARE(3)
} async_host_park_t;

/** Prepares `park`. Returns 0, or the system's error, after which there is nothing to close. */
ASYNC__API ASYNC__MUST_USE int async_host_park_init(async_host_park_t *park);

/** Frees `park`, once its executor is closed. Closing it under a parked thread panics. */
ASYNC__API void async_host_park_close(async_host_park_t *park);

ASYNC__END_DECLS

#endif
