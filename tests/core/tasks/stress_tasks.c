/* SPDX-License-Identifier: MIT */
/* Tasks, handles, groups and slabs across threads. Each is freed the instant that it may be. */
#include "threads.h"
#include <sched.h>

enum { WORKERS = 3, LAPS = RACE_ROUNDS(3000), CHILDREN = 6 };

static worker_t workers[WORKERS];
static atomic_int unfinished, unreleased;

typedef struct {
    ASYNC_CORO(int);
    async_task_t task;
    async_task_hooks_t hooks;
    async_pending_t never;
    uint32_t yields;
    bool endless, fails;
} work_t;

ASYNC_FN(work_t) {
    ASYNC_BEGIN;
    for (; self->yields > 0; self->yields--) ASYNC_YIELD;
    if (self->endless) AWAIT(self->never, async_pending());
    if (self->fails) ASYNC_FAIL(ASYNC_EPIPE);
    ASYNC_RETURN(42);
    ASYNC_FINALLY {
        if (self->yields % 2) ASYNC_YIELD;
        atomic_fetch_sub_explicit(&unfinished, 1, memory_order_relaxed);
    }
    ASYNC_END;
}

static void free_work(async_task_t *task, void *data) {
    (void)task;
    free(data);
    atomic_fetch_sub_explicit(&unreleased, 1, memory_order_relaxed);
}

static work_t *work_init(work_t *work, uint64_t *seed) {
    *work = ASYNC_NEW(work_t, .yields = test_random(seed) % 4);
    atomic_fetch_add_explicit(&unfinished, 1, memory_order_relaxed);
    return work;
}

static work_t *work_new(uint64_t *seed, bool frees_itself) {
    work_t *work = work_init(allocate(sizeof *work), seed);
    if (frees_itself) work->hooks = (async_task_hooks_t){.release = free_work, .data = work};
    atomic_fetch_add_explicit(&unreleased, frees_itself, memory_order_relaxed);
    return work;
}

static void spawn_anywhere(work_t *work, uint64_t *seed, async_group_t *group, bool detached) {
    async_spawn_options_t options = {group, &work->hooks, detached};
    async_executor_t *executor = workers[test_random(seed) % WORKERS].executor;
    CHECK(async_spawn_with(executor, &work->task, &work->future, &options) == 0);
}

static void start_workers(void) {
    for (int i = 0; i < WORKERS; i++) worker_start(&workers[i]);
}

static void join_workers(void) {
    for (int i = 0; i < WORKERS; i++) worker_join(&workers[i]);
    assert_int_equal(unfinished, 0);
    assert_int_equal(unreleased, 0);
}

TEST(joins_race_with_aborts_and_the_end) {
    uint64_t seed = 1;
    start_workers();
    for (int lap = 0; lap < LAPS; lap++) {
        int out = 0;
        bool frees_itself = lap & 1, aborts = lap & 2;
        work_t *work = work_new(&seed, frees_itself);
        spawn_anywhere(work, &seed, NULL, false);
        jitter(&seed);
        if (aborts) async_task_abort(&work->task);
        async_task_join_t join = async_task_join_into(&work->task, work, &out);
        int error = run_alone(&join.future);
        if (!frees_itself) free(work);
        assert_true(error == 0 ? out == 42 : aborts && error == ASYNC_ECANCELED);
    }
    join_workers();
}

TEST(a_task_and_its_hooks_are_free_once_it_is_seen_finished) {
    uint64_t seed = 2;
    start_workers();
    for (int lap = 0; lap < LAPS / 4; lap++) {
        async_group_t group = async_group(0);
        work_t *work = work_new(&seed, false);
        spawn_anywhere(work, &seed, lap & 1 ? &group : NULL, lap & 2);
        while (!async_task_is_finished(&work->task)) sched_yield();
        free(work);
        assert_int_equal(run_alone(&group.future), 0);
    }
    join_workers();
}

TEST(dropping_a_join_races_with_the_end) {
    uint64_t seed = 3;
    start_workers();
    for (int lap = 0; lap < 4 * LAPS; lap++) {
        work_t *work = work_new(&seed, true);
        spawn_anywhere(work, &seed, NULL, false);
        async_context_t cx = async_context_noop();
        async_task_join_t *join = allocate(sizeof *join);
        *join = async_task_join(&work->task);
        if (lap & 1) async_future_poll(&join->future, &cx);
        jitter(&seed);
        assert_int_equal(async_future_drop(&join->future, &cx), ASYNC_READY);
        free(join);
    }
    join_workers();
}

