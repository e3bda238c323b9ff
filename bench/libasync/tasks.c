/* SPDX-License-Identifier: MIT */
/* What a task costs on one thread: to spawn, to switch to, and to keep. */
#include "harness.h"
#include <stdlib.h>

enum { BATCH = 1000, YIELDERS = 100 };

/* Counts the work that the tasks really did. */
static size_t tally;

/* spawn */

typedef struct {
    ASYNC_CORO_VOID;
} empty_t;

ASYNC_FN(empty_t) {
    ASYNC_BEGIN;
    tally++;
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO(double);
    size_t count, done, batch, i;
    double start_ns;
    async_task_join_t join;
    struct {
        async_task_t task;
        empty_t empty;
    } jobs[BATCH];
} spawner_t;

ASYNC_FN(spawner_t) {
    ASYNC_BEGIN;
    self->start_ns = bench_cpu_ns();
    for (; self->done < self->count; self->done += self->batch) {
        self->batch = self->count - self->done < BATCH ? self->count - self->done : BATCH;
        for (size_t i = 0; i < self->batch; i++) {
            self->jobs[i].empty = ASYNC_NEW(empty_t);
            BENCH_CHECK(
                async_spawn(cx->executor, &self->jobs[i].task, &self->jobs[i].empty.future) == 0);
        }
        for (self->i = 0; self->i < self->batch; self->i++)
            AWAIT_TRY(self->join, async_task_join(&self->jobs[self->i].task));
    }
    ASYNC_RETURN(bench_cpu_ns() - self->start_ns);
    ASYNC_END;
}

static double run_spawn(size_t count) {
    static spawner_t spawner;
    ASYNC_INIT(spawner, spawner_t);
    spawner.count = count;
    tally = 0;
    bench_block_on(&spawner.future);
    BENCH_CHECK(tally == count);
    return spawner.out / (double)count;
}

/* yield */

/* Returns the tally at its end, which is near the total only if the tasks took turns. */
typedef struct {
    ASYNC_CORO(size_t);
    size_t turns;
} yielder_t;

ASYNC_FN(yielder_t) {
    ASYNC_BEGIN;
    for (; self->turns > 0; self->turns--) {
        tally++;
        ASYNC_YIELD;
    }
    ASYNC_RETURN(tally);
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO(double);
    size_t turns;
    double start_ns;
    async_group_t group;
    struct {
        async_task_t task;
        yielder_t yielder;
    } jobs[YIELDERS];
} relay_t;

ASYNC_FN(relay_t) {
    ASYNC_BEGIN;
    self->start_ns = bench_cpu_ns();
    self->group = async_group(0);
    for (size_t i = 0; i < YIELDERS; i++) {
        self->jobs[i].yielder = ASYNC_NEW(yielder_t, .turns = self->turns);
        ASYNC_TRY(async_group_spawn(&self->group, cx->executor, &self->jobs[i].task,
                                    &self->jobs[i].yielder.future));
    }
    AWAIT_TRY(self->group);
    ASYNC_RETURN(bench_cpu_ns() - self->start_ns);
    ASYNC_FINALLY { AWAIT_DROP(self->group); }
    ASYNC_END;
}

static double run_yield(size_t count) {
    relay_t relay = ASYNC_NEW(relay_t, .turns = (count + YIELDERS - 1) / YIELDERS);
    size_t total = relay.turns * YIELDERS;
    tally = 0;
    bench_block_on(&relay.future);
    BENCH_CHECK(tally == total);
    for (size_t i = 0; i < YIELDERS; i++) BENCH_CHECK(relay.jobs[i].yielder.out > total / 2);
    return relay.out / (double)total;
}

/* task_bytes */

typedef struct {
    ASYNC_CORO_VOID;
    async_sleep_t sleep;
} sleeper_t;

ASYNC_FN(sleeper_t) {
    ASYNC_BEGIN;
    tally++;
    AWAIT_TRY(self->sleep, async_sleep(ASYNC_MS(3600000)));
    ASYNC_END;
}

