/* SPDX-License-Identifier: MIT */
/* One thread, with the loop's timer on a virtual clock. */
#include "mock.h"
#include "script.h"

static mock_t mock;

static int open_loop(void **state) {
    (void)state;
    mock_open(&mock, LOOP_TIMER);
    return 0;
}

static int close_loop(void **state) {
    (void)state;
    mock_close(&mock);
    return 0;
}

/* Yields for ever, calling `each` from every poll. */
typedef struct {
    ASYNC_CORO_VOID;
    void (*each)(async_foreign_t *foreign);
    int polls;
} spinner_t;

ASYNC_FN(spinner_t) {
    ASYNC_BEGIN;
    for (;;) {
        self->polls++;
        if (self->each) self->each(mock.foreign);
        ASYNC_YIELD;
    }
    ASYNC_END;
}

TEST(bad_operations_are_refused) {
    static async_foreign_t foreign;
    const async_foreign_ops_t no_schedule = {.set_timer = mock_set_timer};
    const async_foreign_ops_t clock_alone = {.schedule = mock_schedule, .now = mock_now};
    assert_int_equal(async_foreign_register(&foreign, NULL, NULL), ASYNC_EINVAL);
    assert_int_equal(async_foreign_register(&foreign, &no_schedule, NULL), ASYNC_EINVAL);
    assert_int_equal(async_foreign_register(&foreign, &clock_alone, NULL), ASYNC_EINVAL);
}

TEST(wakes_coalesce_and_an_idle_loop_is_left_alone) {
    script_t scripts[3] = {0};
    scripted_t leaves[3];
    async_task_t tasks[3] = {0};
    assert_int_equal(mock.schedules, 0);
    for (int i = 0; i < 3; i++) {
        leaves[i] = scripted(&scripts[i]);
        mock_spawn(&mock, &tasks[i], &leaves[i]);
    }
    assert_int_equal(scripts[0].polls, 0);
    mock_settle(&mock);
    assert_int_equal(mock.schedules, 1);

    for (int i = 0; i < 3; i++) script_succeed(&scripts[i], i);
    mock_settle(&mock);
    assert_int_equal(mock.schedules, 2);
    assert_int_equal(mock.timer_sets, 0);
    for (int i = 0; i < 3; i++) assert_int_equal(async_task_take(&tasks[i]), 0);
}

static void assert_one_poll_a_dispatch(void (*each)(async_foreign_t *foreign)) {
    spinner_t spinner = ASYNC_NEW(spinner_t, .each = each);
    async_task_t task = {0};
    mock_spawn(&mock, &task, &spinner);
    for (int i = 1; i <= 100; i++) {
        mock_dispatch(&mock);
        assert_int_equal(spinner.polls, i);
    }
    async_task_abort(&task);
    mock_settle(&mock);
    assert_int_equal(async_task_take(&task), ASYNC_ECANCELED);
}

TEST(a_busy_task_does_not_starve_the_loop) { assert_one_poll_a_dispatch(NULL); }

TEST(nested_calls_are_harmless) {
    assert_one_poll_a_dispatch(async_foreign_dispatch);
    assert_one_poll_a_dispatch(async_foreign_timer_fired);
}

TEST(an_unasked_dispatch_schedules_nothing) {
    async_foreign_dispatch(mock.foreign);
    assert_int_equal(mock.schedules, 0);
}

TEST(sleeps_end_on_time_in_any_order) {
    async_sleep_t late = async_sleep(ASYNC_MS(500)), soon = async_sleep(ASYNC_MS(10));
    async_task_t late_task = {0}, soon_task = {0};
    mock_spawn(&mock, &late_task, &late);
    mock_settle(&mock);
    mock_spawn(&mock, &soon_task, &soon);
    mock_finish(&mock, &soon_task);
    assert_int_equal(mock.now_ns, ASYNC_MS(10));
    mock_finish(&mock, &late_task);
    assert_int_equal(mock.now_ns, ASYNC_MS(500));
    assert_int_equal(mock.timer_ns, ASYNC_FOREVER);
}

TEST(a_timer_that_fires_early_is_set_again) {
    async_sleep_t sleep = async_sleep(ASYNC_MS(10));
    async_task_t task = {0};
    mock_spawn(&mock, &task, &sleep);
    mock_settle(&mock);
    mock.now_ns = mock.timer_ns - 1;
    mock_fire(&mock);
    mock_settle(&mock);
    assert_false(async_task_is_finished(&task));
    assert_int_equal(mock.timer_ns, mock.now_ns + 1);
    mock_finish(&mock, &task);
    assert_int_equal(mock.now_ns, ASYNC_MS(10));
}

TEST(a_busy_task_neither_resets_nor_starves_the_timer) {
    async_sleep_t sleep = async_sleep(ASYNC_MS(10));
    spinner_t spinner = ASYNC_NEW(spinner_t);
    async_task_t sleeping = {0}, spinning = {0};
    mock_spawn(&mock, &sleeping, &sleep);
    mock_spawn(&mock, &spinning, &spinner);
    for (; mock.now_ns < 100; mock.now_ns++) mock_dispatch(&mock);
    assert_int_equal(mock.timer_sets, 1);
    mock.now_ns = ASYNC_MS(10);
    mock_dispatch(&mock);
    assert_int_equal(async_task_take(&sleeping), 0);
    async_task_abort(&spinning);
    mock_finish(&mock, &spinning);
}

