/* SPDX-License-Identifier: MIT */
/* Queueing tasks, finding them and running them. */
#include "pool.h"
#include <libasync/internal/task.h>

enum {
    CHECK_INTERVAL = 64,  /* polls between looks at the driver and the inbox */
    SEARCH_PASSES = 8,    /* over the other workers, before sleeping */
    SEARCH_GAP_NS = 4000, /* between passes: each slows the workers that it looks at */
    BATCH_SIZE = ASYNC__RING_SIZE / 2,
    INBOX_BATCH_SIZE = (BATCH_SIZE + 3) / 4 /* what a busy worker takes at one look */
};

static ASYNC__THREAD_LOCAL async_pool_worker_t *current;

static async_pool_t *pool_of(async_executor_t *executor) {
    return ASYNC_CONTAINER_OF(executor, async_pool_t, executor);
}

/* This thread's worker, if it belongs to `pool`. */
static async_pool_worker_t *worker_here(const async_pool_t *pool) {
    return current && current->pool_ == pool ? current : NULL;
}

/* Under the inbox's lock: appends a chain. */
static void inbox_link(async_pool_t *pool, async_task_t *first, async_task_t *last, size_t count) {
    uintptr_t length = async__load(&pool->inbox_length_, RELAXED);
    ASYNC__ASSERT(count > 0 && (count > 1 || first == last));
    *(length ? &pool->last_inbox_->next : &pool->first_inbox_) = first;
    pool->last_inbox_ = last;
    async__store(&pool->inbox_length_, length + count, SEQ_CST);
}

static void inbox_append(async_pool_t *pool, async_task_t *const *tasks, size_t count,
                         bool spilled) {
    for (size_t i = 1; i < count; i++) tasks[i - 1]->next = tasks[i];
    async__lock(&pool->inbox_lock_);
    if (spilled) pool->inbox_spilled_ = true;
    inbox_link(pool, tasks[0], tasks[count - 1], count);
    async__unlock(&pool->inbox_lock_);
}

/* Takes this worker's share of the inbox, up to `most`. If it takes any, `*spilled` tells whether
 * one of them may have been spilled there. */
static size_t inbox_take(async_pool_t *pool, async_task_t **taken, size_t most, bool *spilled) {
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
    *spilled = pool->inbox_spilled_;
    if (count == length) pool->inbox_spilled_ = false;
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
    if (count > keep) inbox_append(worker->pool_, tasks + keep, count - keep, true);
}

static ASYNC__INLINE void push(async_pool_worker_t *worker, async_task_t *task, bool announce) {
    ASYNC__ASSERT(worker == current);
    while (ASYNC__UNLIKELY(!ring_push(&worker->ring_, task, announce))) spill(worker, BATCH_SIZE);
}

static void unpark_from_worker(void *data, uintptr_t tag) {
    (void)data;
    async__pool_unpark_one((async_pool_t *)tag);
}

static void unpark_from_outside(void *data, uintptr_t tag) {
    unpark_from_worker(data, tag);
    async__fetch_sub(&((async_pool_t *)tag)->unparking_, 1, RELEASE);
}

static const async_wake_target_t from_worker = {.wake = unpark_from_worker};
static const async_wake_target_t from_outside = {.wake = unpark_from_outside};

/* A worker that is in the driver unparks another when it comes out. Another thread is counted from
 * before the task can run, and so before the pool can close, until it has finished unparking. */
static ASYNC__INLINE async_waker_t schedule(async_pool_t *pool, async_pool_worker_t *worker,
                                            async_task_t *task) {
    if (worker) {
        push(worker, task, true);
        bool unpark = !worker->driving_ && pool_needs_unpark(pool);
        return unpark ? async_waker(&from_worker, (uintptr_t)pool) : async_waker_noop();
    }
    async__fetch_add(&pool->unparking_, 1, RELAXED);
    inbox_append(pool, &task, 1, false);
    return async_waker(&from_outside, (uintptr_t)pool);
}

/* Returns whether the caller must queue the task. Every wake writes, even one that changes nothing,
 * so that the poll which it earns acquires what was done before it. */
static bool activate(async_task_t *task) {
    uintptr_t state = async__load(&task->state, RELAXED);
    while (!async__cas(&task->state, &state, state ? TASK_ACTIVE | TASK_WOKEN : TASK_ACTIVE,
                       ACQ_REL, RELAXED)) {
    }
    ASYNC__ASSERT(state == 0 || (state & TASK_ACTIVE));
    return state == 0;
}

ASYNC__NOINLINE static async_waker_t mark_another(async_pool_t *pool, async_pool_worker_t *worker,
                                                  async_task_t *task) {
    if (worker)
        count_one(&worker->wakes_);
    else
        async__fetch_add(&pool->outside_wakes_, 1, RELAXED);
    return activate(task) ? schedule(pool, worker, task) : async_waker_noop();
}

