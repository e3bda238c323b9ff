/* SPDX-License-Identifier: MIT */
/* Joins. What the two kinds share is run against each. */
#include "panic.h"
#include "script.h"

enum { CHILDREN = 4 };

static bool use_many;
static spy_t spy;
static script_t scripts[CHILDREN];
static scripted_t children[CHILDREN];
static async_join_node_t nodes[CHILDREN];
static union {
    ASYNC_FUTURE_VOID;
    async_join_t few;
    async_join_many_t many;
} join;

static void begin(size_t count, async_join_mode_t mode) {
    spy_init(&spy);
    for (size_t i = 0; i < CHILDREN; i++) {
        scripts[i] = (script_t){0};
        children[i] = scripted(&scripts[i]);
    }
    if (use_many)
        join.many = async_join_many(async_futures_array(children, count), nodes, mode);
    else
        join.few = async_join(async_futures_array(children, count), mode);
}

static void begin_windowed(size_t window, async_join_mode_t mode) {
    begin(CHILDREN, mode);
    join.many = async_join_windowed(join.many, window);
}

static void end(size_t succeeded) {
    assert_int_equal(use_many ? join.many.out : join.few.out, succeeded);
    for (size_t i = 0; i < CHILDREN; i++)
        assert_false(async_waker_slot_is_waiting(&scripts[i].slot));
    assert_int_equal(spy.clones, 0);
}

TEST(no_children_is_ready) {
    for (int mode = ASYNC_JOIN_ALL; mode <= ASYNC_JOIN_FIRST_END; mode++) {
        begin(0, (async_join_mode_t)mode);
        assert_ready(join, &spy.cx, 0);
        end(0);
    }
}

TEST(all_keeps_every_result_and_reports_the_earliest_error) {
    begin(3, ASYNC_JOIN_ALL);
    assert_pending(join, &spy.cx);
    script_fail(&scripts[2], ASYNC_EPIPE);
    assert_int_equal(spy.wakes, 1);
    assert_pending(join, &spy.cx);
    script_fail(&scripts[0], ASYNC_EFULL);
    script_succeed(&scripts[1], 7);
    assert_ready(join, &spy.cx, ASYNC_EPIPE);
    assert_int_equal(children[0].error, ASYNC_EFULL);
    assert_int_equal(children[1].out, 7);
    assert_int_equal(scripts[2].polls, 2);
    end(1);
}

TEST(the_first_error_drops_the_rest_and_waits_for_them) {
    begin(4, ASYNC_JOIN_FIRST_ERROR);
    scripts[0].ready = scripts[1].slow_drop = true;
    assert_pending(join, &spy.cx);
    script_fail(&scripts[2], ASYNC_EPIPE);
    assert_pending(join, &spy.cx);
    assert_script_dropped(scripts[3]);
    spy.wakes = 0;
    script_release(&scripts[1]);
    assert_int_equal(spy.wakes, 1);
    assert_ready(join, &spy.cx, ASYNC_EPIPE);
    assert_int_equal(children[1].error, ASYNC_ECANCELED);
    end(1);
}

TEST(the_first_end_drops_the_unstarted_and_counts_a_late_success) {
    begin(4, ASYNC_JOIN_FIRST_END);
    scripts[0].late = scripts[1].ready = scripts[2].ready = true;
    assert_ready(join, &spy.cx, 0);
    assert_true(async_succeeded(&children[0]));
    assert_int_equal(scripts[2].polls, 0);
    assert_script_dropped(scripts[2]);
    assert_int_equal(children[3].error, ASYNC_ECANCELED);
    end(2);
}

TEST(a_childs_own_cancellation_is_an_error) {
    begin(2, ASYNC_JOIN_FIRST_END);
    script_fail(&scripts[0], ASYNC_ECANCELED);
    assert_ready(join, &spy.cx, ASYNC_ECANCELED);
    end(0);
}

TEST(a_drop_at_any_point_drops_each_unfinished_child) {
    for (int polls = 0; polls <= CHILDREN; polls++) {
        begin(CHILDREN, ASYNC_JOIN_ALL);
        scripts[CHILDREN - 1].slow_drop = true;
        int finished = polls > 0 ? polls - 1 : 0;
        for (int i = 0; i < polls; i++) {
            if (i > 0) script_succeed(&scripts[i - 1], 1);
            assert_pending(join, &spy.cx);
        }
        assert_drop_pending(join, &spy.cx);
        assert_drop_pending(join, &spy.cx);
        spy.wakes = 0;
        script_release(&scripts[CHILDREN - 1]);
        assert_int_equal(spy.wakes, 1);
        assert_dropped(join, &spy.cx, ASYNC_ECANCELED);
        for (int i = 0; i < CHILDREN; i++) assert_int_equal(scripts[i].drops, i >= finished);
        end((size_t)finished);
    }
}

TEST(a_drop_succeeds_if_every_child_does) {
    begin(2, ASYNC_JOIN_ALL);
    scripts[0].ready = scripts[1].late = true;
    assert_pending(join, &spy.cx);
    assert_dropped(join, &spy.cx, 0);
    end(2);
}

TEST(a_drop_keeps_an_outcome_that_was_decided) {
    begin(2, ASYNC_JOIN_FIRST_END);
    scripts[0].slow_drop = scripts[1].ready = true;
    assert_pending(join, &spy.cx);
    assert_drop_pending(join, &spy.cx);
    script_release(&scripts[0]);
    assert_dropped(join, &spy.cx, 0);
    end(1);
}

