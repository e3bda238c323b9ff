/* SPDX-License-Identifier: MIT */
/* Arming, cancelling, resetting and firing many timers. */
#include "harness.h"
#include <stdlib.h>

/* Arms `count` sleeps, resets random ones `resets` times, and cancels them all. The loop turns
 * after every BENCH_TURN operations, so the sleeps really enter the queue. */
typedef struct {
    ASYNC_CORO(double);
    async_sleep_t *sleeps;
    size_t count, resets, i;
    uint64_t seed;
    double start_ns;
} juggler_t;

ASYNC_FN(juggler_t) {
    ASYNC_BEGIN;
    self->start_ns = bench_cpu_ns();
    for (self->i = 0; self->i < self->count; self->i++) {
        self->sleeps[self->i] = async_sleep((int64_t)bench_long_us(&self->seed) * 1000);
        BENCH_CHECK(async_future_poll(&self->sleeps[self->i].future, cx) == ASYNC_PENDING);
        if (self->i % BENCH_TURN == 0) ASYNC_YIELD;
    }
    BENCH_CHECK(async_timers_advance(cx->timers, async_now(cx)) == 0);
    BENCH_CHECK(async_timers_count(cx->timers) == self->count);

    if (self->resets) self->start_ns = bench_cpu_ns();
    for (self->i = 0; self->i < self->resets; self->i++) {
        async_sleep_reset(&self->sleeps[bench_random(&self->seed, (uint32_t)self->count)],
                          (int64_t)bench_long_us(&self->seed) * 1000);
        if (self->i % BENCH_TURN == 0) ASYNC_YIELD;
    }
    BENCH_CHECK(async_timers_advance(cx->timers, async_now(cx)) == 0);
    self->out = bench_cpu_ns() - self->start_ns;

    for (size_t i = 0; i < self->count; i++)
        BENCH_CHECK(async_future_drop(&self->sleeps[i].future, cx) == ASYNC_READY);
    BENCH_CHECK(async_timers_count(cx->timers) == 0);
    ASYNC_RETURN(self->resets ? self->out : bench_cpu_ns() - self->start_ns);
    ASYNC_END;
}

static double juggle(size_t count, size_t resets) {
    juggler_t juggler = ASYNC_NEW(juggler_t, .sleeps = bench_array(count, sizeof(async_sleep_t)),
                                  .count = count, .resets = resets);
    bench_block_on(&juggler.future);
    free(juggler.sleeps);
    return juggler.out / (double)count;
}

static double run_timer_cancel(size_t count) { return juggle(count, 0); }
static double run_timer_rearm(size_t count) { return juggle(count, count); }

typedef struct {
    async_task_t task;
    async_sleep_t sleep;
} sleeper_t;

/* Each sleep is a task of its own. */
typedef struct {
    ASYNC_CORO_VOID;
    sleeper_t *sleepers;
    size_t count, i;
    uint64_t seed;
    async_group_t group;
} waker_t;

ASYNC_FN(waker_t) {
    ASYNC_BEGIN;
    for (; self->i < self->count; self->i++) {
        self->sleepers[self->i].sleep = async_sleep((int64_t)bench_short_us(&self->seed) * 1000);
        ASYNC_TRY(async_group_spawn(&self->group, cx->executor, &self->sleepers[self->i].task,
                                    &self->sleepers[self->i].sleep.future));
        if (self->i % BENCH_TURN == 0) ASYNC_YIELD;
    }
    AWAIT_TRY(self->group);
    ASYNC_FINALLY { AWAIT_DROP(self->group); }
    ASYNC_END;
}

/* It waits in epoll, as libuv and libev do. */
static double run_timer_fire(size_t count) {
    async_runtime_options_t options = {.reactor.backend = "epoll"};
    waker_t waker = ASYNC_NEW(waker_t, .sleepers = bench_array(count, sizeof(sleeper_t)),
                              .count = count, .group = async_group(0));
    double total_ns = bench_in_runtime(&waker.future, &options, bench_cpu_ns);
    for (size_t i = 0; i < count; i++) BENCH_CHECK(async_succeeded(&waker.sleepers[i].sleep));
    free(waker.sleepers);
    return total_ns / (double)count;
}

const bench_workload_t bench_timers[] = {
    {"timer_cancel", run_timer_cancel},
    {"timer_rearm", run_timer_rearm},
    {"timer_fire", run_timer_fire},
    {0},
};
