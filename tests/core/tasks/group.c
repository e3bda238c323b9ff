/* SPDX-License-Identifier: MIT */
/* Task groups. */
#include "fixture.h"
#include "panic.h"

static async_group_t group;

static void spawn_all(unsigned flags) {
    group = async_group(flags);
    SPAWN(a, .group = &group, .hooks = &logging_hooks);
    SPAWN(b, .group = &group, .hooks = &logging_hooks);
    SPAWN(c, .group = &group, .hooks = &logging_hooks);
    assert_round("abc");
}

static int spawn_late(job_t *job) {
    return async_group_spawn(&group, executor, &job->task, &job->future);
}

WORLD_TEST(an_empty_group_is_ready_and_then_takes_no_more) {
    group = async_group(0);
    assert_ready(group, &spy->cx, 0);
    assert_int_equal(spawn_late(a), ASYNC_ECLOSED);
    assert_round("");
    spawn(a);
}

WORLD_TEST(spawning_into_a_zeroed_group_panics) {
    group = (async_group_t){0};
    assert_panics("async_group()", spawn_late(a));
    assert_dropped(group, &spy->cx, ASYNC_ECANCELED);
    spawn(a);
}

WORLD_TEST(a_group_waits_for_all_and_keeps_the_first_error) {
    spawn_all(0);
    assert_pending(group, &spy->cx);
    job_finish(c, ASYNC_EUSER(1));
    assert_round("c!~");
    job_finish(a, ASYNC_EUSER(2));
    assert_round("a!~");
    assert_int_equal(async_group_length(&group), 1);
    assert_int_equal(spy->wakes, 0);
    job_finish(b, 0);
    assert_round("b!~");
    assert_int_equal(spy->wakes, 1);
    assert_ready(group, &spy->cx, ASYNC_EUSER(1));
}

WORLD_TEST(fail_fast_aborts_the_rest_on_an_error_only) {
    spawn_all(ASYNC_GROUP_FAIL_FAST);
    job_finish(a, 0);
    assert_round("a!~");
    assert_round("");
    job_finish(b, ASYNC_EPIPE);
    assert_round("b!~");
    assert_pending(group, &spy->cx);
    assert_round("C!~");
    assert_ready(group, &spy->cx, ASYNC_EPIPE);
}

WORLD_TEST(an_aborted_child_is_not_a_failure) {
    spawn_all(ASYNC_GROUP_FAIL_FAST);
    async_task_abort(&a->task);
    assert_round("A!~");
    job_finish(b, 0);
    job_finish(c, 0);
    assert_round("b!~c!~");
    assert_ready(group, &spy->cx, 0);
}

WORLD_TEST(an_abort_reaches_later_children_too) {
    group = async_group(0);
    assert_int_equal(spawn_late(a), 0);
    assert_round("a");
    async_group_abort(&group);
    assert_int_equal(spawn_late(b), 0);
    assert_round("AB");
    assert_ready(group, &spy->cx, 0);
}

WORLD_TEST(an_abort_that_must_unpark_still_reaches_every_child) {
    spawn_all(0);
    assert_false(async_local_has_ready(local));
    async_group_abort(&group);
    assert_int_equal(world.fake.unparks, 1);
    assert_round("A!~B!~C!~");
}

WORLD_TEST(a_drop_aborts_the_children_and_waits_for_them) {
    b->slow_drop = true;
    spawn_all(0);
    assert_pending(group, &spy->cx);
    assert_drop_pending(group, &spy->cx);
    assert_round("A!~BC!~");
    assert_drop_pending(group, &spy->cx);
    job_finish(b, 0);
    assert_round("B!~");
    assert_int_equal(spy->wakes, 1);
    assert_dropped(group, &spy->cx, ASYNC_ECANCELED);
}

WORLD_TEST(a_drop_releases_children_that_were_not_collected) {
    spawn_all(ASYNC_GROUP_COLLECT);
    job_finish(a, 0);
    assert_round("a!");
    assert_drop_pending(group, &spy->cx);
    assert_round("B!C!");
    assert_dropped(group, &spy->cx, ASYNC_ECANCELED);
    assert_log("~~~");
}

