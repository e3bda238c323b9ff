/* SPDX-License-Identifier: MIT */
/* The work-stealing pool. BENCH_WORKERS chooses 1 worker instead of 2. */
#include "harness.h"
#include <stdlib.h>
#include <string.h>

enum { BATCH = 1000, YIELDERS = 200 };

/* Runs `future` as a task of a new pool, and returns the time that it took. */
static double on_pool(async_future_t *future) {
    static async_pool_worker_t workers[2];
    static async_pool_t pool;
    const char *chosen = getenv("BENCH_WORKERS");
    async_runtime_options_t options = bench_runtime_options();
    options.workers = workers;
    options.worker_count = chosen && strcmp(chosen, "1") == 0 ? 1 : 2;
    if (bench_wants_idle_socket()) return bench_in_runtime(future, &options, bench_wall_ns);

    BENCH_CHECK(async_pool_init(&pool, workers, options.worker_count, NULL) == 0);
    double start_ns = bench_wall_ns();
    BENCH_CHECK(async_pool_block_on(&pool, future) == 0);
    double total_ns = bench_wall_ns() - start_ns;
    BENCH_CHECK(async_pool_close(&pool, ASYNC_FOREVER) == 0);
    return total_ns;
}

typedef ASYNC_ONESHOT(size_t) number_t;

/* Returns its number. */
typedef struct {
    ASYNC_CORO(size_t);
    size_t number;
} empty_t;

ASYNC_FN(empty_t) {
    ASYNC_BEGIN;
    ASYNC_RETURN(self->number);
    ASYNC_END;
}

/* Yields `turns` times, and returns its number. */
typedef struct {
    ASYNC_CORO(size_t);
    size_t number, turns;
} yielder_t;

ASYNC_FN(yielder_t) {
    ASYNC_BEGIN;
    for (; self->turns > 0; self->turns--) ASYNC_YIELD;
    ASYNC_RETURN(self->number);
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO_VOID;
    number_t *ping, *pong;
    size_t value;
    async_oneshot_receive_t receive;
} partner_t;

ASYNC_FN(partner_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->receive, async_oneshot_receive(self->ping, &self->value));
    ASYNC_TRY(async_oneshot_send(self->pong, &self->value));
    ASYNC_END;
}

/* Spawns a partner, sends it its number, and returns the answer. */
typedef struct {
    ASYNC_CORO(size_t);
    size_t number;
    number_t ping, pong;
    async_task_t task;
    partner_t partner;
    async_oneshot_receive_t receive;
    async_task_join_t join;
} pair_t;

ASYNC_FN(pair_t) {
    ASYNC_BEGIN;
    self->partner = ASYNC_NEW(partner_t, .ping = &self->ping, .pong = &self->pong);
    ASYNC_TRY(async_spawn(cx->executor, &self->task, &self->partner.future));
    ASYNC_TRY(async_oneshot_send(&self->ping, &self->number));
    AWAIT_TRY(self->receive, async_oneshot_receive(&self->pong, &self->out));
    AWAIT_TRY(self->join, async_task_join(&self->task));
    ASYNC_RETURN(self->out);
    ASYNC_END;
}

typedef struct {
    async_task_t task;
    empty_t empty;
} empty_job_t;

typedef struct {
    async_task_t task;
    yielder_t yielder;
} yield_job_t;

typedef struct {
    async_task_t task;
    pair_t pair;
} pair_job_t;

/* Each makes job `index` of its kind ready to spawn, and gives its task, its future and its result.
 */
typedef struct {
    async_task_t *task;
    async_future_t *future;
    const size_t *out;
} job_t;

static size_t turns_each;

static job_t empty_job(size_t index) {
    static empty_job_t jobs[BATCH];
    empty_job_t *job = &jobs[index];
    job->empty = ASYNC_NEW(empty_t, .out = 0, .number = index + 1);
    return (job_t){&job->task, &job->empty.future, &job->empty.out};
}

static job_t yield_job(size_t index) {
    static yield_job_t jobs[YIELDERS];
    yield_job_t *job = &jobs[index];
    job->yielder = ASYNC_NEW(yielder_t, .number = index + 1, .turns = turns_each);
    return (job_t){&job->task, &job->yielder.future, &job->yielder.out};
}

