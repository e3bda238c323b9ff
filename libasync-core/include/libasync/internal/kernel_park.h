/* SPDX-License-Identifier: MIT */
/* A park whose thread a wake makes ready in the critical section, for a preemptive kernel.
 *
 * All that is left for after the section is a yield, which touches neither the park nor its
 * executor. A board has no reactor, so such a park is known by having its own `ops` in that word.
 */
#ifndef LIBASYNC_INTERNAL_KERNEL_PARK_H
#define LIBASYNC_INTERNAL_KERNEL_PARK_H

#include <libasync/park.h>
#include <libasync/waker.h>

ASYNC__BEGIN_DECLS

typedef struct async__kernel_park_ops_t {
    async_park_ops_t park;
    /* Unparks, in the critical section. Returns the no-op, or a waker of async__yield_target. */
    async_waker_t (*give)(async_park_t *park);
} async__kernel_park_ops_t;

#define ASYNC__KERNEL_PARK_INIT(kernel_ops, queue) \
    { &(kernel_ops)->park, (queue), (async_reactor_t *)(uintptr_t)(kernel_ops) }

#if !ASYNC_HOSTED
/* Its tag is the kernel's `void yield(void)`. One call serves any number of gives before it. */
ASYNC__EXPORTED extern const async_wake_target_t async__yield_target;
#endif

ASYNC__END_DECLS

#endif
