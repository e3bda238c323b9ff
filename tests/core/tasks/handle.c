/* SPDX-License-Identifier: MIT */
/* Joining a task and taking its result. */
#include "fixture.h"

WORLD_TEST(a_join_wakes_only_its_latest_waker) {
    spy_t earlier;
    spy_init(&earlier);
    spawn(a);
    async_task_join_t join = async_task_join(&a->task);
    assert_pending(join, &earlier.cx);
    assert_pending(join, &spy->cx);
    assert_int_equal(earlier.clones, 0);
    job_finish(a, ASYNC_EUSER(7));
    assert_round("a");
    assert_int_equal(earlier.wakes, 0);
    assert_int_equal(spy->wakes, 1);
    assert_ready(join, &spy->cx, ASYNC_EUSER(7));
}

static void log_and_scrub(async_task_t *task, void *data) {
    log_release(task, data);
    ASYNC_CONTAINER_OF(task, job_t, task)->out = -1;
}

static const async_task_hooks_t scrubbing_hooks = {.release = log_and_scrub, .data = &world};

WORLD_TEST(the_output_is_copied_before_the_release) {
    int joined = 0, taken = 0;
    a->waits = b->waits = false;
    SPAWN(a, .hooks = &scrubbing_hooks);
    SPAWN(b, .hooks = &scrubbing_hooks);
    assert_round("ab");
    async_task_join_t join = async_task_join_into(&a->task, a, &joined);
    assert_ready(join, &spy->cx, 0);
    assert_int_equal(async_task_take_into(&b->task, b, &taken), 0);
    assert_int_equal(joined, 'a');
    assert_int_equal(taken, 'b');
    assert_log("~~");
}

WORLD_TEST(a_failed_task_has_no_output) {
    int taken = 0;
    job_finish(a, ASYNC_EPIPE);
    spawn(a);
    assert_int_equal(async_task_take_into(&a->task, a, &taken), ASYNC_EINPROGRESS);
    assert_round("a");
    assert_int_equal(async_task_take_into(&a->task, a, &taken), ASYNC_EPIPE);
    assert_int_equal(taken, 0);
}

WORLD_TEST(the_result_is_taken_once) {
    job_finish(a, ASYNC_EPIPE);
    SPAWN(a, .hooks = &logging_hooks);
    assert_round("a!");
    assert_int_equal(async_task_take(&a->task), ASYNC_EPIPE);
    assert_int_equal(async_task_take(&a->task), ASYNC_ECONSUMED);
    async_task_join_t join = async_task_join(&a->task);
    assert_ready(join, &spy->cx, ASYNC_ECONSUMED);
    async_task_detach(&a->task);
    assert_log("~");
}

WORLD_TEST(joining_a_task_that_was_never_spawned_fails) {
    async_task_join_t join = async_task_join(&a->task);
    assert_ready(join, &spy->cx, ASYNC_EINVAL);
}

WORLD_TEST(a_waiting_join_keeps_the_handle_to_itself) {
    SPAWN(a, .hooks = &logging_hooks);
    async_task_join_t first = async_task_join(&a->task);
    assert_pending(first, &spy->cx);
    async_task_join_t second = async_task_join(&a->task);
    assert_ready(second, &spy->cx, ASYNC_EBUSY);
    second = async_task_join(&a->task);
    assert_dropped(second, &spy->cx, ASYNC_ECANCELED);
    async_task_detach(&a->task);
    job_finish(a, 0);
    assert_round("a!");
    assert_int_equal(async_task_take(&a->task), ASYNC_EBUSY);
    assert_ready(first, &spy->cx, 0);
    assert_log("~");
}

WORLD_TEST(dropping_a_join_at_any_point_detaches) {
    enum { UNPOLLED, WAITING, WOKEN };
    for (int point = UNPOLLED; point <= WOKEN; point++) {
        job_init(a, 'a');
        job_finish(a, ASYNC_EPIPE);
        SPAWN(a, .hooks = &logging_hooks);
        async_task_join_t join = async_task_join(&a->task);
        if (point >= WAITING) assert_pending(join, &spy->cx);
        if (point == WOKEN) assert_int_equal(async_local_round(local), 0);
        assert_dropped(join, &spy->cx, ASYNC_ECANCELED);
        assert_int_equal(spy->clones, 0);
        assert_round("a!~");
        assert_int_equal(spy->wakes, point == WOKEN);
        assert_int_equal(world.unhandled, 1);
        world.unhandled = 0;
    }
}

WORLD_TEST(a_detached_task_can_be_joined_later) {
    SPAWN(a, .detached = true);
    assert_round("a");
    async_task_join_t join = async_task_join(&a->task);
    assert_pending(join, &spy->cx);
    job_finish(a, ASYNC_EPIPE);
    assert_round("a");
    assert_ready(join, &spy->cx, ASYNC_EPIPE);
}

WORLD_TEST(one_task_joins_another) {
    int joined = 0;
    a->yields = 3;
    a->waits = false;
    spawn(a);
    async_task_join_t join = async_task_join_into(&a->task, a, &joined);
    assert_int_equal(async_local_block_on(local, &join.future), 0);
    assert_int_equal(joined, 'a');
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_join_wakes_only_its_latest_waker),
        cmocka_unit_test(the_output_is_copied_before_the_release),
        cmocka_unit_test(a_failed_task_has_no_output),
        cmocka_unit_test(the_result_is_taken_once),
        cmocka_unit_test(joining_a_task_that_was_never_spawned_fails),
        cmocka_unit_test(a_waiting_join_keeps_the_handle_to_itself),
        cmocka_unit_test(dropping_a_join_at_any_point_detaches),
        cmocka_unit_test(a_detached_task_can_be_joined_later),
        cmocka_unit_test(one_task_joins_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
