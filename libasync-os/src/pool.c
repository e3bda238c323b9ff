/* SPDX-License-Identifier: MIT */
/* A call's lock guards `result` and `waker`, and is taken before the pool's. A pool cannot finish
 * closing while a call lacks its result, so only such a call may touch the pool. */
#include "pool.h"
#include <libasync/internal/job.h>
#include <libasync/internal/wake.h>
#include <libasync/reactor.h>

int async__find_pool(const async_context_t *cx, async_blocking_pool_t **pool) {
    *pool = async_context_blocking_pool(cx);
    return *pool ? 0 : ASYNC_ENOPOOL;
}

static int run_job(async_blocking_job_t *job) {
    async__call_t *call = ASYNC_CONTAINER_OF(job, async__call_t, job);
    return call->run(call);
}

static void complete_job(async_blocking_job_t *job, int result) {
    async__call_t *call = ASYNC_CONTAINER_OF(job, async__call_t, job);
    async__lock(&call->lock);
    call->result = async__final_error(result);
    async__unlock_and_wake(&call->lock, async__waker_mark(&call->waker));
}

static int conclude(async__call_t *call, int result) {
    async__waker_clear(&call->waker);
    call->pool = NULL;
    return result;
}

static int await_result(async__call_t *call, bool cancel, async_context_t *cx) {
    async_waker_t spare = async__clone_and_lock(&call->lock, cx->waker);
    int result = call->result;
    if (result == ASYNC_EINPROGRESS && cancel && async__job_cancel(call->pool, &call->job))
        result = ASYNC_ECANCELED;
    if (result == ASYNC_EINPROGRESS) async__waker_swap(&call->waker, &spare);
    async__unlock_and_drop(&call->lock, &spare);
    return result == ASYNC_EINPROGRESS ? result : conclude(call, result);
}

int async__call_poll(async__call_t *call, int (*run)(async__call_t *call), async_context_t *cx) {
    static const async__job_ops_t ops = {run_job, complete_job};
    if (call->pool) return await_result(call, false, cx);
    if (!async_context_spend(cx)) return ASYNC_EINPROGRESS;
    int error = async__find_pool(cx, &call->pool);
    if (error) return error;
    call->run = run;
    call->result = ASYNC_EINPROGRESS;
    call->waker = async_waker_clone(cx->waker);
    error = async__job_submit(call->pool, &call->job, &ops);
    return error ? conclude(call, error) : ASYNC_EINPROGRESS;
}

int async__call_drop(async__call_t *call, async_context_t *cx) {
    return call->pool ? await_result(call, true, cx) : ASYNC_ECANCELED;
}
