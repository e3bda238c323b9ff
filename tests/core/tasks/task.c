/* SPDX-License-Identifier: MIT */
/* Spawning, aborting and detaching tasks, and their hooks. */
#include "fixture.h"
#include "panic.h"

WORLD_TEST(a_task_runs_only_in_a_round_and_only_when_woken) {
    spawn(a);
    assert_log("");
    assert_round("a");
    assert_round("");
    assert_false(async_task_is_finished(&a->task));
    job_finish(a, 0);
    assert_round("a");
    assert_true(async_task_is_finished(&a->task));
    assert_false(async_task_is_aborted(&a->task));
}

static void spawn_b_here(job_t *self, async_context_t *cx) {
    self->result = async_spawn(cx->executor, &b->task, &b->future);
    self->waits = false;
}

WORLD_TEST(a_task_spawns_on_the_current_executor) {
    a->on_poll = spawn_b_here;
    spawn(a);
    assert_round("a");
    assert_round("b");
    assert_ptr_equal(b->task.executor, executor);
}

WORLD_TEST(spawning_without_an_executor_fails) {
    a->on_poll = spawn_b_here;
    assert_ready(*a, &spy->cx, ASYNC_ENOEXECUTOR);
    assert_int_equal(async_task_take(&b->task), ASYNC_EINVAL);
}

WORLD_TEST(spawning_a_live_task_panics) {
    spawn(a);
    assert_panics("live task", spawn(a));
    assert_round("a");
    async_task_abort(&a->task);
    assert_panics("live task", spawn(a));
}

WORLD_TEST(a_finished_task_can_be_spawned_again) {
    spawn(a);
    async_task_abort(&a->task);
    assert_round("A");
    b->waits = false;
    assert_int_equal(async_spawn(executor, &a->task, &b->future), 0);
    assert_false(async_task_is_finished(&a->task));
    assert_false(async_task_is_aborted(&a->task));
    assert_round("b");
    assert_int_equal(async_task_take(&a->task), 0);
}

WORLD_TEST(an_abort_before_the_first_poll_drops_unpolled) {
    spawn(a);
    async_task_abort(&a->task);
    async_task_abort(&a->task);
    assert_true(async_task_is_aborted(&a->task));
    assert_round("A");
    assert_int_equal(async_task_take(&a->task), ASYNC_ECANCELED);
}

WORLD_TEST(an_aborted_task_finishes_only_when_its_drop_has) {
    a->slow_drop = true;
    SPAWN(a, .hooks = &logging_hooks);
    assert_round("a");
    async_task_abort(&a->task);
    assert_round("A");
    async_task_abort(&a->task);
    assert_round("");
    assert_int_equal(async_task_take(&a->task), ASYNC_EINPROGRESS);
    job_finish(a, 0);
    assert_round("A!");
    assert_int_equal(async_task_take(&a->task), ASYNC_ECANCELED);
    assert_log("~");
}

WORLD_TEST(aborting_a_finished_or_zeroed_task_does_nothing) {
    a->waits = false;
    spawn(a);
    assert_round("a");
    async_task_abort(&a->task);
    async_task_abort(&b->task);
    async_task_detach(&b->task);
    assert_round("");
    assert_false(async_task_is_aborted(&a->task));
    assert_false(async_task_is_aborted(&b->task));
    assert_false(async_task_is_finished(&b->task));
    assert_int_equal(async_task_take(&a->task), 0);
}

static void abort_self(job_t *self, async_context_t *cx) {
    (void)cx;
    async_task_abort(&self->task);
}

WORLD_TEST(a_task_can_abort_itself) {
    a->on_poll = abort_self;
    spawn(a);
    assert_round("a");
    assert_round("A");
}

WORLD_TEST(an_abort_during_the_last_poll_keeps_the_result) {
    a->on_poll = abort_self;
    a->waits = false;
    SPAWN(a, .hooks = &logging_hooks);
    assert_int_equal(async_local_run(local), 0);
    assert_int_equal(async_task_take(&a->task), 0);
    assert_log("a!~");
}

