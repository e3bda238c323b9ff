/* SPDX-License-Identifier: MIT */
/* Dumping a pool that is at work. */
#include "fixture.h"
#include "transcript.h"

TEST(a_stuck_worker_does_not_hold_the_dump_up) {
    async_pool_t *pool = pool_new(1, NULL);
    latch_t stuck = LATCH_INIT, go = LATCH_INIT;
    gate_t gate = ASYNC_NEW(gate_t);
    errand_t waiter = ASYNC_NEW(errand_t, .after = &gate), queued = ASYNC_NEW(errand_t);
    errand_t hog = ASYNC_NEW(errand_t, .raise = &stuck, .block = &go, .block_count = 1);
    SPAWN(&pool->executor, waiter);
    await_waiting(&gate);
    SPAWN(&pool->executor, hog);
    latch_await(&stuck, 1);
    SPAWN(&pool->executor, queued);

    async_pool_dump(pool, transcribe());
    assert_written("3 tasks; polls 2, wakes 0, parks ");
    assert_written("task 1: running\n  errand_t\ntask 2: ready\n  errand_t in ");
    assert_written("task 3: waiting\n  errand_t at ");
    assert_written("\n    gate_t\n");

    latch_raise(&go);
    async_waker_slot_wake(&gate.slot);
    assert_int_equal(async_pool_wait_idle(pool, ASYNC_FOREVER), 0);
    assert_true(async_succeeded(&waiter) && async_succeeded(&queued));
    assert_int_equal(async_pool_counters(pool).wakes, 1);
    pool_free(pool);
}

TEST(dumps_lose_no_task_and_no_wake) {
    enum { COUNT = 100 };
    async_pool_t *pool = pool_new(3, NULL);
    errand_t *errands = allocate(COUNT * sizeof *errands);
    atomic_bool stop = false;
    for (int i = 0; i < COUNT; i++) {
        errands[i] = ASYNC_NEW(errand_t, .naps = i % 30, .spin = &stop);
        SPAWN(&pool->executor, errands[i]);
    }
    for (int round = 0; round < RACE_ROUNDS(100); round++) {
        async_pool_dump(pool, transcribe());
        assert_written("errand_t");
    }
    stop = true;
    assert_int_equal(async_pool_wait_idle(pool, ASYNC_FOREVER), 0);
    for (int i = 0; i < COUNT; i++) assert_true(async_succeeded(&errands[i]));
    pool_free(pool);
    free(errands);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stuck_worker_does_not_hold_the_dump_up),
        cmocka_unit_test(dumps_lose_no_task_and_no_wake),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
