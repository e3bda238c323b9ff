/* SPDX-License-Identifier: MIT */
/* Spawning on the pool, blocking on it and waiting for it. */
#include "fixture.h"

TEST(a_pool_needs_workers) {
    static async_pool_t pool;
    static async_pool_worker_t worker;
    assert_int_equal(async_pool_init(&pool, &worker, 0, NULL), ASYNC_EINVAL);
    assert_int_equal(async_pool_init(&pool, NULL, 1, NULL), ASYNC_EINVAL);
}

typedef struct {
    ASYNC_CORO(int64_t);
    int fail_with;
    int64_t start_ns;
    async_sleep_t sleep;
} nap_t;

ASYNC_FN(nap_t) {
    ASYNC_BEGIN;
    self->start_ns = async_host_now();
    AWAIT_TRY(self->sleep, async_sleep(ASYNC_MS(2)));
    ASYNC_TRY(self->fail_with);
    ASYNC_RETURN(async_host_now() - self->start_ns);
    ASYNC_END;
}

TEST(block_on_gives_the_result_or_the_error) {
    async_pool_t *pool = pool_new(3, NULL);
    nap_t nap = ASYNC_NEW(nap_t);
    assert_int_equal(async_pool_block_on(pool, &nap.future), 0);
    assert_true(nap.out >= ASYNC_MS(2));
    nap = ASYNC_NEW(nap_t, .fail_with = ASYNC_ECLOSED);
    assert_int_equal(async_pool_block_on(pool, &nap.future), ASYNC_ECLOSED);
    pool_free(pool);
}

TEST(an_earlier_timer_cuts_the_sleep_short) {
    async_pool_t *pool = pool_new(3, NULL);
    async_sleep_t hour = async_sleep(ASYNC_MS(3600000));
    async_task_t task = {0};
    assert_int_equal(async_spawn(&pool->executor, &task, &hour.future), 0);
    errand_t napper = ASYNC_NEW(errand_t, .naps = 20);
    assert_int_equal(async_pool_block_on(pool, &napper.future), 0);
    pool_free(pool);
    assert_int_equal(async_task_take(&task), ASYNC_ECANCELED);
}

/* The children start in one ring, and none ends until each has a thread. */
TEST(every_worker_steals) {
    enum { WORKERS = 6 };
    async_pool_t *pool = pool_new(WORKERS, NULL);
    for (int round = 0; round < 50; round++) {
        latch_t all = LATCH_INIT;
        errand_t children[WORKERS];
        for (int i = 0; i < WORKERS; i++)
            children[i] = ASYNC_NEW(errand_t, .raise = &all, .block = &all, .block_count = WORKERS);
        errand_t parent = ASYNC_NEW(errand_t, .spawn = children, .spawn_count = WORKERS);
        assert_int_equal(async_pool_block_on(pool, &parent.future), 0);
        for (int i = 0; i < WORKERS; i++) assert_int_equal(async_task_wait(&children[i].task), 0);
    }
    pool_free(pool);
}

TEST(a_full_ring_loses_nothing) {
    enum { CHILDREN = 10 * ASYNC__RING_SIZE + 1 };
    for (size_t workers = 1; workers <= 4; workers++) {
        async_pool_t *pool = pool_new(workers, NULL);
        latch_t ran = LATCH_INIT;
        errand_t *children = allocate(CHILDREN * sizeof *children);
        for (int i = 0; i < CHILDREN; i++) children[i] = ASYNC_NEW(errand_t, .raise = &ran);
        errand_t parent = ASYNC_NEW(errand_t, .spawn = children, .spawn_count = CHILDREN);
        SPAWN(&pool->executor, parent);
        assert_int_equal(async_pool_wait_idle(pool, ASYNC_FOREVER), 0);
        assert_int_equal(ran.count, CHILDREN);
        for (int i = 0; i < CHILDREN; i++) assert_int_equal(async_task_take(&children[i].task), 0);
        free(children);
        pool_free(pool);
    }
}

enum { PRODS = 3000, PRODDERS = 3, TARGETS = 4 };

/* Ends when it has seen every prod, so the last wake must not be lost. */
typedef struct {
    ASYNC_FUTURE_VOID;
    async_waker_slot_t slot;
    atomic_int prods, inside;
    uint64_t seed; /* plain: TSan checks that one poll happens before the next */
    async_task_t task;
} target_t;

static async_poll_t target_drop(target_t *self, async_context_t *cx) {
    (void)cx;
    async_waker_slot_remove(&self->slot);
    return ASYNC_READY;
}

