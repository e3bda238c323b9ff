/* SPDX-License-Identifier: MIT */
/* The future of a blocking job. Its lock guards `result_` and `waker_`, and is taken before the
 * pool's. A pool cannot finish closing while a job lacks its result, and the result is stored under
 * this lock. So a drop that finds none may still use the pool. Once there is a result the pool may
 * be gone, so nothing touches it again. */
#include <libasync/internal/job.h>
#include <libasync/internal/wake.h>

enum { BLOCKING_NEW, BLOCKING_SUBMITTED };

static int job_run(async_blocking_job_t *job) {
    async_blocking_t *self = ASYNC_CONTAINER_OF(job, async_blocking_t, job_);
    return self->function_(self->data_, job);
}

static void job_complete(async_blocking_job_t *job, int result) {
    async_blocking_t *self = ASYNC_CONTAINER_OF(job, async_blocking_t, job_);
    async__lock(&self->lock_);
    ASYNC__ASSERT(self->result_ == ASYNC_EINPROGRESS);
    self->result_ = result < 0 ? async__final_error(result) : result;
    async_waker_t after = async__waker_mark(&self->waker_);
    async__unlock_and_wake(&self->lock_, after);
}

static async_poll_t finish(async_blocking_t *self, int result) {
    async__waker_clear(&self->waker_);
    if (result >= 0) self->out = result;
    return async_future_finish(&self->future, result < 0 ? result : 0);
}

static async_poll_t submit(async_blocking_t *self, async_context_t *cx) {
    static const async__job_ops_t ops = {job_run, job_complete};
    if (!async_context_spend(cx)) return ASYNC_PENDING;
    if (!self->pool_ || !self->function_) return finish(self, ASYNC_EINVAL);
    self->future.step = BLOCKING_SUBMITTED;
    self->waker_ = async_waker_clone(cx->waker);
    int error = async__job_submit(self->pool_, &self->job_, &ops);
    return error ? finish(self, error) : ASYNC_PENDING;
}

static async_poll_t await_result(async_blocking_t *self, bool cancel, async_context_t *cx) {
    async_waker_t spare = async__clone_and_lock(&self->lock_, cx->waker);
    int result = self->result_;
    if (result == ASYNC_EINPROGRESS && cancel && async__job_cancel(self->pool_, &self->job_))
        result = ASYNC_ECANCELED;
    if (result == ASYNC_EINPROGRESS) async__waker_swap(&self->waker_, &spare);
    async__unlock_and_drop(&self->lock_, &spare);
    return result == ASYNC_EINPROGRESS ? ASYNC_PENDING : finish(self, result);
}

static async_poll_t blocking_poll(async_blocking_t *self, async_context_t *cx) {
    return self->future.step == BLOCKING_NEW ? submit(self, cx) : await_result(self, false, cx);
}

static async_poll_t blocking_drop(async_blocking_t *self, async_context_t *cx) {
    return self->future.step == BLOCKING_NEW ? ASYNC_READY : await_result(self, true, cx);
}

ASYNC_LEAF(async_blocking_t, blocking_poll, blocking_drop);

async_blocking_t async_blocking(async_blocking_pool_t *pool, async_blocking_callback_t *function,
                                void *data) {
    return ASYNC_NEW(async_blocking_t, .pool_ = pool, .function_ = function, .data_ = data,
                     .result_ = ASYNC_EINPROGRESS);
}
