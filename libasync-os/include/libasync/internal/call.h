/* SPDX-License-Identifier: MIT */
/* A call on the blocking pool, as a member of a future. The layer's src/pool.h runs it. */
#ifndef LIBASYNC_INTERNAL_CALL_H
#define LIBASYNC_INTERNAL_CALL_H

#include <libasync/blocking.h>

/* Valid when zeroed, and as good as that again once it has given its result. */
typedef struct async__call_t {
    async_blocking_job_t job;
    async_blocking_pool_t *pool; /* NULL unless it has been submitted */
    int (*run)(struct async__call_t *call);
    async__lock_t lock;
    int result;
    async_waker_t waker;
} async__call_t;

#endif
