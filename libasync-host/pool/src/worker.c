/* SPDX-License-Identifier: MIT */
/* Queueing tasks, finding them and running them. */
#include "pool.h"

enum {
    CHECK_INTERVAL = 64, /* polls between looks at the driver and the inbox */
    SEARCH_PASSES = 8,   /* over the other workers, before sleeping */
    SEARCH_PAUSES = 32,  /* between passes */
    BATCH_SIZE = ASYNC__RING_SIZE / 2,
    INTAKE_SIZE = (BATCH_SIZE + 3) / 4 /* what a busy worker takes from the inbox at one look */
};

static ASYNC__THREAD_LOCAL async_pool_worker_t *current;

async_pool_worker_t *async__worker_current(const async_pool_t *pool) {
    return current && current->pool_ == pool ? current : NULL;
}

static void inbox_append(async_pool_t *pool, async_task_t *const *tasks, size_t count) {
    for (size_t i = 1; i < count; i++) tasks[i - 1]->next = tasks[i];
    async__lock(&pool->inbox_lock_);
    uintptr_t length = async__load(&pool->inbox_length_, RELAXED);
    *(length ? &pool->last_inbox_->next : &pool->first_inbox_) = tasks[0];
    pool->last_inbox_ = tasks[count - 1];
    async__store(&pool->inbox_length_, length + count, SEQ_CST);
    async__unlock(&pool->inbox_lock_);
}

/* Takes this worker's share of the inbox, up to `most`. */
static size_t inbox_take(async_pool_t *pool, async_task_t **taken, size_t most) {
    if (async__load(&pool->inbox_length_, RELAXED) == 0) return 0;
    async__lock(&pool->inbox_lock_);
    uintptr_t length = async__load(&pool->inbox_length_, RELAXED);
    size_t count = (length + pool->worker_count_ - 1) / pool->worker_count_;
    if (count > most) count = most;
    for (size_t i = 0; i < count; i++) {
        taken[i] = pool->first_inbox_;
        pool->first_inbox_ = taken[i]->next;
    }
    async__store(&pool->inbox_length_, length - count, RELAXED);
    async__unlock(&pool->inbox_lock_);
    return count;
}

/* Leaves the oldest `keep` tasks in the ring, and moves the others to the inbox. Since the older
 * half never moves, no task can go to and fro without being run. */
ASYNC__NOINLINE static void spill(async_pool_worker_t *worker, size_t keep) {
    async_task_t *tasks[ASYNC__RING_SIZE];
    size_t count = ring_take(&worker->ring_, RING_ALL, tasks);
    if (keep > count) keep = count;
    for (size_t i = 0; i < keep; i++) ring_push(&worker->ring_, tasks[i], i + 1 == keep);
    if (count > keep) inbox_append(worker->pool_, tasks + keep, count - keep);
}

static void push(async_pool_worker_t *worker, async_task_t *task, bool announce) {
    while (ASYNC__UNLIKELY(!ring_push(&worker->ring_, task, announce))) spill(worker, BATCH_SIZE);
}

static void rouse_from_worker(void *data, uintptr_t tag) {
    (void)data;
    async__pool_rouse_one((async_pool_t *)tag);
}

static void rouse_from_outside(void *data, uintptr_t tag) {
    rouse_from_worker(data, tag);
    async__fetch_sub(&((async_pool_t *)tag)->unparking_, 1, RELEASE);
}

static const async_wake_target_t from_worker = {.wake = rouse_from_worker};
static const async_wake_target_t from_outside = {.wake = rouse_from_outside};

/* A worker that is in the driver looks for help when it comes out. Another thread is counted from
 * before the task can run, and so before the pool can close, until it has finished rousing. */
async_waker_t async__pool_schedule(async_pool_t *pool, async_pool_worker_t *worker,
                                   async_task_t *task) {
    if (worker) {
        push(worker, task, true);
        bool rouse = !worker->driving_ && pool_needs_rousing(pool);
        return rouse ? async_waker(&from_worker, (uintptr_t)pool) : async_waker_noop();
    }
    async__fetch_add(&pool->unparking_, 1, RELAXED);
    inbox_append(pool, &task, 1);
    return async_waker(&from_outside, (uintptr_t)pool);
}

/* Returns whether the caller must queue the task. Every wake writes, even one that changes nothing,
 * so that the poll which it earns acquires what was done before it. */
static bool activate(async_task_t *task) {
    uintptr_t state = async__load(&task->state, RELAXED);
    while (!async__cas(&task->state, &state, state ? TASK_ACTIVE | TASK_WOKEN : TASK_ACTIVE,
                       ACQ_REL, RELAXED)) {
    }
    return state == 0;
}

async_waker_t async__pool_mark(uintptr_t tag) {
    async_task_t *task = (async_task_t *)tag;
    async_pool_t *pool = ASYNC_CONTAINER_OF(task->executor, async_pool_t, executor);
    async_pool_worker_t *worker = async__worker_current(pool);
    if (worker && worker->running_ == task) {
        worker->requeue_ = true;
        return async_waker_noop();
    }
    return activate(task) ? async__pool_schedule(pool, worker, task) : async_waker_noop();
}

