/* SPDX-License-Identifier: MIT */
/* Timeouts in the units of system calls. */
#ifndef LIBASYNC_INTERNAL_CLOCK_H
#define LIBASYNC_INTERNAL_CLOCK_H

#include <libasync/base.h>

ASYNC__BEGIN_DECLS

/* Milliseconds, rounded up and kept within 0 to INT_MAX; or -1 for ASYNC_FOREVER. */
ASYNC__API int async__timeout_ms(int64_t timeout_ns);

ASYNC__END_DECLS

#endif
