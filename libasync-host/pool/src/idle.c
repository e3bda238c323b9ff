/* SPDX-License-Identifier: MIT */
/* Idle workers, and the driver that one of them runs.
 *
 * A worker with an empty ring searches for a while and then sleeps. Two rules see to it that no
 * task stays queued, and the driver is not left unattended, while a worker sleeps:
 *
 * 1. Whoever queues a task, or lets go of the driver, unparks a sleeper unless someone is
 *    searching.
 * 2. Whoever stops searching looks again afterwards. A worker about to sleep stays up if there is
 *    work. The last searcher to find a task unparks a sleeper if there is more, or if nobody has
 *    the driver.
 *
 * So one side writes a queue and then reads the counts of searchers and sleepers, and the other
 * writes those counts and then reads the queues. All four steps are sequentially consistent, so the
 * two sides cannot both read old values: one of them sees the other, and acts. An unpark that comes
 * before its worker has parked is kept by the park, which then returns at once.
 *
 * The idle lock guards `sleepers_`, each `asleep_`, and changes to `sleeping_` and `driver_`.
 */
#include "pool.h"

/* How long to wait before trying a driver that has failed. */
#define DRIVER_RETRY_NS ASYNC_MS(10)

static bool has_work(async_pool_t *pool) {
    if (async__load(&pool->inbox_length_, SEQ_CST) > 0) return true;
    for (size_t i = 0; i < pool->worker_count_; i++)
        if (!ring_is_empty(&pool->workers_[i].ring_)) return true;
    return false;
}

/* Under the idle lock: makes a sleeper a searcher, and returns the park that it is in. */
static async_park_t *leave_sleepers(async_pool_t *pool, async_pool_worker_t *worker) {
    ASYNC__ASSERT(worker->asleep_ && async__load(&pool->sleeping_, RELAXED) > 0);
    async__list_remove(&pool->sleepers_, &worker->sleeper_);
    worker->asleep_ = false;
    async__fetch_add(&pool->searching_, 1, SEQ_CST);
    async__fetch_sub(&pool->sleeping_, 1, SEQ_CST);
    return async__load(&pool->driver_, RELAXED) == worker ? &pool->timers_.park
                                                          : &worker->park_.park;
}

/* Takes the latest to fall asleep, and leaves the one in the driver there if there is a choice. */
static bool unpark_sleeper(async_pool_t *pool, bool despite_searchers) {
    async_park_t *park = NULL;
    async__lock(&pool->idle_lock_);
    async__link_t *link = pool->sleepers_.last;
    if (link && (despite_searchers || async__load(&pool->searching_, SEQ_CST) == 0)) {
        async_pool_worker_t *driver = async__load(&pool->driver_, RELAXED);
        if (driver && link == &driver->sleeper_ && link->prev) link = link->prev;
        park = leave_sleepers(pool, ASYNC_CONTAINER_OF(link, async_pool_worker_t, sleeper_));
    }
    async__unlock(&pool->idle_lock_);
    if (park) async_park_unpark(park);
    return park != NULL;
}

void async__pool_unpark_one(async_pool_t *pool) {
    if (pool_needs_unpark(pool)) unpark_sleeper(pool, false);
}

void async__pool_unpark_all(async_pool_t *pool) {
    while (unpark_sleeper(pool, true)) {
    }
}

void async__worker_start_searching(async_pool_worker_t *worker) {
    ASYNC__ASSERT(!worker->searching_);
    worker->searching_ = true;
    async__fetch_add(&worker->pool_->searching_, 1, SEQ_CST);
}

void async__worker_stop_searching(async_pool_worker_t *worker) {
    async_pool_t *pool = worker->pool_;
    ASYNC__ASSERT(worker->searching_);
    worker->searching_ = false;
    async__fetch_sub(&pool->searching_, 1, SEQ_CST);
    if (pool_needs_unpark(pool) && (!async__load(&pool->driver_, SEQ_CST) || has_work(pool)))
        unpark_sleeper(pool, false);
}

/* These two are called under the idle lock. */
static void try_take_driver(async_pool_worker_t *worker) {
    ASYNC__ASSERT(!worker->driving_);
    worker->driving_ = !async__load(&worker->pool_->driver_, RELAXED);
    if (worker->driving_) async__store(&worker->pool_->driver_, worker, SEQ_CST);
}

static void release_driver(async_pool_worker_t *worker) {
    ASYNC__ASSERT(worker->driving_ == (async__load(&worker->pool_->driver_, RELAXED) == worker));
    if (worker->driving_) async__store(&worker->pool_->driver_, NULL, SEQ_CST);
    worker->driving_ = false;
}

void async__worker_sleep(async_pool_worker_t *worker) {
    async_pool_t *pool = worker->pool_;
    async__lock(&pool->idle_lock_);
    ASYNC__ASSERT(worker->searching_ && !worker->asleep_ && ring_length(&worker->ring_) == 0);
    async__list_push(&pool->sleepers_, &worker->sleeper_);
    worker->asleep_ = true;
    bool last = async__fetch_add(&pool->sleeping_, 1, SEQ_CST) + 1 == pool->worker_count_;
    async__fetch_sub(&pool->searching_, 1, SEQ_CST);
    try_take_driver(worker);
    async__unlock(&pool->idle_lock_);

    if (!has_work(pool) && !async__load(&pool->stopping_, SEQ_CST)) {
        if (last && async_wait_list_length(&pool->idle_waiters_) > 0 && async__pool_is_idle(pool))
            async_wait_list_wake_all(&pool->idle_waiters_);
        count_one(&worker->parks_);
        if (!worker->driving_)
            (void)async_park_wait(&worker->park_.park, ASYNC_FOREVER);
        else if (async_park_wait(&pool->timers_.park, ASYNC_FOREVER) != 0)
            (void)async_park_wait(&worker->park_.park, DRIVER_RETRY_NS);
    }

    async__lock(&pool->idle_lock_);
    if (worker->asleep_) leave_sleepers(pool, worker);
    release_driver(worker);
    async__unlock(&pool->idle_lock_);
}

void async__worker_check_driver(async_pool_worker_t *worker) {
    async_pool_t *pool = worker->pool_;
    if (async__load(&pool->driver_, RELAXED)) return;
    bool timers_only = pool->timers_.inner_ == &pool->park_.park;
    if (timers_only && async_timers_count(&pool->timers_) == 0) return;
    async__lock(&pool->idle_lock_);
    try_take_driver(worker);
    async__unlock(&pool->idle_lock_);
    if (!worker->driving_) return;

    (void)async_park_wait(&pool->timers_.park, 0);
    async__lock(&pool->idle_lock_);
    release_driver(worker);
    async__unlock(&pool->idle_lock_);
    async__pool_unpark_one(pool);
}

static bool owns_no_task(async__owned_tasks_t *owned) {
    async__lock(&owned->lock);
    bool empty = !owned->tasks.first;
    async__unlock(&owned->lock);
    return empty;
}

bool async__pool_is_idle(async_pool_t *pool) {
    async__lock(&pool->idle_lock_);
    bool idle = async__load(&pool->sleeping_, RELAXED) == pool->worker_count_ &&
                pool->dumps_ == 0 && !has_work(pool);
    for (size_t i = 0; idle && i < pool->worker_count_; i++)
        idle = owns_no_task(&pool->workers_[i].owned_);
    async__unlock(&pool->idle_lock_);
    return idle;
}
