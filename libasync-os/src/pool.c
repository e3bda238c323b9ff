/* SPDX-License-Identifier: MIT */
#include "pool.h"
#include <libasync/reactor.h>

int async__find_pool(const async_context_t *cx, async_blocking_pool_t **pool) {
    *pool = async_context_blocking_pool(cx);
    return *pool ? 0 : ASYNC_ENOPOOL;
}
