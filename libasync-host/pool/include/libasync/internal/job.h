/* SPDX-License-Identifier: MIT */
/* Jobs of a blocking pool that no future has to wait for. Embed one in its owner's storage.
 *
 * A job that was accepted ends exactly once: async__job_cancel() returns true, or `complete` is
 * called. From then on the pool does not touch it, and it may be freed or submitted again.
 */
#ifndef LIBASYNC_INTERNAL_JOB_H
#define LIBASYNC_INTERNAL_JOB_H

#include <libasync/blocking.h>

ASYNC__BEGIN_DECLS

/* Both are called outside the pool's lock, and before the pool's close returns 0. */
typedef struct async__job_ops_t {
    /* On a thread of the pool. It may block. */
    int (*run)(async_blocking_job_t *job);
    /* Given what `run` returned; or, for a job that never ran, ASYNC_ESHUTDOWN or the error from
     * starting a thread. It may be called on any thread, even within a submit, and must not block.
     * It may submit and cancel jobs. */
    void (*complete)(async_blocking_job_t *job, int result);
} async__job_ops_t;

/* Queues `job`, which takes no initialising. Returns 0, or ASYNC_ESHUTDOWN or, for a zeroed pool,
 * ASYNC_EINVAL, after which no callback runs. Callable from any thread, with no lock held. */
ASYNC__API ASYNC__MUST_USE int async__job_submit(async_blocking_pool_t *pool,
                                                 async_blocking_job_t *job,
                                                 const async__job_ops_t *ops);

/* Removes an accepted job that is still queued, and returns true. Otherwise it marks the job as
 * cancelled, and `complete` follows or has begun. Callable from any thread. It calls nothing, so
 * the owner may hold a lock that `complete` takes, which keeps the job and the pool alive. */
ASYNC__API bool async__job_cancel(async_blocking_pool_t *pool, async_blocking_job_t *job);

ASYNC__END_DECLS

#endif
