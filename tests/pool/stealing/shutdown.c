/* SPDX-License-Identifier: MIT */
/* Closing the pool, and freeing things the moment that is allowed. */
#include "fixture.h"

TEST(a_closed_pool_refuses_work) {
    async_pool_t *pool = pool_new(2, NULL);
    errand_t errand = ASYNC_NEW(errand_t);
    assert_int_equal(async_pool_close(pool, ASYNC_FOREVER), 0);
    assert_int_equal(async_spawn(&pool->executor, &errand.task, &errand.future), ASYNC_ESHUTDOWN);
    assert_int_equal(async_pool_block_on(pool, &errand.future), ASYNC_ESHUTDOWN);
    assert_false(async_future_is_done(&errand.future));
    assert_int_equal(async_pool_wait_idle(pool, 0), 0);
    pool_free(pool);
}

/* Waits for ever. Its drop wakes and aborts its neighbour, tries a spawn, and needs the timers. */
typedef struct meddler {
    ASYNC_CORO_VOID;
    struct meddler *neighbour;
    gate_t gate;
    int drops, spawn_error;
    errand_t child;
    async_sleep_t sleep;
    async_task_t task;
} meddler_t;

ASYNC_FN(meddler_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->gate);
    ASYNC_FINALLY {
        self->drops++;
        async_task_abort(&self->neighbour->task);
        async_waker_slot_wake(&self->neighbour->gate.slot);
        self->child = ASYNC_NEW(errand_t);
        self->spawn_error = async_spawn(cx->executor, &self->child.task, &self->child.future);
        AWAIT(self->sleep, async_sleep(ASYNC_MS(1)));
    }
    ASYNC_END;
}

TEST(drops_may_wake_abort_spawn_and_sleep) {
    enum { COUNT = 300 };
    async_pool_t *pool = pool_new(4, NULL);
    meddler_t *all = allocate(COUNT * sizeof *all);
    for (int i = 0; i < COUNT; i++)
        all[i] =
            ASYNC_NEW(meddler_t, .neighbour = &all[(i + 1) % COUNT], .gate = ASYNC_NEW(gate_t));
    for (int i = 0; i < COUNT; i++) SPAWN(&pool->executor, all[i]);
    pool_free(pool);
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(all[i].drops, 1);
        assert_int_equal(all[i].spawn_error, ASYNC_ESHUTDOWN);
        assert_true(async_succeeded(&all[i].sleep));
        assert_int_equal(async_task_take(&all[i].task), ASYNC_ECANCELED);
        assert_false(async_waker_slot_is_waiting(&all[i].gate.slot));
    }
    free(all);
}

/* The task joins a worker's list only after the close has been through them all. */
TEST(a_task_whose_first_poll_outlasts_the_close_is_dropped) {
    async_pool_t *pool = pool_new(2, NULL);
    latch_t stuck = LATCH_INIT, go = LATCH_INIT;
    errand_t hog = ASYNC_NEW(errand_t, .raise = &stuck, .block = &go, .block_count = 1);
    async_pending_t never = async_pending();
    async_join_t both = async_join(async_futures2(&hog.future, &never.future), ASYNC_JOIN_ALL);
    async_task_t task = {0};
    assert_int_equal(async_spawn(&pool->executor, &task, &both.future), 0);
    latch_await(&stuck, 1);
    assert_int_equal(async_pool_close(pool, 0), ASYNC_EBUSY);
    latch_raise(&go);
    pool_free(pool);
    assert_int_equal(never.error, ASYNC_ECANCELED);
}

TEST(a_timed_close_says_busy_while_a_worker_is_stuck) {
    async_pool_t *pool = pool_new(2, NULL);
    latch_t stuck = LATCH_INIT, go = LATCH_INIT;
    gate_t never = ASYNC_NEW(gate_t);
    errand_t hog = ASYNC_NEW(errand_t, .raise = &stuck, .block = &go, .block_count = 1);
    errand_t waiter = ASYNC_NEW(errand_t, .after = &never), late = ASYNC_NEW(errand_t);
    SPAWN(&pool->executor, hog);
    SPAWN(&pool->executor, waiter);
    latch_await(&stuck, 1);
    assert_int_equal(async_pool_close(pool, ASYNC_MS(2)), ASYNC_EBUSY);
    assert_int_equal(async_pool_block_on(pool, &late.future), ASYNC_ESHUTDOWN);
    assert_int_equal(async_task_wait(&waiter.task), ASYNC_ECANCELED);
    assert_int_equal(async_pool_close(pool, 0), ASYNC_EBUSY);
    latch_raise(&go);
    pool_free(pool);
    assert_int_equal(async_task_take(&hog.task), 0);
}

typedef struct {
    ASYNC_CORO_VOID;
    gate_t gate;
    async_task_t task;
} lingerer_t;

ASYNC_FN(lingerer_t) {
    ASYNC_BEGIN;
    ASYNC_FINALLY { AWAIT(self->gate); }
    ASYNC_END;
}

TEST(a_timed_close_says_busy_while_a_drop_is_pending) {
    async_pool_t *pool = pool_new(2, NULL);
    lingerer_t lingerer = ASYNC_NEW(lingerer_t, .gate = ASYNC_NEW(gate_t));
    SPAWN(&pool->executor, lingerer);
    assert_int_equal(async_pool_close(pool, ASYNC_MS(2)), ASYNC_EBUSY);
    async_waker_slot_wake(&lingerer.gate.slot);
    pool_free(pool);
    assert_true(async_succeeded(&lingerer.gate));
}