static async_poll_t target_poll(target_t *self, async_context_t *cx) {
    CHECK(atomic_fetch_add_explicit(&self->inside, 1, memory_order_relaxed) == 0);
    while (async_waker_slot_register(&self->slot, cx->waker)) {
    }
    bool done = atomic_load_explicit(&self->prods, memory_order_relaxed) == PRODS * PRODDERS;
    if (test_random(&self->seed) % 4 == 0) async_waker_wake_by_ref(cx->waker);
    jitter(&self->seed);
    atomic_fetch_sub_explicit(&self->inside, 1, memory_order_relaxed);
    return done ? target_drop(self, cx) : ASYNC_PENDING;
}

ASYNC_LEAF(target_t, target_poll, target_drop);

typedef struct {
    ASYNC_CORO_VOID;
    target_t *targets;
    int sent;
    async_task_t task;
} prodder_t;

ASYNC_FN(prodder_t) {
    ASYNC_BEGIN;
    for (; self->sent < PRODS * TARGETS; self->sent++) {
        atomic_fetch_add_explicit(&self->targets[self->sent % TARGETS].prods, 1,
                                  memory_order_relaxed);
        async_waker_slot_wake(&self->targets[self->sent % TARGETS].slot);
        ASYNC_YIELD;
    }
    ASYNC_END;
}

TEST(a_task_is_never_on_two_threads_at_once) {
    async_pool_t *pool = pool_new(4, NULL), *other = pool_new(1, NULL);
    target_t targets[TARGETS];
    prodder_t prodders[PRODDERS];
    for (int i = 0; i < TARGETS; i++) {
        targets[i] = ASYNC_NEW(target_t, .seed = (uint64_t)i);
        SPAWN(&pool->executor, targets[i]);
    }
    for (int i = 0; i < PRODDERS; i++) {
        prodders[i] = ASYNC_NEW(prodder_t, .targets = targets);
        SPAWN(i == 0 ? &other->executor : &pool->executor, prodders[i]);
    }
    for (int i = 0; i < TARGETS; i++) assert_int_equal(async_task_wait(&targets[i].task), 0);
    for (int i = 0; i < PRODDERS; i++) assert_int_equal(async_task_wait(&prodders[i].task), 0);
    pool_free(other);
    pool_free(pool);
}

/* Each spawn meets the workers at another point on their way to sleep. */
TEST(wait_idle_never_returns_early) {
    async_pool_t *pool = pool_new(3, NULL);
    uint64_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        errand_t errand = ASYNC_NEW(errand_t);
        SPAWN(&pool->executor, errand);
        jitter(&seed);
        assert_int_equal(async_pool_wait_idle(pool, ASYNC_FOREVER), 0);
        assert_int_equal(async_task_take(&errand.task), 0);
    }
    pool_free(pool);
}

TEST(a_waiting_task_is_not_idleness) {
    async_pool_t *pool = pool_new(2, NULL);
    gate_t gate = ASYNC_NEW(gate_t);
    errand_t waiter = ASYNC_NEW(errand_t, .after = &gate);
    SPAWN(&pool->executor, waiter);
    assert_int_equal(async_pool_wait_idle(pool, ASYNC_MS(5)), ASYNC_EBUSY);
    async_waker_slot_wake(&gate.slot);
    assert_int_equal(async_pool_wait_idle(pool, ASYNC_FOREVER), 0);
    assert_int_equal(async_task_take(&waiter.task), 0);
    pool_free(pool);
}

typedef struct {
    ASYNC_CORO_VOID;
    async_pool_t *pool;
    errand_t inner;
} blocker_t;

ASYNC_FN(blocker_t) {
    ASYNC_BEGIN;
    self->inner = ASYNC_NEW(errand_t);
    CHECK(async_pool_block_on(self->pool, &self->inner.future) == ASYNC_EDEADLK);
    CHECK(async_pool_wait_idle(self->pool, ASYNC_FOREVER) == ASYNC_EDEADLK);
    CHECK(async_pool_close(self->pool, ASYNC_FOREVER) == ASYNC_EDEADLK);
    CHECK(!async_future_is_done(&self->inner.future));
    AWAIT_TRY(self->inner);
    ASYNC_END;
}

TEST(blocking_from_a_task_is_an_error) {
    async_pool_t *pool = pool_new(2, NULL);
    blocker_t blocker = ASYNC_NEW(blocker_t, .pool = pool);
    assert_int_equal(async_block_on(&blocker.future), 0);
    blocker = ASYNC_NEW(blocker_t, .pool = pool);
    assert_int_equal(async_pool_block_on(pool, &blocker.future), 0);
    pool_free(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pool_needs_workers),
        cmocka_unit_test(block_on_gives_the_result_or_the_error),
        cmocka_unit_test(an_earlier_timer_cuts_the_sleep_short),
        cmocka_unit_test(every_worker_steals),
        cmocka_unit_test(a_full_ring_loses_nothing),
        cmocka_unit_test(a_task_is_never_on_two_threads_at_once),
        cmocka_unit_test(wait_idle_never_returns_early),
        cmocka_unit_test(a_waiting_task_is_not_idleness),
        cmocka_unit_test(blocking_from_a_task_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
