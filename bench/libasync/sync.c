/* SPDX-License-Identifier: MIT */
/* Channels and the mutex, on one thread and between two. */
#include "harness.h"
#include <pthread.h>

enum { CAPACITY = 1024, CONTENDERS = 100 };

typedef ASYNC_CHANNEL(uint64_t) numbers_t;

/* One end of a conversation. It sends to `to`, receives from `from`, or both, `count` times. */
typedef struct {
    ASYNC_CORO_VOID;
    numbers_t *to, *from;
    uint64_t count, i, value;
    async_channel_send_t send;
    async_channel_receive_t receive;
} ping_t, pong_t, producer_t, consumer_t;

ASYNC_FN(ping_t) {
    ASYNC_BEGIN;
    for (; self->i < self->count; self->i++) {
        AWAIT_TRY(self->send, async_channel_send(self->to, &self->i));
        AWAIT_TRY(self->receive, async_channel_receive(self->from, &self->value));
        BENCH_CHECK(self->value == self->i);
    }
    ASYNC_END;
}

ASYNC_FN(pong_t) {
    ASYNC_BEGIN;
    for (; self->i < self->count; self->i++) {
        AWAIT_TRY(self->receive, async_channel_receive(self->from, &self->value));
        AWAIT_TRY(self->send, async_channel_send(self->to, &self->value));
    }
    ASYNC_END;
}

ASYNC_FN(producer_t) {
    ASYNC_BEGIN;
    for (; self->i < self->count; self->i++)
        AWAIT_TRY(self->send, async_channel_send(self->to, &self->i));
    ASYNC_END;
}

ASYNC_FN(consumer_t) {
    ASYNC_BEGIN;
    for (; self->i < self->count; self->i++) {
        AWAIT_TRY(self->receive, async_channel_receive(self->from, &self->value));
        BENCH_CHECK(self->value == self->i);
    }
    ASYNC_END;
}

/* Runs each of some futures as a task. */
typedef struct {
    ASYNC_CORO_VOID;
    async_futures_t futures;
    async_group_t group;
    async_task_t tasks[CONTENDERS];
} together_t;

ASYNC_FN(together_t) {
    ASYNC_BEGIN;
    self->group = async_group(0);
    for (size_t i = 0; i < self->futures.count; i++)
        BENCH_CHECK(async_group_spawn(&self->group, cx->executor, &self->tasks[i],
                                      async_futures_at(&self->futures, i)) == 0);
    AWAIT_TRY(self->group);
    ASYNC_END;
}

static double on_one_thread(async_futures_t futures) {
    together_t together = ASYNC_NEW(together_t, .futures = futures);
    return bench_block_on(&together.future);
}

static void *thread_main(void *future) {
    bench_block_on(future);
    return NULL;
}

static double on_two_threads(async_futures_t futures) {
    pthread_t thread;
    double start_ns = bench_wall_ns();
    BENCH_CHECK(pthread_create(&thread, NULL, thread_main, async_futures_at(&futures, 1)) == 0);
    bench_block_on(async_futures_at(&futures, 0));
    BENCH_CHECK(pthread_join(thread, NULL) == 0);
    return bench_wall_ns() - start_ns;
}

static double cpu_on_two_threads(async_futures_t futures) {
    double start_ns = bench_cpu_ns();
    on_two_threads(futures);
    return bench_cpu_ns() - start_ns;
}

/* What two threads write is kept on separate cache lines, as separate allocations would be. */
#define APART _Alignas(128)

static double pingpong(size_t count, double (*run)(async_futures_t)) {
    APART numbers_t there;
    APART numbers_t back;
    APART uint64_t there_slot;
    APART uint64_t back_slot;
    BENCH_CHECK(async_channel_init(&there, &there_slot, 1) == 0);
    BENCH_CHECK(async_channel_init(&back, &back_slot, 1) == 0);
    APART ping_t ping = ASYNC_NEW(ping_t, .to = &there, .from = &back, .count = count);
    APART pong_t pong = ASYNC_NEW(pong_t, .to = &back, .from = &there, .count = count);
    return run(async_futures2(&ping.future, &pong.future)) / (double)count;
}

static double stream(size_t count, double (*run)(async_futures_t)) {
    APART numbers_t channel;
    APART uint64_t slots[CAPACITY];
    BENCH_CHECK(async_channel_init(&channel, slots, CAPACITY) == 0);
    APART producer_t producer = ASYNC_NEW(producer_t, .to = &channel, .count = count);
    APART consumer_t consumer = ASYNC_NEW(consumer_t, .from = &channel, .count = count);
    return run(async_futures2(&producer.future, &consumer.future)) / (double)count;
}

static double run_pingpong(size_t count) { return pingpong(count, on_one_thread); }
static double run_pingpong_mt(size_t count) { return pingpong(count, on_two_threads); }
static double run_pingpong_mt_cpu(size_t count) { return pingpong(count, cpu_on_two_threads); }
static double run_channel(size_t count) { return stream(count, on_one_thread); }
static double run_channel_mt(size_t count) { return stream(count, on_two_threads); }

static async_mutex_t mutex;
static size_t guarded;

typedef struct {
    ASYNC_CORO_VOID;
    size_t left, seen;
    bool yields;
    async_mutex_lock_t lock;
} locker_t;

ASYNC_FN(locker_t) {
    ASYNC_BEGIN;
    for (; self->left > 0; self->left--) {
        AWAIT_TRY(self->lock, async_mutex_lock(&mutex));
        self->seen = guarded;
        if (self->yields) ASYNC_YIELD;
        guarded = self->seen + 1;
        async_mutex_unlock(&self->lock.out);
    }
    ASYNC_END;
}

static double lock_by(size_t tasks, size_t count) {
    locker_t lockers[CONTENDERS];
    size_t each = (count + tasks - 1) / tasks;
    guarded = 0;
    for (size_t i = 0; i < tasks; i++)
        lockers[i] = ASYNC_NEW(locker_t, .left = each, .yields = tasks > 1);
    double total_ns = on_one_thread(async_futures_array(lockers, tasks));
    BENCH_CHECK(guarded == each * tasks);
    return total_ns / (double)guarded;
}

static double run_mutex(size_t count) { return lock_by(1, count); }
static double run_mutex_contended(size_t count) { return lock_by(CONTENDERS, count); }

const bench_workload_t bench_sync[] = {
    {"pingpong", run_pingpong},
    {"channel", run_channel},
    {"channel_mt", run_channel_mt},
    {"pingpong_mt", run_pingpong_mt},
    {"pingpong_mt_cpu", run_pingpong_mt_cpu},
    {"mutex", run_mutex},
    {"mutex_contended", run_mutex_contended},
    {0},
};