static void release_slowly(async_task_t *task, void *latches) {
    free(ASYNC_CONTAINER_OF(task, errand_t, task));
    latch_raise(latches);
    latch_await((latch_t *)latches + 1, 1);
}

TEST(a_timed_close_says_busy_while_a_hook_runs) {
    async_pool_t *pool = pool_new(2, NULL);
    latch_t latches[2] = {LATCH_INIT, LATCH_INIT};
    async_task_hooks_t hooks = {.release = release_slowly, .data = latches};
    async_spawn_options_t options = {.hooks = &hooks, .detached = true};
    errand_t *errand = allocate(sizeof *errand);
    *errand = ASYNC_NEW(errand_t);
    CHECK(async_spawn_with(&pool->executor, &errand->task, &errand->future, &options) == 0);
    latch_await(&latches[0], 1);
    assert_int_equal(async_pool_close(pool, ASYNC_MS(2)), ASYNC_EBUSY);
    latch_raise(&latches[1]);
    pool_free(pool);
}

typedef struct {
    async_pool_t *pool;
    latch_t started;
    atomic_int admitted, released;
} race_t;

static void release_counted(async_task_t *task, void *data) {
    free(ASYNC_CONTAINER_OF(task, errand_t, task));
    ((race_t *)data)->released++;
}

static void *spawn_until_refused(void *data) {
    const async_spawn_options_t options = {.hooks = data, .detached = true};
    race_t *race = options.hooks->data;
    latch_raise(&race->started);
    for (int i = 0; i < 200; i++) {
        errand_t *errand = allocate(sizeof *errand);
        *errand = ASYNC_NEW(errand_t, .naps = i % 2 * 1000000);
        int error =
            async_spawn_with(&race->pool->executor, &errand->task, &errand->future, &options);
        if (error) {
            CHECK(error == ASYNC_ESHUTDOWN);
            free(errand);
            break;
        }
        race->admitted++;
    }
    return NULL;
}

TEST(a_spawn_that_races_close_is_refused_or_dropped) {
    for (uint64_t seed = 0, round = 0; round < 60; round++) {
        race_t race = {.pool = pool_new(1 + (size_t)round % 3, NULL), .started = LATCH_INIT};
        async_task_hooks_t hooks = {.release = release_counted, .data = &race};
        pthread_t threads[2];
        for (int i = 0; i < 2; i++)
            CHECK(pthread_create(&threads[i], NULL, spawn_until_refused, &hooks) == 0);
        latch_await(&race.started, 1);
        jitter(&seed);
        assert_int_equal(async_pool_close(race.pool, ASYNC_FOREVER), 0);
        int released = race.released;
        for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
        assert_int_equal(race.admitted, released);
        free(race.pool);
    }
}

static void *open_gate(void *gate) {
    async_waker_slot_wake(&((gate_t *)gate)->slot);
    return NULL;
}

TEST(the_pool_is_free_while_its_last_waker_still_runs) {
    for (int round = 0; round < 100; round++) {
        async_pool_t *pool = pool_new(2, NULL);
        gate_t *gate = allocate(sizeof *gate);
        async_task_t *task = allocate(sizeof *task);
        pthread_t thread;
        *gate = ASYNC_NEW(gate_t);
        assert_int_equal(async_spawn(&pool->executor, task, &gate->future), 0);
        CHECK(pthread_create(&thread, NULL, open_gate, gate) == 0);
        assert_int_equal(async_task_wait(task), 0);
        free(task);
        free(gate);
        pool_free(pool);
        pthread_join(thread, NULL);
    }
}

static void *wait_idle(void *pool) {
    CHECK(async_pool_wait_idle(pool, ASYNC_FOREVER) == 0);
    return NULL;
}

TEST(closing_ends_another_threads_wait) {
    for (int round = 0; round < 50; round++) {
        async_pool_t *pool = pool_new(2, NULL);
        errand_t napper = ASYNC_NEW(errand_t, .naps = 1000000);
        pthread_t thread;
        SPAWN(&pool->executor, napper);
        CHECK(pthread_create(&thread, NULL, wait_idle, pool) == 0);
        assert_int_equal(async_pool_close(pool, ASYNC_FOREVER), 0);
        pthread_join(thread, NULL);
        assert_int_equal(async_task_take(&napper.task), ASYNC_ECANCELED);
        free(pool);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_closed_pool_refuses_work),
        cmocka_unit_test(drops_may_wake_abort_spawn_and_sleep),
        cmocka_unit_test(a_task_whose_first_poll_outlasts_the_close_is_dropped),
        cmocka_unit_test(a_timed_close_says_busy_while_a_worker_is_stuck),
        cmocka_unit_test(a_timed_close_says_busy_while_a_drop_is_pending),
        cmocka_unit_test(a_timed_close_says_busy_while_a_hook_runs),
        cmocka_unit_test(a_spawn_that_races_close_is_refused_or_dropped),
        cmocka_unit_test(the_pool_is_free_while_its_last_waker_still_runs),
        cmocka_unit_test(closing_ends_another_threads_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