static async_waker_t pool_mark(uintptr_t tag) {
    async_task_t *task = (async_task_t *)tag;
    async__task_check_wake(task);
    async_pool_worker_t *worker = current;
    if (!worker || worker->running_ != task) {
        async_pool_t *pool = pool_of(task->executor);
        return mark_another(pool, worker_here(pool), task);
    }
    count_one(&worker->wakes_);
    worker->requeue_ = true;
    return async_waker_noop();
}

ASYNC__NOINLINE static int admit_to_inbox(async_pool_t *pool, async_task_t *task,
                                          async_waker_t *after) {
    if (async__is_inherited(pool->generation_)) return ASYNC_ESHUTDOWN;
    async__lock(&pool->inbox_lock_);
    bool closed = async__load(&pool->closed_, RELAXED);
    if (!closed) {
        async__fetch_add(&pool->unparking_, 1, RELAXED);
        inbox_link(pool, task, task, 1);
        *after = async_waker(&from_outside, (uintptr_t)pool);
    }
    async__unlock(&pool->inbox_lock_);
    return closed ? ASYNC_ESHUTDOWN : 0;
}

ASYNC__NOINLINE static int admit_to_full_ring(async_pool_worker_t *worker, async_task_t *task,
                                              async_waker_t *after) {
    *after = schedule(worker->pool_, worker, task);
    return 0;
}

/* Closing waits for a worker, which is awake, and passes through the inbox's lock. So a task is
 * either refused or run. */
static int pool_admit(async_executor_t *executor, async_task_t *task, async_waker_t *after) {
    async_pool_t *pool = pool_of(executor);
    async_pool_worker_t *worker = worker_here(pool);
    async__store(&task->state, TASK_ACTIVE, RELAXED);
    if (!worker || worker->driving_) return admit_to_inbox(pool, task, after);
    if (async__load(&pool->closed_, RELAXED)) return ASYNC_ESHUTDOWN;
    if (!ring_push(&worker->ring_, task, true)) return admit_to_full_ring(worker, task, after);
    if (pool_needs_unpark(pool)) *after = async_waker(&from_worker, (uintptr_t)pool);
    return 0;
}

static async__owned_tasks_t *owner_list_of(const async_task_t *task) {
    return async__load(&task->owner_list_, RELAXED);
}

/* Closing sets its flag and then visits each list. Returns false if it may have been here. */
ASYNC__NOINLINE static bool own_task(async_pool_worker_t *worker, async_task_t *task) {
    async__store(&task->owner_list_, &worker->owned_, RELAXED);
    async__lock(&worker->owned_.lock);
    async__list_push(&worker->owned_.tasks, &task->live_);
    bool open = !async__load(&worker->pool_->closed_, RELAXED);
    async__unlock(&worker->owned_.lock);
    return open;
}

/* A running task is active, so no wake can have queued it. Its release hook may spawn it again. */
static bool pool_retire(async_executor_t *executor, async_task_t *task) {
    async__owned_tasks_t *owned = owner_list_of(task);
    async_pool_worker_t *worker = worker_here(pool_of(executor));
    ASYNC__ASSERT(worker && worker->running_ == task);
    worker->running_ = NULL;
    if (!owned) return true;
    async__lock(&owned->lock);
    async__list_remove(&owned->tasks, &task->live_);
    async__unlock(&owned->lock);
    return true;
}

const async_executor_ops_t async__pool_ops = {
    .wake = {.mark = pool_mark}, .admit = pool_admit, .retire = pool_retire};

void async__pool_enqueue(async_pool_t *pool, async_task_t *task) {
    inbox_append(pool, &task, 1, false);
}

void async__pool_wake_without_unpark(async_pool_t *pool, async_task_t *task) {
    if (activate(task)) async__pool_enqueue(pool, task);
}

static void run(async_pool_worker_t *worker, async_task_t *task, async_context_t *cx) {
    ASYNC__ASSERT(async__load(&task->state, RELAXED) & TASK_ACTIVE);
    ASYNC__ASSERT(!worker->running_ && !worker->searching_ && !worker->driving_);
    if (async__load(&task->state, RELAXED) & TASK_WOKEN)
        (void)async__exchange(&task->state, TASK_ACTIVE, ACQUIRE);
    worker->running_ = task;
    if (ASYNC__UNLIKELY(async__load(&worker->pool_->closed_, RELAXED))) async_task_abort(task);
    worker->requeue_ = false;
    count_one(&worker->polls_);
    async__store(&worker->running_ops_, task->future->ops, RELAXED);
    bool finished = async_task_run(task, cx);
    async__store(&worker->running_ops_, NULL, RELAXED);
    worker->running_ = NULL;
    if (finished) return;

    uintptr_t active = TASK_ACTIVE;
    if (!owner_list_of(task) && !own_task(worker, task)) worker->requeue_ = true;
    if (!worker->requeue_ && async__cas(&task->state, &active, 0, RELEASE, RELAXED)) return;
    /* It needs no announcing. Alone in the ring, it runs next. Behind another task, it is released
     * by the pop of that one, until which nobody takes the ring for empty. */
    bool behind = ring_length(&worker->ring_) > 0;
    push(worker, task, false);
    if (behind && pool_needs_unpark(worker->pool_)) async__pool_unpark_one(worker->pool_);
}