WORLD_TEST(release_waits_for_both_the_task_and_the_handle) {
    a->waits = false;
    SPAWN(a, .hooks = &logging_hooks);
    SPAWN(b, .hooks = &logging_hooks);
    async_task_detach(&b->task);
    assert_round("a!b");
    async_task_detach(&a->task);
    async_task_detach(&a->task);
    assert_log("~");
    job_finish(b, 0);
    assert_round("b!~");
}

WORLD_TEST(a_detached_tasks_error_reaches_the_hook_once) {
    job_finish(a, ASYNC_EUSER(1));
    job_finish(b, ASYNC_EUSER(2));
    SPAWN(a, .detached = true);
    spawn(b);
    assert_round("ab");
    assert_int_equal(world.unhandled, 1);
    assert_int_equal(world.unhandled_error, ASYNC_EUSER(1));
    assert_string_equal(world.unhandled_name, "job_t");
    async_task_detach(&a->task);
    async_task_detach(&b->task);
    assert_int_equal(world.unhandled, 2);
    assert_int_equal(world.unhandled_error, ASYNC_EUSER(2));
    world.unhandled = 0;
}

WORLD_TEST(cancellation_is_unhandled_only_if_nobody_asked_for_it) {
    SPAWN(a, .detached = true);
    SPAWN(b, .detached = true);
    async_task_abort(&a->task);
    assert_round("Ab");
    assert_int_equal(world.unhandled, 0);
    job_finish(b, ASYNC_ECANCELED);
    assert_round("b");
    assert_int_equal(world.unhandled, 1);
    world.unhandled = 0;
}

static async_task_hooks_t short_lived_hooks;

static void reuse_hooks(const char *name, int error) {
    (void)name;
    (void)error;
    assert_true(async_task_is_finished(&a->task));
    short_lived_hooks = logging_hooks;
}

/* With no release hook a finished task is free, and so are hooks that were stored beside it. */
WORLD_TEST(hooks_are_not_read_once_the_task_is_free) {
    short_lived_hooks = (async_task_hooks_t){.complete = log_complete, .data = &world};
    async_unhandled_set_hook(reuse_hooks);
    job_finish(a, ASYNC_EUSER(1));
    SPAWN(a, .hooks = &short_lived_hooks, .detached = true);
    assert_round("a!");
    assert_non_null(short_lived_hooks.release);
}

static void respawn(async_task_t *task, void *runs_left) {
    if (--*(int *)runs_left == 0) return;
    const async_task_hooks_t *hooks = &short_lived_hooks;
    job_t *job = ASYNC_CONTAINER_OF(task, job_t, task);
    job_init(job, (char)(job->name + 1));
    job->waits = false;
    SPAWN(job, .hooks = hooks, .detached = true);
}

WORLD_TEST(a_release_hook_can_reuse_the_task) {
    int runs_left = 3;
    short_lived_hooks = (async_task_hooks_t){.release = respawn, .data = &runs_left};
    a->waits = false;
    SPAWN(a, .hooks = &short_lived_hooks, .detached = true);
    assert_int_equal(async_local_run(local), 0);
    assert_log("abc");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_task_runs_only_in_a_round_and_only_when_woken),
        cmocka_unit_test(a_task_spawns_on_the_current_executor),
        cmocka_unit_test(spawning_without_an_executor_fails),
        cmocka_unit_test(spawning_a_live_task_panics),
        cmocka_unit_test(a_finished_task_can_be_spawned_again),
        cmocka_unit_test(an_abort_before_the_first_poll_drops_unpolled),
        cmocka_unit_test(an_aborted_task_finishes_only_when_its_drop_has),
        cmocka_unit_test(aborting_a_finished_or_zeroed_task_does_nothing),
        cmocka_unit_test(a_task_can_abort_itself),
        cmocka_unit_test(an_abort_during_the_last_poll_keeps_the_result),
        cmocka_unit_test(release_waits_for_both_the_task_and_the_handle),
        cmocka_unit_test(a_detached_tasks_error_reaches_the_hook_once),
        cmocka_unit_test(cancellation_is_unhandled_only_if_nobody_asked_for_it),
        cmocka_unit_test(hooks_are_not_read_once_the_task_is_free),
        cmocka_unit_test(a_release_hook_can_reuse_the_task),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
