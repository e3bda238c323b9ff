/* SPDX-License-Identifier: MIT */
/* A loop with no timer. The helper thread has only the real clock, so nothing here is bounded from
 * above except by the test's time limit. */
#include "mock.h"

/* Twenty sleeps share each length. */
static int64_t length_ns(int index) { return ASYNC_MS(1) * (1 + index / 20); }

TEST(one_helper_serves_every_sleep_and_none_ends_early) {
    enum { COUNT = 200 };
    static async_sleep_t sleeps[COUNT];
    static async_task_t tasks[COUNT];
    mock_t mock;
    mock_open(&mock, HELPER_THREAD);
    int64_t start_ns = async_host_now();
    for (int i = 0; i < COUNT; i++) {
        sleeps[i] = async_sleep(length_ns(i));
        mock_spawn(&mock, &tasks[i], &sleeps[i]);
    }
    for (int i = 0; i < COUNT; i++) {
        mock_finish(&mock, &tasks[i]);
        assert_int_equal(async_task_take(&tasks[i]), 0);
        assert_true(async_host_now() - start_ns >= length_ns(i));
    }
    mock_close(&mock);
}

TEST(a_long_sleep_delays_no_other_and_cancels_at_once) {
    async_sleep_t hour = async_sleep(ASYNC_MS(3600000)), moment = async_sleep(ASYNC_MS(1));
    async_sleep_t pause = async_sleep(ASYNC_MS(5));
    async_task_t long_task = {0}, short_task = {0};
    mock_t mock;
    mock_open(&mock, HELPER_THREAD);
    mock_spawn(&mock, &long_task, &hour);
    mock_settle(&mock);
    assert_int_equal(async_block_on(&pause.future), 0);
    assert_int_equal(mock.schedules, 1);

    mock_spawn(&mock, &short_task, &moment);
    mock_finish(&mock, &short_task);
    assert_int_equal(async_task_take(&short_task), 0);
    async_task_abort(&long_task);
    mock_finish(&mock, &long_task);
    assert_int_equal(async_task_take(&long_task), ASYNC_ECANCELED);
    mock_close(&mock);
}

TEST(the_helper_outlives_the_drops_of_its_own_loop) {
    lingerer_t lingerers[2] = {ASYNC_NEW(lingerer_t), ASYNC_NEW(lingerer_t)};
    async_task_t tasks[2] = {0};
    mock_t mocks[2];
    for (int i = 0; i < 2; i++) {
        mock_open(&mocks[i], HELPER_THREAD);
        mock_spawn(&mocks[i], &tasks[i], &lingerers[i]);
        mock_settle(&mocks[i]);
    }
    for (int i = 0; i < 2; i++) {
        assert_false(async_task_is_finished(&tasks[i]));
        mock_close(&mocks[i]);
        assert_true(lingerers[i].tidied);
        assert_int_equal(async_task_take(&tasks[i]), ASYNC_ECANCELED);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_helper_serves_every_sleep_and_none_ends_early),
        cmocka_unit_test(a_long_sleep_delays_no_other_and_cancels_at_once),
        cmocka_unit_test(the_helper_outlives_the_drops_of_its_own_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
