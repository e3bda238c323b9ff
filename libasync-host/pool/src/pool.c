/* SPDX-License-Identifier: MIT */
/* Starting a pool, waiting for it to be idle, and closing it.
 *
 * A thread outside the pool may still be unparking a worker after the task that it woke has ended.
 * It is counted in `unparking_` from before the task can run, so the count is above 0 by the time
 * the pool can be idle. Closing waits for it to fall, and only then lets go of the parks.
 */
#include "pool.h"

/* Joins the threads that were started, and closes the first `parks` workers' parks and the pool's.
 */
static void stop(async_pool_t *pool, size_t parks) {
    async__store(&pool->closed_, 1, RELAXED);
    async__store(&pool->stopping_, 1, SEQ_CST);
    async_wait_list_wake_all(&pool->idle_waiters_);
    async__pool_unpark_all(pool);
    for (; pool->started_ > 0; pool->started_--)
        async__thread_join(&pool->workers_[pool->started_ - 1].thread_);
    for (unsigned attempt = 0; async__load(&pool->unparking_, ACQUIRE) > 0; attempt++)
        async__backoff(attempt);
    ASYNC__ASSERT(!pool->sleepers_.first && !async__load(&pool->driver_, RELAXED));
    for (size_t i = 0; i < parks; i++) async_host_park_close(&pool->workers_[i].park_);
    async_host_park_close(&pool->park_);
}

int async_pool_init(async_pool_t *pool, async_pool_worker_t *workers, size_t count,
                    async_park_t *driver) {
    if (!workers || count == 0) return ASYNC_EINVAL;
    *pool =
        (async_pool_t){.executor = {&async__pool_ops}, .workers_ = workers, .worker_count_ = count};
    pool->generation_ = async__generation;
    int error = async_host_park_init(&pool->park_);
    if (error) return error;
    async_timers_init(&pool->timers_, driver ? driver : &pool->park_.park);
    async_timers_share(&pool->timers_);

    size_t parks = 0;
    while (!error && parks < count) {
        workers[parks] = (async_pool_worker_t){.pool_ = pool};
        error = async_host_park_init(&workers[parks].park_);
        parks += !error;
    }
    while (!error && pool->started_ < count) {
        async_pool_worker_t *worker = &workers[pool->started_];
        error = async__thread_start(&worker->thread_, async__worker_main, worker);
        pool->started_ += !error;
    }
    if (error) stop(pool, parks);
    return error;
}

int async_pool_block_on(async_pool_t *pool, async_future_t *future) {
    async_task_t task = {0};
    if (async__current_get()) return ASYNC_EDEADLK;
    int error = async_spawn(&pool->executor, &task, future);
    return error ? error : async_task_wait(&task);
}

typedef struct {
    ASYNC_FUTURE_VOID;
    async_pool_t *pool;
    async_waiter_t waiter;
} idle_t;

static async_poll_t idle_drop(idle_t *self, async_context_t *cx) {
    (void)cx;
    async_wait_list_remove(&self->pool->idle_waiters_, &self->waiter);
    return ASYNC_READY;
}

/* A wake proves nothing: the worker may have seen the pool idle before this wait began. */
static async_poll_t idle_poll(idle_t *self, async_context_t *cx) {
    async_pool_t *pool = self->pool;
    while (async_wait_list_register(&pool->idle_waiters_, &self->waiter, cx->waker)) {
    }
    bool idle = async__pool_is_idle(pool) || async__load(&pool->stopping_, SEQ_CST);
    return idle ? idle_drop(self, cx) : ASYNC_PENDING;
}

ASYNC_LEAF(idle_t, idle_poll, idle_drop);

int async_pool_wait_idle(async_pool_t *pool, int64_t timeout_ns) {
    if (async__is_inherited(pool->generation_)) return ASYNC_ESHUTDOWN;
    idle_t idle = ASYNC_NEW(idle_t, .pool = pool);
    async_timeout_t timeout = async_timeout(timeout_ns, &idle.future);
    int error = async_block_on(&timeout.future);
    return error == ASYNC_ETIMEDOUT ? ASYNC_EBUSY : error;
}

static void wake_owned_tasks(async_pool_t *pool, async__owned_tasks_t *owned) {
    async__lock(&owned->lock);
    for (async__link_t *link = owned->tasks.first; link; link = link->next)
        async__pool_wake_without_unpark(pool, ASYNC_CONTAINER_OF(link, async_task_t, live_));
    async__unlock(&owned->lock);
}

/* The workers abort each task as they meet it. Doing so here would take its lock out of order. */
int async_pool_close(async_pool_t *pool, int64_t timeout_ns) {
    if (async__is_inherited(pool->generation_)) return 0;
    if (async__current_get()) return ASYNC_EDEADLK;
    if (async__load(&pool->stopping_, RELAXED)) return 0;
    if (!async__exchange(&pool->closed_, 1, RELAXED)) {
        async__lock(&pool->inbox_lock_); /* waits for the spawns that saw it open */
        async__unlock(&pool->inbox_lock_);
        for (size_t i = 0; i < pool->worker_count_; i++)
            wake_owned_tasks(pool, &pool->workers_[i].owned_);
        if (async__load(&pool->inbox_length_, RELAXED) > 0) async__pool_unpark_one(pool);
    }
    int error = async_pool_wait_idle(pool, timeout_ns);
    if (!error) stop(pool, pool->worker_count_);
    return error;
}
