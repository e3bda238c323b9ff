/* SPDX-License-Identifier: MIT */
/* Timers beside a task whose polls are long. */
#include "fixture.h"

typedef struct {
    ASYNC_CORO_VOID;
    int quick_polls, slices;
} work_t;

ASYNC_FN(work_t) {
    ASYNC_BEGIN;
    while (self->quick_polls-- > 0) ASYNC_YIELD;
    for (;; self->slices++) {
        async_virtual_clock_advance(&virtual_clock, ASYNC_MS(20));
        ASYNC_YIELD;
    }
    ASYNC_END;
}

static void start_batched(void) {
    start();
#if ASYNC_HOSTED
    async_timers_batch_clock_reads(&timers);
#endif
}

TEST(a_timeout_ends_in_the_round_after_its_time) {
#ifdef __wasm__
    skip(); /* Its queue leaves the clock to the loop that steps it. */
#endif
    for (int run = 0; run < 40; run++) {
        run % 2 ? start_batched() : (void)start();
        work_t work = ASYNC_NEW(work_t, .quick_polls = run / 2);
        async_timeout_t limit = async_timeout(ASYNC_MS(100), &work.future);
        assert_int_equal(async_local_block_on(&local, &limit.future), ASYNC_ETIMEDOUT);
        assert_in_range(work.slices, 5, 6);
    }
}

TEST(a_duration_has_started_when_its_round_ends) {
    start_batched();
    async_task_t task = {0};
    async_sleep_t sleep = async_sleep(ASYNC_MS(100));
    assert_int_equal(async_spawn(&local.executor, &task, &sleep.future), 0);
    assert_int_equal(async_local_round(&local), 0);
    async_virtual_clock_advance(&virtual_clock, ASYNC_MS(60));
    assert_true(async_timers_next_deadline(&timers) == ASYNC_MS(100));
    assert_int_equal(async_local_close(&local, 0), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_timeout_ends_in_the_round_after_its_time),
        cmocka_unit_test(a_duration_has_started_when_its_round_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
