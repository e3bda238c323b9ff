/* SPDX-License-Identifier: MIT */
/* Closing the local executor. */
#include "fixture.h"
#include "panic.h"

WORLD_TEST(closing_drops_what_is_left_started_or_not) {
    spawn(a);
    SPAWN(b, .hooks = &logging_hooks, .detached = true);
    assert_round("ab");
    spawn(c);
    async_task_join_t join = async_task_join(&c->task);
    assert_pending(join, &spy->cx);
    assert_int_equal(async_local_close(local, 0), 0);
    assert_log("AB!~C");
    assert_int_equal(spy->wakes, 1);
    assert_ready(join, &spy->cx, ASYNC_ECANCELED);
}

WORLD_TEST(a_closed_executor_refuses_work_and_leaves_it_untouched) {
    async_group_t group = async_group(0);
    async_spawn_options_t options = {.group = &group, .hooks = &logging_hooks};
    assert_int_equal(async_local_close(local, 0), 0);
    assert_int_equal(async_spawn(executor, &a->task, &a->future), ASYNC_ESHUTDOWN);
    assert_int_equal(async_spawn_with(executor, &a->task, &a->future, &options), ASYNC_ESHUTDOWN);
    assert_int_equal(async_local_block_on(local, &a->future), ASYNC_ESHUTDOWN);
    assert_log("");
    assert_ready(group, &spy->cx, 0);
    assert_dropped(*a, &spy->cx, ASYNC_ECANCELED);
}

static void finish_a_in_the_third_park(void) {
    if (world.fake.parks == 3) job_finish(a, 0);
}

WORLD_TEST(the_drivers_run_until_the_drops_have_ended) {
    a->slow_drop = true;
    spawn(a);
    world.fake.driver = finish_a_in_the_third_park;
    assert_int_equal(async_local_close(local, ASYNC_FOREVER), 0);
    assert_log("AA");
    assert_int_equal(world.fake.parks, 3);
}

WORLD_TEST(a_timed_close_reports_busy_and_can_be_repeated) {
    a->slow_drop = true;
    spawn(a);
    assert_int_equal(async_local_close(local, 0), ASYNC_EBUSY);
    assert_int_equal(async_local_close(local, INT64_MIN), ASYNC_EBUSY);
    assert_int_equal(world.fake.now_ns, 0);
    assert_int_equal(async_local_close(local, ASYNC_MS(7)), ASYNC_EBUSY);
    assert_int_equal(world.fake.now_ns, ASYNC_MS(7));
    assert_int_equal(async_local_close(local, ASYNC_FOREVER - 1), ASYNC_ESTALLED);
    assert_int_equal(async_spawn(executor, &b->task, &b->future), ASYNC_ESHUTDOWN);
    assert_log("A");
    job_finish(a, 0);
    assert_int_equal(async_local_close(local, 0), 0);
    assert_log("A");
}

static void meddle(job_t *self, async_context_t *cx) {
    job_t *other = self == a ? b : a;
    job_wake(other);
    async_task_abort(&other->task);
    async_task_abort(&self->task);
    assert_int_equal(async_spawn(cx->executor, &c->task, &c->future), ASYNC_ESHUTDOWN);
}

WORLD_TEST(drops_may_wake_abort_and_spawn) {
    a->on_drop = b->on_drop = meddle;
    spawn(a);
    spawn(b);
    assert_round("ab");
    assert_int_equal(async_local_close(local, 0), 0);
    assert_log("AB");
}

static async_group_t group;

/* Each call takes a lock, and would never return if the hook ran under it. */
static void use_every_lock(async_task_t *task, void *data) {
    (void)data;
    async_task_abort(task);
    async_group_abort(&group);
    log_event((char)('0' + async_group_length(&group)));
    assert_in_range(async_local_live_count(local), 0, 2);
}

WORLD_TEST(hooks_run_outside_the_locks) {
    static const async_task_hooks_t hooks = {use_every_lock, use_every_lock, NULL};
    group = async_group(0);
    SPAWN(a, .group = &group, .hooks = &hooks);
    SPAWN(b, .group = &group, .hooks = &hooks);
    assert_int_equal(async_local_close(local, 0), 0);
    assert_log("A21B10");
    assert_ready(group, &spy->cx, 0);
}

TEST(block_on_panics_if_its_future_can_be_neither_finished_nor_dropped) {
    begin();
    a->slow_drop = true;
    assert_panics("cannot drop", async_local_block_on(local, &a->future));
    if (!PANICS_ARE_CAUGHT) return;
    assert_log("aA");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(closing_drops_what_is_left_started_or_not),
        cmocka_unit_test(a_closed_executor_refuses_work_and_leaves_it_untouched),
        cmocka_unit_test(the_drivers_run_until_the_drops_have_ended),
        cmocka_unit_test(a_timed_close_reports_busy_and_can_be_repeated),
        cmocka_unit_test(drops_may_wake_abort_and_spawn),
        cmocka_unit_test(hooks_run_outside_the_locks),
        cmocka_unit_test(block_on_panics_if_its_future_can_be_neither_finished_nor_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
