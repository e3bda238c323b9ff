/* SPDX-License-Identifier: MIT */
/* Where this layer's blocking calls run. */
#ifndef LIBASYNC_OS_POOL_H
#define LIBASYNC_OS_POOL_H

#include <libasync/blocking.h>

/* Returns 0 or ASYNC_ENOPOOL. */
int async__find_pool(const async_context_t *cx, async_blocking_pool_t **pool);

#endif
