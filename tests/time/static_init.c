/* SPDX-License-Identifier: MIT */
/* A park, a timer queue and an executor that no code has initialised. */
#include "test.h"
#include <libasync/time.h>

static int64_t clock_ns;

static int64_t board_now(void) { return clock_ns; }

static void board_sleep(int64_t timeout_ns) { clock_ns += timeout_ns; }

static const async_board_t board = {board_now, board_sleep};
static async_board_park_t park = ASYNC_BOARD_PARK_INIT(&board);
static async_timers_t timers = ASYNC_TIMERS_INIT(timers, &park.park);
static async_local_t local = ASYNC_LOCAL_INIT(&timers.park);

TEST(a_static_park_uses_its_board) {
    clock_ns = 5;
    assert_int_equal(async_park_wait(&park.park, 10), 0);
    assert_true(async_park_now(&park.park) == 15);
}

TEST(a_static_queue_is_empty_and_reads_the_inner_clock) {
    clock_ns = 20;
    assert_int_equal(async_timers_count(&timers), 0);
    assert_true(async_timers_next_deadline(&timers) == ASYNC_FOREVER);
    assert_true(async_timers_now(&timers) == 20);
}

TEST(a_static_executor_runs_sleeps_and_closes) {
    async_task_t task = {0};
    async_sleep_t longer = async_sleep(ASYNC_SECONDS(9));
    async_sleep_t shorter = async_sleep(ASYNC_MS(3));
    clock_ns = 100;
    assert_int_equal(async_spawn(&local.executor, &task, &longer.future), 0);
    assert_int_equal(async_local_block_on(&local, &shorter.future), 0);
    assert_true(clock_ns == 100 + ASYNC_MS(3));
    assert_int_equal(async_local_run(&local), 0);
    assert_true(clock_ns == 100 + ASYNC_SECONDS(9));
    assert_true(async_succeeded(&longer));
    assert_int_equal(async_local_close(&local, 0), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_static_park_uses_its_board),
        cmocka_unit_test(a_static_queue_is_empty_and_reads_the_inner_clock),
        cmocka_unit_test(a_static_executor_runs_sleeps_and_closes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