WORLD_TEST(the_group_holds_its_childrens_handles) {
    spawn_all(0);
    async_task_join_t join = async_task_join(&a->task);
    assert_ready(join, &spy->cx, ASYNC_EBUSY);
    async_task_detach(&a->task);
    job_finish(a, ASYNC_EPIPE);
    assert_round("a!~");
    assert_int_equal(async_task_take(&a->task), ASYNC_ECONSUMED);
}

static void assert_next(spy_t *spy, job_t *job) {
    async_group_next_t next = async_group_next(&group);
    assert_ready(next, &spy->cx, 0);
    assert_ptr_equal(next.out, &job->task);
    assert_log("");
    assert_int_equal(async_task_take(next.out), job->result);
    assert_log("~");
}

WORLD_TEST(next_yields_children_in_finishing_order) {
    spawn_all(ASYNC_GROUP_COLLECT);
    job_finish(c, ASYNC_EPIPE);
    assert_round("c!");
    assert_int_equal(async_task_take(&c->task), ASYNC_EBUSY);
    job_finish(a, 0);
    job_finish(b, 0);
    assert_round("a!b!");
    assert_next(spy, c);
    assert_next(spy, a);
    assert_next(spy, b);
    async_group_next_t next = async_group_next(&group);
    assert_ready(next, &spy->cx, ASYNC_EEMPTY);
    assert_ready(group, &spy->cx, ASYNC_EPIPE);
}

WORLD_TEST(next_needs_a_collecting_group) {
    spawn_all(0);
    async_group_next_t next = async_group_next(&group);
    assert_ready(next, &spy->cx, ASYNC_EINVAL);
}

WORLD_TEST(a_next_dropped_at_any_point_has_taken_no_child) {
    spawn_all(ASYNC_GROUP_COLLECT);
    async_group_next_t next = async_group_next(&group);
    assert_dropped(next, &spy->cx, ASYNC_ECANCELED);
    next = async_group_next(&group);
    assert_pending(next, &spy->cx);
    assert_dropped(next, &spy->cx, ASYNC_ECANCELED);
    next = async_group_next(&group);
    assert_pending(next, &spy->cx);
    job_finish(b, 0);
    assert_round("b!");
    assert_int_equal(spy->wakes, 1);
    assert_dropped(next, &spy->cx, ASYNC_ECANCELED);
    assert_next(spy, b);
}

WORLD_TEST(the_last_child_wakes_every_next) {
    group = async_group(ASYNC_GROUP_COLLECT);
    a->waits = false;
    assert_int_equal(spawn_late(a), 0);
    async_group_next_t first = async_group_next(&group), second = async_group_next(&group);
    assert_pending(first, &spy->cx);
    assert_pending(second, &spy->cx);
    assert_round("a");
    assert_int_equal(spy->wakes, 2);
    assert_ready(first, &spy->cx, 0);
    assert_ready(second, &spy->cx, ASYNC_EEMPTY);
}

WORLD_TEST(next_spends_the_budget) {
    spawn_all(ASYNC_GROUP_COLLECT);
    job_finish(a, 0);
    assert_round("a!");
    async_group_next_t next = async_group_next(&group);
    spy->cx.budget = 0;
    assert_pending(next, &spy->cx);
    assert_int_equal(spy->wakes, 1);
    spy->cx.budget = 1;
    assert_ready(next, &spy->cx, 0);
}

WORLD_TEST(spawning_a_child_that_awaits_collection_panics) {
    spawn_all(ASYNC_GROUP_COLLECT);
    job_finish(a, 0);
    assert_round("a!");
    assert_panics("async_group_next", spawn(a));
    assert_next(spy, a);
}

typedef struct {
    ASYNC_CORO_VOID;
    async_group_t group;
} parent_t;

ASYNC_FN(parent_t) {
    ASYNC_BEGIN;
    self->group = async_group(0);
    ASYNC_TRY(async_group_spawn(&self->group, cx->executor, &a->task, &a->future));
    ASYNC_YIELD;
    ASYNC_TRY(async_group_spawn(&self->group, cx->executor, &b->task, &b->future));
    AWAIT_TRY(self->group);
    ASYNC_FINALLY { AWAIT_DROP(self->group); }
    ASYNC_END;
}

