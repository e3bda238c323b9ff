/* SPDX-License-Identifier: MIT */
/* Dumping a pool that is at work.
 *
 * An await chain may be read only while no worker can poll it. So the dump claims the tasks, as a
 * wake or a thief would, writes them out under no lock, and gives them back. It never waits for a
 * worker, since a stuck one is the usual reason for a dump.
 *
 * A claimed task is ACTIVE and in no queue, so no worker can reach it, and a wake only sets WOKEN,
 * which give_back() turns into a poll. While `dumps_` is above 0 the pool does not count as idle,
 * so it cannot close over the tasks that are held here.
 */
#include "pool.h"
#include <libasync/internal/dump.h>

/* Tries, over about a millisecond, at letting the polls in progress end. */
enum { PASSES = 112 };

/* Claimed tasks, in order, linked through `next`. */
typedef struct {
    async_task_t *first, *last;
    size_t count;
} claimed_t;

static void keep(claimed_t *claimed, async_task_t *task) {
    ASYNC__ASSERT(async__load(&task->state, RELAXED) & TASK_ACTIVE);
    task->next = NULL;
    *(claimed->count++ ? &claimed->last->next : &claimed->first) = task;
    claimed->last = task;
}

static void claim_waiting(async__owned_tasks_t *owned, claimed_t *claimed) {
    async__lock(&owned->lock);
    for (async__link_t *link = owned->tasks.first; link; link = link->next) {
        async_task_t *task = ASYNC_CONTAINER_OF(link, async_task_t, live_);
        if (async__claim(&task->state, 0, TASK_ACTIVE)) keep(claimed, task);
    }
    async__unlock(&owned->lock);
}

static void claim_ready(async_pool_t *pool, claimed_t *claimed) {
    async_task_t *batch[ASYNC__RING_SIZE];
    for (size_t w = 0; w < pool->worker_count_; w++) {
        size_t count = ring_take(&pool->workers_[w].ring_, RING_ALL, batch);
        for (size_t i = 0; i < count; i++) keep(claimed, batch[i]);
    }
    async__lock(&pool->inbox_lock_);
    async_task_t *task = pool->first_inbox_;
    for (size_t left = async__load(&pool->inbox_length_, RELAXED); left > 0; left--) {
        async_task_t *next = task->next;
        keep(claimed, task);
        task = next;
    }
    async__store(&pool->inbox_length_, 0, RELAXED);
    async__unlock(&pool->inbox_lock_);
}

/* How many workers are in a poll, of which this thread may be one. */
static size_t count_running(async_pool_t *pool) {
    size_t count = 0;
    for (size_t w = 0; w < pool->worker_count_; w++)
        count += async__load(&pool->workers_[w].running_ops_, RELAXED) != NULL;
    return count;
}

static void claim_all(async_pool_t *pool, claimed_t *waiting, claimed_t *ready) {
    size_t own = async__current_get() == &pool->executor;
    unsigned attempt = 0;
    do {
        claim_ready(pool, ready);
        async__backoff(attempt);
    } while (++attempt < PASSES && count_running(pool) > own);
    for (size_t w = 0; w < pool->worker_count_; w++)
        claim_waiting(&pool->workers_[w].owned_, waiting);
    claim_ready(pool, ready);
}

static void give_back(async_pool_t *pool, const claimed_t *claimed, bool were_waiting) {
    for (async_task_t *task = claimed->first, *next; task; task = next) {
        uintptr_t unwoken = TASK_ACTIVE;
        next = task->next;
        if (!were_waiting || !async__cas(&task->state, &unwoken, 0, RELEASE, RELAXED))
            async__pool_enqueue(pool, task);
    }
}

async_counters_t async_pool_counters(async_pool_t *pool) {
    async_counters_t counters = {.wakes = async__load(&pool->outside_wakes_, RELAXED)};
    for (size_t w = 0; w < pool->worker_count_; w++) {
        counters.polls += async__load(&pool->workers_[w].polls_, RELAXED);
        counters.wakes += async__load(&pool->workers_[w].wakes_, RELAXED);
        counters.parks += async__load(&pool->workers_[w].parks_, RELAXED);
    }
    return counters;
}

void async_pool_dump(async_pool_t *pool, const async_writer_t *writer) {
    claimed_t waiting = {0}, ready = {0};
    size_t number = 0;
    async__fetch_add(&pool->unparking_, 1, RELAXED);
    async__lock(&pool->idle_lock_);
    pool->dumps_++;
    async__unlock(&pool->idle_lock_);
    claim_all(pool, &waiting, &ready);

    async_counters_t counters = async_pool_counters(pool);
    async__dump_heading(writer, count_running(pool) + ready.count + waiting.count, &counters);
    for (size_t w = 0; w < pool->worker_count_; w++) {
        const async_future_ops_t *ops = async__load(&pool->workers_[w].running_ops_, RELAXED);
        if (ops) async__dump_running(writer, ++number, ops);
    }
    for (async_task_t *task = ready.first; task; task = task->next)
        async__dump_task(writer, ++number, task, ASYNC__TASK_READY);
    for (async_task_t *task = waiting.first; task; task = task->next)
        async__dump_task(writer, ++number, task, ASYNC__TASK_WAITING);

    give_back(pool, &ready, false);
    give_back(pool, &waiting, true);
    async__lock(&pool->idle_lock_);
    ASYNC__ASSERT(pool->dumps_ > 0);
    pool->dumps_--;
    async__unlock(&pool->idle_lock_);
    async__pool_unpark_one(pool); /* for the tasks, or to tell those who wait that it is idle */
    async__fetch_sub(&pool->unparking_, 1, RELEASE);
}
