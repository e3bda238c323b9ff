/* SPDX-License-Identifier: MIT */
/* Gives a blocking pool to a runtime that a shared fixture has made without one. */
#ifndef TESTS_OS_POOLED_H
#define TESTS_OS_POOLED_H

#include "test.h"
#include <libasync/blocking.h>
#include <libasync/runtime.h>

static async_blocking_pool_t lent_pool;

static inline void lend_pool(async_runtime_t *borrower) {
    static async_blocking_thread_t thread;
    assert_int_equal(async_blocking_pool_init(&lent_pool, &thread, 1), 0);
    borrower->reactor.blocking_pool_ = &lent_pool;
}

static inline void close_lent_pool(void) {
    assert_int_equal(async_blocking_pool_close(&lent_pool, ASYNC_FOREVER), 0);
}

#endif