TEST(cancelling_the_last_sleep_clears_the_timer) {
    async_sleep_t sleep = async_sleep(ASYNC_MS(30000));
    async_task_t task = {0};
    mock_spawn(&mock, &task, &sleep);
    mock_settle(&mock);
    assert_in_range(mock.timer_ns, 1, ASYNC_MS(30000));
    async_task_abort(&task);
    mock_settle(&mock);
    assert_int_equal(async_task_take(&task), ASYNC_ECANCELED);
    assert_int_equal(mock.timer_ns, ASYNC_FOREVER);
}

TEST(unregistering_waits_for_a_slow_drop_without_spinning) {
    script_t script = {.slow_drop = true};
    scripted_t leaf = scripted(&script);
    async_sleep_t refused = async_sleep(0);
    async_task_t task = {0}, other = {0};
    mock_spawn(&mock, &task, &leaf);
    mock_settle(&mock);
    async_foreign_unregister(mock.foreign);
    mock_dispatch(&mock);
    async_foreign_unregister(mock.foreign);
    assert_int_equal(mock.owed, 0);
    assert_int_equal(async_spawn(&mock.foreign->executor, &other, &refused.future),
                     ASYNC_ESHUTDOWN);

    script_release(&script);
    mock_settle(&mock);
    assert_null(mock.foreign);
    assert_script_dropped(script);
    assert_int_equal(async_task_take(&task), ASYNC_ECANCELED);
}

TEST(a_drop_may_sleep) {
    lingerer_t lingerer = ASYNC_NEW(lingerer_t);
    async_task_t task = {0};
    mock_spawn(&mock, &task, &lingerer);
    mock_settle(&mock);
    async_foreign_unregister(mock.foreign);
    mock_finish(&mock, &task);
    assert_true(lingerer.tidied);
    assert_int_equal(mock.now_ns, ASYNC_MS(1));
    assert_null(mock.foreign);
}

TEST(a_task_spawned_after_unregistering_is_dropped_unpolled) {
    spinner_t spinner = ASYNC_NEW(spinner_t);
    async_task_t task = {0};
    async_foreign_unregister(mock.foreign);
    mock_spawn(&mock, &task, &spinner);
    mock_settle(&mock);
    assert_int_equal(spinner.polls, 0);
    assert_int_equal(async_task_take(&task), ASYNC_ECANCELED);
}

static void unregister_on_completion(async_task_t *task, void *foreign) {
    (void)task;
    async_foreign_unregister(foreign);
}

TEST(the_last_task_may_unregister) {
    const async_task_hooks_t hooks = {.complete = unregister_on_completion, .data = mock.foreign};
    const async_spawn_options_t options = {.hooks = &hooks};
    async_sleep_t sleep = async_sleep(0);
    async_task_t task = {0};
    assert_int_equal(async_spawn_with(&mock.foreign->executor, &task, &sleep.future, &options), 0);
    mock_settle(&mock);
    assert_null(mock.foreign);
    assert_int_equal(async_task_take(&task), 0);
}

TEST(nothing_is_called_after_the_release) {
    static async_foreign_t kept;
    const async_foreign_ops_t ops = {.schedule = mock_schedule, .set_timer = mock_set_timer};
    assert_int_equal(async_foreign_register(&kept, &ops, &mock), 0);
    async_foreign_unregister(&kept);
    assert_int_equal(mock.owed--, 1);
    async_foreign_dispatch(&kept);

    async_foreign_timer_fired(&kept);
    async_foreign_unregister(&kept);
    async_foreign_dispatch(&kept);
    assert_int_equal(mock.schedules, 1);
}

#define LOOP_TEST(name) cmocka_unit_test_setup_teardown(name, open_loop, close_loop)

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_operations_are_refused),
        LOOP_TEST(wakes_coalesce_and_an_idle_loop_is_left_alone),
        LOOP_TEST(a_busy_task_does_not_starve_the_loop),
        LOOP_TEST(nested_calls_are_harmless),
        LOOP_TEST(an_unasked_dispatch_schedules_nothing),
        LOOP_TEST(sleeps_end_on_time_in_any_order),
        LOOP_TEST(a_timer_that_fires_early_is_set_again),
        LOOP_TEST(a_busy_task_neither_resets_nor_starves_the_timer),
        LOOP_TEST(cancelling_the_last_sleep_clears_the_timer),
        LOOP_TEST(unregistering_waits_for_a_slow_drop_without_spinning),
        LOOP_TEST(a_drop_may_sleep),
        LOOP_TEST(a_task_spawned_after_unregistering_is_dropped_unpolled),
        LOOP_TEST(the_last_task_may_unregister),
        LOOP_TEST(nothing_is_called_after_the_release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