typedef struct {
    ASYNC_CORO_VOID;
    async_task_t task;
    async_group_t group;
    async_group_next_t next;
    uint64_t seed;
    unsigned flags;
    bool endless;
} parent_t;

ASYNC_FN(parent_t) {
    ASYNC_BEGIN;
    self->group = async_group(self->flags);
    for (int i = 0; i < CHILDREN; i++) {
        work_t *work = work_new(&self->seed, true);
        work->fails = i == CHILDREN / 2;
        work->endless = self->endless && !work->fails;
        spawn_anywhere(work, &self->seed, &self->group, false);
    }
    if (self->flags & ASYNC_GROUP_COLLECT) {
        AWAIT_TRY(self->next, async_group_next(&self->group));
        CHECK(async_task_take(self->next.out) != ASYNC_EINPROGRESS);
    }
    AWAIT_TRY(self->group);
    ASYNC_FINALLY { AWAIT_DROP(self->group); }
    ASYNC_END;
}

TEST(groups_span_executors_and_end_after_their_children) {
    uint64_t seed = 4;
    start_workers();
    for (unsigned lap = 0; lap < LAPS; lap++) {
        bool aborts = lap & 4;
        parent_t *parent = allocate(sizeof *parent);
        *parent = ASYNC_NEW(parent_t, .seed = test_random(&seed), .flags = lap & 3,
                            .endless = aborts || (lap & ASYNC_GROUP_FAIL_FAST));
        CHECK(async_spawn(workers[lap % WORKERS].executor, &parent->task, &parent->future) == 0);
        if (lap & 8) sched_yield();
        jitter(&seed);
        if (aborts) async_task_abort(&parent->task);
        async_task_join_t join = async_task_join(&parent->task);
        int error = run_alone(&join.future);
        free(parent);
        assert_true(error == ASYNC_EPIPE || (aborts && error == ASYNC_ECANCELED));
        assert_int_equal(unreleased, 0);
    }
    join_workers();
}

typedef struct {
    ASYNC_CORO_VOID;
    async_slab_t slab;
    work_t slots[3];
    async_slab_acquire_t acquire;
    async_group_t group;
    uint64_t seed;
    int served;
} server_t;

ASYNC_FN(server_t) {
    ASYNC_BEGIN;
    ASYNC_TRY(async_slab_init(&self->slab, self->slots, sizeof(work_t), COUNT_OF(self->slots)));
    self->group = async_group(0);
    for (; self->served < 20; self->served++) {
        AWAIT_TRY(self->acquire, async_slab_acquire(&self->slab));
        work_t *work = work_init(self->acquire.out, &self->seed);
        work->hooks = self->slab.hooks;
        spawn_anywhere(work, &self->seed, &self->group, false);
    }
    AWAIT_TRY(self->group);
    CHECK(async_slab_available(&self->slab) == COUNT_OF(self->slots));
    ASYNC_END;
}

TEST(a_slab_gets_its_slots_back_from_other_threads) {
    start_workers();
    for (unsigned lap = 0; lap < LAPS / 10; lap++) {
        server_t *server = allocate(sizeof *server);
        *server = ASYNC_NEW(server_t, .seed = lap);
        assert_int_equal(run_alone(&server->future), 0);
        free(server);
    }
    join_workers();
}

TEST(a_spawn_that_races_with_closing_is_refused_or_dropped) {
    uint64_t seed = 5;
    for (int lap = 0; lap < 100; lap++) {
        worker_t worker;
        worker_start(&worker);
        async_waker_slot_wake(&worker.stop.slot);
        for (int error = 0; !error; jitter(&seed)) {
            work_t *work = work_new(&seed, true);
            async_spawn_options_t options = {.hooks = &work->hooks, .detached = true};
            work->endless = true;
            error = async_spawn_with(worker.executor, &work->task, &work->future, &options);
            if (error) {
                async_context_t cx = async_context_noop();
                assert_int_equal(error, ASYNC_ESHUTDOWN);
                while (async_future_drop(&work->future, &cx) == ASYNC_PENDING) continue;
                free_work(&work->task, work);
            }
            if (unfinished > 100) sched_yield();
        }
        worker_join(&worker);
        assert_int_equal(unfinished, 0);
        assert_int_equal(unreleased, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joins_race_with_aborts_and_the_end),
        cmocka_unit_test(a_task_and_its_hooks_are_free_once_it_is_seen_finished),
        cmocka_unit_test(dropping_a_join_races_with_the_end),
        cmocka_unit_test(groups_span_executors_and_end_after_their_children),
        cmocka_unit_test(a_slab_gets_its_slots_back_from_other_threads),
        cmocka_unit_test(a_spawn_that_races_with_closing_is_refused_or_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