TEST(a_zeroed_child_is_never_a_success) {
    begin(2, ASYNC_JOIN_ALL);
    children[0] = (scripted_t){0};
    scripts[1].slow_drop = scripts[1].late = true;
    assert_drop_pending(join, &spy.cx);
    script_release(&scripts[1]);
    assert_dropped(join, &spy.cx, ASYNC_ECANCELED);
    end(1);
}

TEST(a_finished_child_panics) {
    begin(2, ASYNC_JOIN_ALL);
    assert_dropped(children[0], &spy.cx, ASYNC_ECANCELED);
    assert_panics("finished", async_future_poll(&join.future, &spy.cx));
}

TEST(the_latest_waker_is_woken) {
    spy_t first;
    spy_init(&first);
    begin(1, ASYNC_JOIN_ALL);
    assert_pending(join, &first.cx);
    assert_pending(join, &spy.cx);
    script_succeed(&scripts[0], 0);
    assert_int_equal(first.wakes + first.clones, 0);
    assert_int_equal(spy.wakes, 1);
    assert_ready(join, &spy.cx, 0);
    end(1);
}

TEST(many_polls_a_child_once_however_often_it_was_woken) {
    begin(3, ASYNC_JOIN_ALL);
    assert_pending(join, &spy.cx);
    assert_pending(join, &spy.cx);
    script_release(&scripts[1]);
    script_release(&scripts[1]);
    assert_pending(join, &spy.cx);
    for (size_t i = 0; i < 3; i++) assert_int_equal(scripts[i].polls, i == 1 ? 2 : 1);
    assert_dropped(join, &spy.cx, ASYNC_ECANCELED);
    end(0);
}

static int wake_self_twice(void *polls, async_context_t *cx) {
    ++*(int *)polls;
    async_waker_wake_by_ref(cx->waker);
    async_waker_wake_by_ref(cx->waker);
    return ASYNC_EINPROGRESS;
}

TEST(many_nests_and_lets_a_self_waking_child_wait_its_turn) {
    spy_init(&spy);
    int polls = 0;
    async_poll_fn_t busy = async_poll_fn(wake_self_twice, NULL, &polls);
    async_join_many_t inner = async_join_many(async_futures_array(&busy, 1), nodes, ASYNC_JOIN_ALL);
    join.many = async_join_many(async_futures_array(&inner, 1), nodes + 1, ASYNC_JOIN_ALL);
    for (int round = 1; round <= 3; round++) {
        assert_pending(join, &spy.cx);
        assert_int_equal(polls, round);
        assert_int_equal(spy.wakes, round);
    }
    assert_dropped(join, &spy.cx, ASYNC_ECANCELED);
    assert_int_equal(busy.error, ASYNC_ECANCELED);
    assert_int_equal(spy.clones, 0);
}

TEST(many_slides_its_window_as_any_child_ends) {
    begin_windowed(2, ASYNC_JOIN_ALL);
    assert_pending(join, &spy.cx);
    assert_int_equal(scripts[2].polls, 0);
    script_succeed(&scripts[1], 0);
    assert_pending(join, &spy.cx);
    assert_int_equal(scripts[2].polls, 1);
    assert_int_equal(scripts[3].polls, 0);
    for (size_t i = 0; i < CHILDREN; i++) script_succeed(&scripts[i], 0);
    assert_ready(join, &spy.cx, 0);
    end(CHILDREN);
}

TEST(many_drops_the_children_beyond_its_window) {
    begin_windowed(1, ASYNC_JOIN_FIRST_ERROR);
    scripts[3].slow_drop = true;
    script_fail(&scripts[0], ASYNC_EPIPE);
    assert_pending(join, &spy.cx);
    script_release(&scripts[3]);
    assert_ready(join, &spy.cx, ASYNC_EPIPE);
    for (size_t i = 1; i < CHILDREN; i++) {
        assert_int_equal(scripts[i].polls, 0);
        assert_script_dropped(scripts[i]);
    }
    end(0);
}

TEST(many_refuses_a_window_of_zero) {
    begin_windowed(0, ASYNC_JOIN_ALL);
    assert_ready(join, &spy.cx, ASYNC_EINVAL);
    for (size_t i = 0; i < CHILDREN; i++) assert_script_dropped(scripts[i]);
    end(0);
}

int main(void) {
    const struct CMUnitTest both[] = {
        cmocka_unit_test(no_children_is_ready),
        cmocka_unit_test(all_keeps_every_result_and_reports_the_earliest_error),
        cmocka_unit_test(the_first_error_drops_the_rest_and_waits_for_them),
        cmocka_unit_test(the_first_end_drops_the_unstarted_and_counts_a_late_success),
        cmocka_unit_test(a_childs_own_cancellation_is_an_error),
        cmocka_unit_test(a_drop_at_any_point_drops_each_unfinished_child),
        cmocka_unit_test(a_drop_succeeds_if_every_child_does),
        cmocka_unit_test(a_drop_keeps_an_outcome_that_was_decided),
        cmocka_unit_test(a_zeroed_child_is_never_a_success),
        cmocka_unit_test(a_finished_child_panics),
        cmocka_unit_test(the_latest_waker_is_woken),
    };
    const struct CMUnitTest many[] = {
        cmocka_unit_test(many_polls_a_child_once_however_often_it_was_woken),
        cmocka_unit_test(many_nests_and_lets_a_self_waking_child_wait_its_turn),
        cmocka_unit_test(many_slides_its_window_as_any_child_ends),
        cmocka_unit_test(many_drops_the_children_beyond_its_window),
        cmocka_unit_test(many_refuses_a_window_of_zero),
    };
    int failed = cmocka_run_group_tests(both, NULL, NULL);
    use_many = true;
    failed += cmocka_run_group_tests(both, NULL, NULL);
    return failed + cmocka_run_group_tests(many, NULL, NULL);
}
