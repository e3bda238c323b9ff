/* SPDX-License-Identifier: MIT */
/* A park of the user's as the pool's driver. */
#include "fixture.h"

/* Like a reactor: an event reaches its gate only when someone runs the park. */
typedef struct {
    async_park_t park;
    async_host_park_t host;
    _Atomic(gate_t *) event;
    atomic_int failures;
    unsigned runs; /* plain: TSan checks that one thread at a time is here */
    atomic_int inside;
} driver_t;

static driver_t *driver_of(async_park_t *park) { return ASYNC_CONTAINER_OF(park, driver_t, park); }

static int64_t driver_now(async_park_t *park) {
    return async_park_now(&driver_of(park)->host.park);
}

static void driver_unpark(async_park_t *park) { async_park_unpark(&driver_of(park)->host.park); }

static int driver_park(async_park_t *park, int64_t timeout_ns) {
    driver_t *self = driver_of(park);
    if (self->failures > 0) {
        self->failures--;
        return ASYNC_ENOMEM;
    }
    CHECK(atomic_fetch_add_explicit(&self->inside, 1, memory_order_relaxed) == 0);
    self->runs++;
    int error = async_park_wait(&self->host.park, self->event ? 0 : timeout_ns);
    gate_t *gate = atomic_exchange(&self->event, NULL);
    if (gate) async_waker_slot_wake(&gate->slot);
    atomic_fetch_sub_explicit(&self->inside, 1, memory_order_relaxed);
    return error;
}

static driver_t *driver_new(void) {
    static const async_park_ops_t ops = {driver_now, driver_park, driver_unpark};
    driver_t *self = allocate(sizeof *self);
    self->park.ops = &ops;
    CHECK(async_host_park_init(&self->host) == 0);
    return self;
}

static void driver_free(driver_t *self) {
    async_host_park_close(&self->host);
    free(self);
}

/* Starts `reader`, and sends it an event once it waits. */
static void deliver(async_pool_t *pool, driver_t *driver, errand_t *reader, gate_t *gate) {
    *gate = ASYNC_NEW(gate_t);
    reader->after = gate;
    SPAWN(&pool->executor, *reader);
    await_waiting(gate);
    driver->event = gate;
    driver_unpark(&driver->park);
}

static void deliver_and_wait(async_pool_t *pool, driver_t *driver) {
    gate_t gate;
    errand_t reader = ASYNC_NEW(errand_t);
    deliver(pool, driver, &reader, &gate);
    assert_int_equal(async_task_wait(&reader.task), 0);
}

TEST(the_driver_is_handed_on_by_each_worker_that_gets_stuck) {
    enum { WORKERS = 4 };
    driver_t *driver = driver_new();
    async_pool_t *pool = pool_new(WORKERS, &driver->park);
    for (int round = 0; round < 30; round++) {
        latch_t stuck = LATCH_INIT;
        gate_t gates[WORKERS];
        errand_t readers[WORKERS];
        for (int i = 0; i < WORKERS; i++) {
            readers[i] =
                ASYNC_NEW(errand_t, .raise = &stuck, .block = &stuck, .block_count = WORKERS);
            deliver(pool, driver, &readers[i], &gates[i]);
            latch_await(&stuck, i + 1);
        }
        for (int i = 0; i < WORKERS; i++) assert_int_equal(async_task_wait(&readers[i].task), 0);
    }
    pool_free(pool);
    driver_free(driver);
}

TEST(a_busy_worker_runs_the_driver) {
    driver_t *driver = driver_new();
    async_pool_t *pool = pool_new(1, &driver->park);
    atomic_bool over = false;
    errand_t busy = ASYNC_NEW(errand_t, .spin = &over);
    SPAWN(&pool->executor, busy);
    for (int round = 0; round < 10; round++) deliver_and_wait(pool, driver);
    pool_free(pool);
    driver_free(driver);
}

TEST(a_driver_that_fails_is_tried_again) {
    driver_t *driver = driver_new();
    driver->failures = 3;
    async_pool_t *pool = pool_new(2, &driver->park);
    deliver_and_wait(pool, driver);
    errand_t napper = ASYNC_NEW(errand_t, .naps = 3);
    assert_int_equal(async_pool_block_on(pool, &napper.future), 0);
    pool_free(pool);
    assert_int_equal(driver->failures, 0);
    driver_free(driver);
}

typedef struct {
    ASYNC_CORO_VOID;
    async_virtual_clock_t *clock;
    int slices;
} slow_t;

ASYNC_FN(slow_t) {
    ASYNC_BEGIN;
    for (;; self->slices++) {
        async_virtual_clock_advance(self->clock, ASYNC_MS(20));
        ASYNC_YIELD;
    }
    ASYNC_END;
}

TEST(long_polls_do_not_keep_the_only_worker_from_the_timers) {
    async_virtual_clock_t clock;
    async_virtual_clock_init(&clock);
    async_pool_t *pool = pool_new(1, &clock.park);
    slow_t slow = ASYNC_NEW(slow_t, .clock = &clock);
    async_timeout_t limit = async_timeout(ASYNC_MS(100), &slow.future);
    assert_int_equal(async_pool_block_on(pool, &limit.future), ASYNC_ETIMEDOUT);
    assert_in_range(slow.slices, 5, 6);
    pool_free(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_driver_is_handed_on_by_each_worker_that_gets_stuck),
        cmocka_unit_test(a_busy_worker_runs_the_driver),
        cmocka_unit_test(a_driver_that_fails_is_tried_again),
        cmocka_unit_test(long_polls_do_not_keep_the_only_worker_from_the_timers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
