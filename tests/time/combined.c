/* SPDX-License-Identifier: MIT */
/* Combinators together with timers and tasks, on the virtual clock. */
#include "fixture.h"

TEST(a_window_of_two_slides_instead_of_running_in_batches) {
    start();
    async_sleep_t sleeps[] = {async_sleep(ASYNC_MS(10)), async_sleep(ASYNC_MS(100)),
                              async_sleep(ASYNC_MS(10)), async_sleep(ASYNC_MS(100))};
    async_join_node_t nodes[4];
    async_join_many_t join = async_join_windowed(
        async_join_many(async_futures_array(sleeps, 4), nodes, ASYNC_JOIN_ALL), 2);
    assert_int_equal(async_local_block_on(&local, &join.future), 0);
    assert_int_equal(join.out, 4);
    assert_now(ASYNC_MS(120));
    assert_int_equal(async_local_close(&local, 0), 0);
    assert_nothing_left();
}

TEST(a_select_over_task_joins_leaves_the_loser_running) {
    start();
    async_sleep_t sleeps[] = {async_sleep(ASYNC_MS(100)), async_sleep(ASYNC_MS(10))};
    async_task_t tasks[2] = {0};
    async_task_join_t joins[2];
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(async_spawn(&local.executor, &tasks[i], &sleeps[i].future), 0);
        joins[i] = async_task_join(&tasks[i]);
    }
    async_select_t select = async_select(async_futures_array(joins, 2));
    assert_int_equal(async_local_block_on(&local, &select.future), 0);
    assert_int_equal(select.out, 1);
    assert_now(ASYNC_MS(10));
    assert_false(async_task_is_finished(&tasks[0]));

    joins[0] = async_task_join(&tasks[0]);
    assert_int_equal(async_local_block_on(&local, &joins[0].future), 0);
    assert_now(ASYNC_MS(100));
    assert_int_equal(async_local_close(&local, 0), 0);
    assert_nothing_left();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_window_of_two_slides_instead_of_running_in_batches),
        cmocka_unit_test(a_select_over_task_joins_leaves_the_loser_running),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
