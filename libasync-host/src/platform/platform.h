/* SPDX-License-Identifier: MIT */
/* What this library needs from a system, beside async_host_now(). One file implements it for each.
 */
#ifndef LIBASYNC_HOST_PLATFORM_H
#define LIBASYNC_HOST_PLATFORM_H

#include <libasync/host.h>

/* Sleeps while `*word` is `expected`, for up to `timeout_ns`, which is positive. It may return
 * early. Returns 0 or an error. */
int async__address_wait(uint32_t *word, uint32_t expected, int64_t timeout_ns);

/* Ends a wait on the word at `address`, without touching it: it may have been freed. */
void async__address_wake(uintptr_t address);

#endif
