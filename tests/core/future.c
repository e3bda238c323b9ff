/* SPDX-License-Identifier: MIT */
/* The rules that every future obeys, and the context that it is given. */
#include "panic.h"
#include "script.h"

TEST(does_nothing_until_polled_and_may_be_copied) {
    script_t script = {.ready = true, .value = 7};
    async_context_t cx = async_context_noop();
    scripted_t first = scripted(&script);
    scripted_t copy = first;
    assert_int_equal(script.polls, 0);
    assert_int_equal(copy.error, ASYNC_EINPROGRESS);
    assert_false(async_future_is_done(&copy.future));
    assert_false(async_succeeded(&copy));
    assert_ready(copy, &cx, 0);
    assert_int_equal(copy.out, 7);
    assert_true(async_succeeded(&copy));
    assert_string_equal(copy.future.ops->name, "scripted_t");
}

TEST(failure_is_seen_through_the_header) {
    script_t script = {.ready = true, .error = ASYNC_EUSER(3)};
    async_context_t cx = async_context_noop();
    scripted_t leaf = scripted(&script);
    assert_ready(leaf, &cx, ASYNC_EUSER(3));
    assert_int_equal(leaf.future.error, ASYNC_EUSER(3));
    assert_true(async_future_is_done(&leaf.future));
    assert_false(async_succeeded(&leaf));
}

TEST(a_bad_final_code_is_still_a_failure) {
    async_context_t cx = async_context_noop();
    script_t script = {.ready = true, .error = ASYNC_EINPROGRESS};
    scripted_t leaf = scripted(&script);
    assert_ready(leaf, &cx, ASYNC_EAGAIN);
    script.error = 5;
    leaf = scripted(&script);
    assert_ready(leaf, &cx, ASYNC_EINVAL);
}

TEST(the_latest_waker_is_woken) {
    spy_t first, latest;
    spy_init(&first);
    spy_init(&latest);
    script_t script = {0};
    scripted_t leaf = scripted(&script);
    assert_pending(leaf, &first.cx);
    assert_pending(leaf, &latest.cx);
    script_succeed(&script, 1);
    assert_int_equal(first.wakes, 0);
    assert_int_equal(latest.wakes, 1);
    assert_ready(leaf, &latest.cx, 0);
    assert_int_equal(first.clones, 0);
    assert_int_equal(latest.clones, 0);
}

TEST(drop_is_allowed_at_any_time_and_idempotent) {
    async_context_t cx = async_context_noop();
    scripted_t leaf = {0};
    assert_dropped(leaf, &cx, ASYNC_ECANCELED);
    assert_false(async_succeeded(&leaf));

    script_t script = {.ready = true};
    leaf = scripted(&script);
    assert_dropped(leaf, &cx, ASYNC_ECANCELED);
    assert_dropped(leaf, &cx, ASYNC_ECANCELED);
    assert_int_equal(script.polls, 0);
    assert_script_dropped(script);

    leaf = scripted(&script);
    assert_ready(leaf, &cx, 0);
    assert_dropped(leaf, &cx, 0);
    assert_int_equal(script.drops, 1);
}

TEST(a_slow_drop_wakes_and_may_succeed_late) {
    spy_t spy;
    spy_init(&spy);
    script_t script = {.slow_drop = true, .late = true, .value = 9};
    scripted_t leaf = scripted(&script);
    assert_pending(leaf, &spy.cx);
    assert_drop_pending(leaf, &spy.cx);
    assert_false(async_future_is_done(&leaf.future));
    script_release(&script);
    assert_int_equal(spy.wakes, 1);
    assert_dropped(leaf, &spy.cx, 0);
    assert_true(async_succeeded(&leaf));
    assert_int_equal(leaf.out, 9);
    assert_int_equal(spy.clones, 0);
}

TEST(polling_a_zeroed_finished_or_dropped_future_panics) {
    async_context_t cx = async_context_noop();
    static async_ready_t ready;
    assert_panics("make a new one", async_future_poll(&ready.future, &cx));
    ready = async_ready(0);
    assert_ready(ready, &cx, 0);
    assert_panics("make a new one", async_future_poll(&ready.future, &cx));
    ready = async_ready(0);
    assert_dropped(ready, &cx, ASYNC_ECANCELED);
    assert_panics("make a new one", async_future_poll(&ready.future, &cx));
}

TEST(a_context_made_by_hand_has_no_drivers_and_no_limit) {
    spy_t spy;
    spy_init(&spy);
    assert_true(async_waker_will_wake(spy.cx.waker, async_waker(&spy.target, 0)));
    assert_int_equal(spy.clones, 0);
    assert_null(spy.cx.timers);
    assert_null(spy.cx.reactor);
    assert_null(spy.cx.executor);
    assert_null(async_context_lookup(&spy.cx, &spy));
    assert_true(async_context_spend(&spy.cx));
    assert_true(spy.cx.budget == UINT32_MAX);
    assert_true(async_waker_is_noop(async_context_noop().waker));
}

TEST(a_spent_budget_wakes_the_task) {
    spy_t spy;
    spy_init(&spy);
    spy.cx.budget = 2;
    assert_true(async_context_spend(&spy.cx));
    assert_true(async_context_spend(&spy.cx));
    assert_int_equal(spy.wakes, 0);
    assert_false(async_context_spend(&spy.cx));
    assert_int_equal(spy.wakes, 1);
    assert_int_equal(spy.cx.budget, 0);
}

TEST(lists_of_futures_keep_their_order) {
    async_map_t array[3];
    async_future_t *pointers[] = {&array[0].future, &array[1].future, &array[2].future};
    async_futures_t lists[] = {async_futures_array(array, 3), async_futures_pointers(pointers, 3),
                               async_futures3(pointers[0], pointers[1], pointers[2])};
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        assert_int_equal(lists[list].count, 3);
        for (size_t i = 0; i < 3; i++)
            assert_ptr_equal(async_futures_at(&lists[list], i), pointers[i]);
    }
}

TEST(listing_one_future_twice_panics) {
    static async_future_t a, b;
    assert_panics("union", async_futures2(&a, &a));
    assert_panics("union", async_futures3(&a, &a, &b));
    assert_panics("union", async_futures3(&a, &b, &a));
    assert_panics("union", async_futures3(&b, &a, &a));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(does_nothing_until_polled_and_may_be_copied),
        cmocka_unit_test(failure_is_seen_through_the_header),
        cmocka_unit_test(a_bad_final_code_is_still_a_failure),
        cmocka_unit_test(the_latest_waker_is_woken),
        cmocka_unit_test(drop_is_allowed_at_any_time_and_idempotent),
        cmocka_unit_test(a_slow_drop_wakes_and_may_succeed_late),
        cmocka_unit_test(polling_a_zeroed_finished_or_dropped_future_panics),
        cmocka_unit_test(a_context_made_by_hand_has_no_drivers_and_no_limit),
        cmocka_unit_test(a_spent_budget_wakes_the_task),
        cmocka_unit_test(lists_of_futures_keep_their_order),
        cmocka_unit_test(listing_one_future_twice_panics),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