TEST(children_never_outlive_a_parent_aborted_after_any_round) {
    for (int rounds = 0; rounds < 5; rounds++) {
        begin();
        parent_t parent = ASYNC_NEW(parent_t);
        assert_int_equal(async_spawn(executor, &c->task, &parent.future), 0);
        for (int i = 0; i < rounds; i++) assert_int_equal(async_local_round(local), 0);
        async_task_abort(&c->task);
        for (int i = 0; i < 8 && !async_task_is_finished(&c->task); i++) async_local_round(local);
        assert_int_equal(async_task_take(&c->task), ASYNC_ECANCELED);
        assert_int_equal(async_local_live_count(local), 0);
        assert_int_equal(a->drops, rounds >= 1);
        assert_int_equal(b->drops, rounds >= 2);
        end();
    }
}

WORLD_TEST(a_child_wakes_one_next_and_a_dropped_next_hands_its_turn_on) {
    group = async_group(ASYNC_GROUP_COLLECT);
    async_group_next_t next[4];
    spy_t spies[COUNT_OF(next)];
    SPAWN(a, .group = &group);
    SPAWN(b, .group = &group);
    assert_round("ab");
    assert_pending(group, &spy->cx);
    for (size_t i = 0; i < COUNT_OF(next); i++) {
        spy_init(&spies[i]);
        next[i] = async_group_next(&group);
        assert_pending(next[i], &spies[i].cx);
    }
    assert_pending(next[0], &spies[0].cx); /* it keeps its place */
    job_finish(a, 0);
    assert_round("a");
    assert_int_equal(spies[0].wakes, 1);
    assert_int_equal(spy->wakes + spies[1].wakes + spies[2].wakes + spies[3].wakes, 0);

    assert_dropped(next[0], &spies[0].cx, ASYNC_ECANCELED);
    assert_int_equal(spies[1].wakes, 1);
    assert_ready(next[1], &spies[1].cx, 0);
    assert_ptr_equal(next[1].out, &a->task);
    async_group_abort(&group);
    assert_int_equal(spy->wakes + spies[2].wakes + spies[3].wakes, 0);

    assert_round("B");
    assert_int_equal(spy->wakes + spies[2].wakes + spies[3].wakes, 3);
    assert_ready(next[2], &spies[2].cx, 0);
    assert_ready(next[3], &spies[3].cx, ASYNC_EEMPTY);
    assert_ready(group, &spy->cx, 0);
    for (size_t i = 0; i < COUNT_OF(next); i++) assert_int_equal(spies[i].clones, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_group_is_ready_and_then_takes_no_more),
        cmocka_unit_test(spawning_into_a_zeroed_group_panics),
        cmocka_unit_test(a_group_waits_for_all_and_keeps_the_first_error),
        cmocka_unit_test(fail_fast_aborts_the_rest_on_an_error_only),
        cmocka_unit_test(an_aborted_child_is_not_a_failure),
        cmocka_unit_test(an_abort_reaches_later_children_too),
        cmocka_unit_test(an_abort_that_must_unpark_still_reaches_every_child),
        cmocka_unit_test(a_drop_aborts_the_children_and_waits_for_them),
        cmocka_unit_test(a_drop_releases_children_that_were_not_collected),
        cmocka_unit_test(the_group_holds_its_childrens_handles),
        cmocka_unit_test(next_yields_children_in_finishing_order),
        cmocka_unit_test(next_needs_a_collecting_group),
        cmocka_unit_test(a_next_dropped_at_any_point_has_taken_no_child),
        cmocka_unit_test(the_last_child_wakes_every_next),
        cmocka_unit_test(next_spends_the_budget),
        cmocka_unit_test(spawning_a_child_that_awaits_collection_panics),
        cmocka_unit_test(children_never_outlive_a_parent_aborted_after_any_round),
        cmocka_unit_test(a_child_wakes_one_next_and_a_dropped_next_hands_its_turn_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