typedef struct {
    async_task_t task;
    sleeper_t sleeper;
} bed_t;

/* Returns the resident bytes with every task asleep, and then cancels them. */
typedef struct {
    ASYNC_CORO(double);
    bed_t *beds;
    size_t count;
    async_group_t group;
} dormitory_t;

ASYNC_FN(dormitory_t) {
    ASYNC_BEGIN;
    self->group = async_group(0);
    for (bed_t *bed = self->beds; bed < self->beds + self->count; bed++) {
        bed->sleeper = ASYNC_NEW(sleeper_t);
        ASYNC_TRY(async_group_spawn(&self->group, cx->executor, &bed->task, &bed->sleeper.future));
    }
    while (tally < self->count) ASYNC_YIELD;
    BENCH_CHECK(async_group_length(&self->group) == self->count);
    ASYNC_RETURN(bench_resident_bytes());
    ASYNC_FINALLY { AWAIT_DROP(self->group); }
    ASYNC_END;
}

static double run_task_bytes(size_t count) {
    double before = bench_resident_bytes();
    bed_t *beds = calloc(count, sizeof *beds);
    BENCH_CHECK(beds != NULL);
    dormitory_t dormitory = ASYNC_NEW(dormitory_t, .beds = beds, .count = count);
    tally = 0;
    bench_block_on(&dormitory.future);
    for (size_t i = 0; i < count; i++) BENCH_CHECK(beds[i].sleeper.sleep.error == ASYNC_ECANCELED);
    free(beds);
    return (dormitory.out - before) / (double)count;
}

/* tasks_alive */

typedef struct {
    async_task_t task;
    yielder_t yielder;
} member_t;

/* Spawns every task before any runs, and each yields once. */
typedef struct {
    ASYNC_CORO_VOID;
    member_t *next, *end;
    async_group_t group;
} crowd_t;

ASYNC_FN(crowd_t) {
    ASYNC_BEGIN;
    for (; self->next < self->end; self->next++) {
        self->next->yielder = ASYNC_NEW(yielder_t, .turns = 1);
        ASYNC_TRY(async_group_spawn(&self->group, cx->executor, &self->next->task,
                                    &self->next->yielder.future));
    }
    AWAIT_TRY(self->group);
    ASYNC_FINALLY { AWAIT_DROP(self->group); }
    ASYNC_END;
}

/* The time includes the first touch of the tasks' memory, as it must for a peer that allocates. */
static double run_tasks_alive(size_t count) {
    double start_ns = bench_cpu_ns();
    member_t *members = calloc(count, sizeof *members);
    BENCH_CHECK(members != NULL);
    crowd_t crowd =
        ASYNC_NEW(crowd_t, .next = members, .end = members + count, .group = async_group(0));
    tally = 0;
    bench_block_on(&crowd.future);
    BENCH_CHECK(tally == count);
    free(members);
    return (bench_cpu_ns() - start_ns) / (double)count;
}

/* await */

typedef struct {
    ASYNC_CORO_VOID;
    size_t left;
    empty_t child;
} awaiter_t;

ASYNC_FN(awaiter_t) {
    ASYNC_BEGIN;
    for (; self->left > 0; self->left--) {
        self->child = ASYNC_NEW(empty_t);
        __asm__ volatile("" ::: "memory"); /* or the child would be inlined, and cost nothing */
        AWAIT_TRY(self->child);
    }
    ASYNC_END;
}

static double run_await(size_t count) {
    awaiter_t awaiter = ASYNC_NEW(awaiter_t, .left = count);
    tally = 0;
    double total_ns = bench_block_on(&awaiter.future);
    BENCH_CHECK(tally == count);
    return total_ns / (double)count;
}

const bench_workload_t bench_tasks[] = {
    {"spawn", run_spawn},           {"yield", run_yield},
    {"task_bytes", run_task_bytes}, {"tasks_alive", run_tasks_alive},
    {"await", run_await},           {0},
};