/* Queues all of a batch but its first task, which it returns. */
static async_task_t *unpack(async_pool_worker_t *worker, async_task_t **batch, size_t count) {
    for (size_t i = 1; i < count; i++) push(worker, batch[i], i + 1 == count);
    return count ? batch[0] : NULL;
}

/* The sum of the rings' heads, which stands still while no worker starts a task. */
static uintptr_t progress(async_pool_t *pool) {
    uintptr_t sum = 0;
    for (size_t i = 0; i < pool->worker_count_; i++)
        sum += async__load(&pool->workers_[i].ring_.head, RELAXED);
    return sum;
}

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

/* Lets the gap after this worker's last look at the others end, unless the inbox has a task. */
static void await_gap(async_pool_worker_t *worker) {
    uintptr_t now_ns;
    while ((now_ns = (uintptr_t)async_host_now()) - worker->searched_ns_ < SEARCH_GAP_NS &&
           !async__load(&worker->pool_->inbox_length_, RELAXED))
        async__backoff(0);
    worker->searched_ns_ = now_ns;
}

/* The gap holds from one search to the next too. Or a thief of short tasks would come back for each
 * few that are spawned, and slow the spawner by more than it saves.
 *
 * A lone task is usually about to be run by its worker, and moving it costs more than that. So it
 * is taken only once the workers have stood still for a pass, or in the last. */
static async_task_t *search(async_pool_worker_t *worker) {
    async_pool_t *pool = worker->pool_;
    async_task_t *batch[BATCH_SIZE];
    uintptr_t before = 0;
    for (int pass = 1; pass <= SEARCH_PASSES; pass++) {
        await_gap(worker);
        uintptr_t now = progress(pool);
        bool spilled;
        size_t count = inbox_take(pool, batch, BATCH_SIZE, &spilled);
        if (!count) count = steal(worker, batch, now == before || pass == SEARCH_PASSES);
        if (count) return unpack(worker, batch, count);
        before = now;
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
static bool steal_from_stuck_worker(async_pool_worker_t *worker) {
    async_pool_t *pool = worker->pool_;
    async_task_t *batch[BATCH_SIZE];
    async__ring_t *ring = &pool->workers_[worker->watched_].ring_;
    bool stuck =
        ring != &worker->ring_ && async__load(&ring->head, RELAXED) == worker->watched_head_;
    size_t count = stuck ? ring_take(ring, RING_HALF, batch) : 0;
    if (count) inbox_append(pool, batch, count, false);

    if (++worker->watched_ == pool->worker_count_) worker->watched_ = 0;
    worker->watched_head_ = async__load(&pool->workers_[worker->watched_].ring_.head, RELAXED);
    return count > 0;
}

/* Keeps a worker that is never out of tasks from starving the driver, the inbox and other rings.
 * Tasks that have been spilled go to the older half of its ring, so that none is spilled twice. */
ASYNC__NOINLINE static void run_maintenance(async_pool_worker_t *worker) {
    async_task_t *batch[INBOX_BATCH_SIZE];
    async__worker_check_driver(worker);
    bool stole = steal_from_stuck_worker(worker);
    bool spilled = false;
    size_t count = inbox_take(worker->pool_, batch, INBOX_BATCH_SIZE, &spilled);
    if (count && spilled && ring_length(&worker->ring_) + count > BATCH_SIZE)
        spill(worker, BATCH_SIZE - count);
    for (size_t i = 0; i < count; i++) push(worker, batch[i], i + 1 == count);
    if (count || stole) async__pool_unpark_one(worker->pool_);
}

/* Whether timers are armed, nobody is in the driver, and this worker's polls have been slow. */
static bool timers_are_neglected(async_pool_t *pool, int64_t *last_look_ns) {
    if (!async__load(&pool->timers_.park.end_round_, RELAXED) ||
        async__load(&pool->driver_, RELAXED))
        return false;
    int64_t now_ns = async_park_now(pool->timers_.inner_);
    if (now_ns - *last_look_ns < ASYNC__LONGEST_ABSENCE_NS) return false;
    *last_look_ns = now_ns;
    return true;
}

static void forget_worker(void) {
    current = NULL;
    async__current_set(NULL);
}

void async__worker_main(void *data) {
    async_pool_worker_t *worker = data;
    async_pool_t *pool = worker->pool_;
    async_context_t cx = {.timers = &pool->timers_, .reactor = pool->timers_.park.reactor};
    current = worker;
    async__thread_on_fork(forget_worker);
    async__current_set(&pool->executor);
    int64_t last_look_ns = 0;
    for (unsigned polls = 1;; polls++) {
        if (polls % CHECK_INTERVAL == 0 || timers_are_neglected(pool, &last_look_ns))
            run_maintenance(worker);
        async_task_t *task = ring_pop(&worker->ring_);
        if (!task) task = find(worker);
        if (!task) return;
        run(worker, task, &cx);
    }
}