static job_t pair_job(size_t index) {
    static pair_job_t jobs[BATCH];
    pair_job_t *job = &jobs[index];
    ASYNC_INIT(job->pair, pair_t);
    job->pair.number = index + 1;
    return (job_t){&job->task, &job->pair.future, &job->pair.out};
}

/* Spawns `size` jobs and joins them, `batches` times. */
typedef struct {
    ASYNC_CORO_VOID;
    job_t (*make)(size_t index);
    size_t batches, size, i;
    async_task_join_t join;
    job_t jobs[BATCH];
} batcher_t;

ASYNC_FN(batcher_t) {
    ASYNC_BEGIN;
    for (; self->batches > 0; self->batches--) {
        for (size_t i = 0; i < self->size; i++) {
            self->jobs[i] = self->make(i);
            BENCH_CHECK(async_spawn(cx->executor, self->jobs[i].task, self->jobs[i].future) == 0);
        }
        for (self->i = 0; self->i < self->size; self->i++) {
            AWAIT_TRY(self->join, async_task_join(self->jobs[self->i].task));
            BENCH_CHECK(*self->jobs[self->i].out == self->i + 1);
        }
    }
    ASYNC_END;
}

static size_t batches_for(size_t count, size_t size) { return (count + size - 1) / size; }

static double per_job(job_t (*make)(size_t), size_t batches, size_t size) {
    batcher_t batcher = ASYNC_NEW(batcher_t, .make = make, .batches = batches, .size = size);
    return on_pool(&batcher.future) / (double)(batches * size);
}

static double run_pool_spawn(size_t count) {
    return per_job(empty_job, batches_for(count, BATCH), BATCH);
}

static double run_pool_pingpong(size_t count) {
    return per_job(pair_job, batches_for(count, BATCH), BATCH);
}

static double run_pool_yield(size_t count) {
    turns_each = batches_for(count, YIELDERS);
    return per_job(yield_job, 1, YIELDERS) / (double)turns_each;
}

/* Spawns the next link, or sends the chain's length if it is the last. */
typedef struct {
    ASYNC_CORO_VOID;
    size_t index;
} link_t;

static number_t chain_end;
static struct {
    async_task_t task;
    link_t link;
} chain[BATCH];

static int spawn_link(async_executor_t *executor, size_t index);

ASYNC_FN(link_t) {
    ASYNC_BEGIN;
    size_t next = self->index + 1;
    ASYNC_TRY(next < BATCH ? spawn_link(cx->executor, next)
                           : async_oneshot_send(&chain_end, &next));
    ASYNC_END;
}

static int spawn_link(async_executor_t *executor, size_t index) {
    chain[index].link = ASYNC_NEW(link_t, .index = index);
    return async_spawn(executor, &chain[index].task, &chain[index].link.future);
}

typedef struct {
    ASYNC_CORO_VOID;
    size_t chains, length, i;
    async_oneshot_receive_t receive;
    async_task_join_t join;
} chainer_t;

ASYNC_FN(chainer_t) {
    ASYNC_BEGIN;
    for (; self->chains > 0; self->chains--) {
        chain_end = (number_t){0};
        ASYNC_TRY(spawn_link(cx->executor, 0));
        AWAIT_TRY(self->receive, async_oneshot_receive(&chain_end, &self->length));
        BENCH_CHECK(self->length == BATCH);
        for (self->i = 0; self->i < BATCH; self->i++) /* their memory is about to be reused */
            AWAIT_TRY(self->join, async_task_join(&chain[self->i].task));
    }
    ASYNC_END;
}

static double run_pool_chain(size_t count) {
    size_t chains = batches_for(count, BATCH);
    chainer_t chainer = ASYNC_NEW(chainer_t, .chains = chains);
    return on_pool(&chainer.future) / (double)(chains * BATCH);
}

const bench_workload_t bench_pool[] = {
    {"pool_spawn", run_pool_spawn},
    {"pool_chain", run_pool_chain},
    {"pool_pingpong", run_pool_pingpong},
    {"pool_yield", run_pool_yield},
    {0},
};