void async__pool_wake_quietly(async_pool_t *pool, async_task_t *task) {
    if (activate(task)) inbox_append(pool, &task, 1);
}

static void run(async_pool_worker_t *worker, async_task_t *task, async_context_t *cx) {
    if (async__load(&task->state, RELAXED) & TASK_WOKEN)
        (void)async__exchange(&task->state, TASK_ACTIVE, ACQUIRE);
    worker->running_ = task;
    if (ASYNC__UNLIKELY(async__load(&worker->pool_->closed_, RELAXED))) async_task_abort(task);
    worker->requeue_ = false;
    bool finished = async_task_run(task, cx);
    worker->running_ = NULL;
    if (finished) return;

    uintptr_t active = TASK_ACTIVE;
    if (!worker->requeue_ && async__cas(&task->state, &active, 0, RELEASE, RELAXED)) return;
    /* Alone in the ring, it runs next. Behind another task, it must be there for others to see. */
    bool behind = !ring_is_empty(&worker->ring_);
    push(worker, task, behind);
    if (behind) async__pool_rouse_one(worker->pool_);
}

/* Queues all of a batch but its first task, which it returns. */
static async_task_t *unpack(async_pool_worker_t *worker, async_task_t **batch, size_t count) {
    for (size_t i = 1; i < count; i++) push(worker, batch[i], i + 1 == count);
    return count ? batch[0] : NULL;
}

/* A lone task is usually about to be run by its worker, so the first pass leaves it there. */
static size_t steal(async_pool_worker_t *worker, async_task_t **batch, bool even_lone) {
    async_pool_t *pool = worker->pool_;
    size_t index = (size_t)(worker - pool->workers_);
    for (size_t others = pool->worker_count_ - 1; others > 0; others--) {
        index = index + 1 < pool->worker_count_ ? index + 1 : 0;
        async__ring_t *ring = &pool->workers_[index].ring_;
        if (!even_lone && ring_length(ring) < 2) continue;
        size_t count = ring_take(ring, RING_HALF, batch);
        if (count) return count;
    }
    return 0;
}

static async_task_t *search(async_pool_worker_t *worker) {
    async_task_t *batch[BATCH_SIZE];
    for (int pass = 0; pass < SEARCH_PASSES; pass++) {
        size_t count = inbox_take(worker->pool_, batch, BATCH_SIZE);
        if (!count) count = steal(worker, batch, pass > 0);
        if (count) return unpack(worker, batch, count);
        for (int i = 0; i < SEARCH_PAUSES; i++) async__backoff(0);
    }
    return NULL;
}

/* For a worker whose ring is empty. Returns NULL when the pool stops. */
static async_task_t *find(async_pool_worker_t *worker) {
    async_task_t *task = NULL;
    async__worker_start_searching(worker);
    while (!task && !async__load(&worker->pool_->stopping_, RELAXED)) {
        task = search(worker);
        if (task) break;
        async__worker_sleep(worker);
        task = ring_pop(&worker->ring_);
    }
    async__worker_stop_searching(worker);
    return task;
}

/* A busy worker never searches, so it watches the rings in turn, and moves tasks to the inbox from
 * one that has stood still since its last look. Returns whether it did. */
static bool relieve_stuck_worker(async_pool_worker_t *worker) {
    async_pool_t *pool = worker->pool_;
    async_task_t *batch[BATCH_SIZE];
    async__ring_t *ring = &pool->workers_[worker->watched_].ring_;
    bool stuck =
        ring != &worker->ring_ && async__load(&ring->head, RELAXED) == worker->watched_head_;
    size_t count = stuck ? ring_take(ring, RING_HALF, batch) : 0;
    if (count) inbox_append(pool, batch, count);

    if (++worker->watched_ == pool->worker_count_) worker->watched_ = 0;
    worker->watched_head_ = async__load(&pool->workers_[worker->watched_].ring_.head, RELAXED);
    return count > 0;
}

/* Keeps a worker that is never out of tasks from starving the driver, the inbox and other rings.
 * What it takes in goes to the older half of its ring. */
ASYNC__NOINLINE static void look_around(async_pool_worker_t *worker) {
    async_task_t *batch[INTAKE_SIZE];
    async__worker_check_driver(worker);
    bool relieved = relieve_stuck_worker(worker);
    size_t count = inbox_take(worker->pool_, batch, INTAKE_SIZE);
    if (count && ring_length(&worker->ring_) + count > BATCH_SIZE)
        spill(worker, BATCH_SIZE - count);
    for (size_t i = 0; i < count; i++) push(worker, batch[i], i + 1 == count);
    if (count || relieved) async__pool_rouse_one(worker->pool_);
}

void async__worker_main(void *data) {
    async_pool_worker_t *worker = data;
    async_pool_t *pool = worker->pool_;
    async_context_t cx = {.timers = &pool->timers_, .reactor = pool->timers_.park.reactor};
    current = worker;
    async__current_set(&pool->executor);
    for (unsigned polls = 1;; polls++) {
        if (polls % CHECK_INTERVAL == 0) look_around(worker);
        async_task_t *task = ring_pop(&worker->ring_);
        if (!task) task = find(worker);
        if (!task) return;
        run(worker, task, &cx);
    }
}
