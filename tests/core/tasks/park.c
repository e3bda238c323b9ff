/* SPDX-License-Identifier: MIT */
/* The board park, on a pretend board whose sleep is where interrupts arrive. */
#include "fixture.h"

static async_board_park_t park;
static int64_t clock_ns, slept_ns;
static int sleeps;
static void (*interrupt)(void);

static int64_t board_now(void) { return clock_ns; }

static void board_sleep(int64_t timeout_ns) {
    sleeps++;
    slept_ns = timeout_ns;
    if (interrupt) interrupt();
}

static void power_on(void) {
    static const async_board_t board = {board_now, board_sleep};
    async_board_park_init(&park, &board);
    sleeps = 0;
    interrupt = NULL;
}

TEST(the_clock_is_the_boards_or_stands_at_zero) {
    static const async_board_t clockless = {.sleep = board_sleep};
    power_on();
    clock_ns = ASYNC_SECONDS(5);
    assert_true(async_park_now(&park.park) == ASYNC_SECONDS(5));
    async_board_park_init(&park, &clockless);
    assert_true(async_park_now(&park.park) == 0);
}

TEST(the_whole_timeout_goes_to_the_board) {
    power_on();
    assert_int_equal(async_park_wait(&park.park, 0), 0);
    assert_int_equal(sleeps, 0);
    assert_int_equal(async_park_wait(&park.park, ASYNC_SECONDS(3600)), 0);
    assert_int_equal(sleeps, 1);
    assert_true(slept_ns == ASYNC_SECONDS(3600));
}

TEST(an_early_unpark_ends_the_next_sleep_only) {
    power_on();
    async_park_unpark(&park.park);
    async_park_unpark(&park.park);
    assert_int_equal(async_park_wait(&park.park, ASYNC_FOREVER), 0);
    assert_int_equal(sleeps, 0);
    assert_int_equal(async_park_wait(&park.park, ASYNC_FOREVER), 0);
    assert_int_equal(sleeps, 1);
}

static void finish_a_in_the_third_sleep(void) {
    if (sleeps == 3) job_finish(a, 0);
}

WORLD_TEST(an_executor_sleeps_tickless_until_an_interrupt_wakes_a_task) {
    power_on();
    interrupt = finish_a_in_the_third_sleep;
    async_local_init(local, &park.park);
    assert_int_equal(async_local_block_on(local, &a->future), 0);
    assert_log("aa");
    assert_int_equal(sleeps, 3);
    assert_true(slept_ns == ASYNC_FOREVER);
}

WORLD_TEST(a_wake_between_the_check_and_the_sleep_is_not_lost) {
    power_on();
    async_local_init(local, &park.park);
    spawn(a);
    assert_round("a");
    assert_false(async_local_has_ready(local));
    job_wake(a);
    assert_int_equal(async_park_wait(&park.park, ASYNC_FOREVER), 0);
    assert_int_equal(sleeps, 0);
    assert_round("a");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_clock_is_the_boards_or_stands_at_zero),
        cmocka_unit_test(the_whole_timeout_goes_to_the_board),
        cmocka_unit_test(an_early_unpark_ends_the_next_sleep_only),
        cmocka_unit_test(an_executor_sleeps_tickless_until_an_interrupt_wakes_a_task),
        cmocka_unit_test(a_wake_between_the_check_and_the_sleep_is_not_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
