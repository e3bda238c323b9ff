/* SPDX-License-Identifier: MIT */
/* The wait list. */
#include "test.h"

enum { WAITERS = 24 };

/* Waiters whose counted wakers are tagged with their index. Every hook takes the list's lock. */
static struct {
    async_wait_list_t list;
    async_waiter_t waiters[WAITERS];
    uintptr_t order[2 * WAITERS];
    size_t woken;
    int clones;
    void (*on_wake)(uintptr_t index);
} crowd;

static void crowd_wake(void *data, uintptr_t tag) {
    (void)async_wait_list_length(data);
    crowd.order[crowd.woken++] = tag;
    if (crowd.on_wake) crowd.on_wake(tag);
}

static void crowd_clone(void *data, uintptr_t tag) {
    (void)tag;
    (void)async_wait_list_length(data);
    crowd.clones++;
}

static void crowd_drop(void *data, uintptr_t tag) {
    (void)tag;
    (void)async_wait_list_length(data);
    crowd.clones--;
}

static const async_wake_target_t target = {
    .wake = crowd_wake, .clone = crowd_clone, .drop = crowd_drop, .data = &crowd.list};

static bool enter(uintptr_t index) {
    return async_wait_list_register(&crowd.list, &crowd.waiters[index],
                                    async_waker(&target, index));
}

static bool leave(uintptr_t index) {
    return async_wait_list_remove(&crowd.list, &crowd.waiters[index]);
}

static void gather(size_t count, void (*on_wake)(uintptr_t index)) {
    crowd.woken = 0;
    crowd.on_wake = on_wake;
    for (size_t i = 0; i < count; i++) assert_false(enter(i));
    assert_int_equal(async_wait_list_length(&crowd.list), count);
}

static void disperse(void) {
    for (size_t i = 0; i < WAITERS; i++) (void)leave(i);
    assert_int_equal(async_wait_list_length(&crowd.list), 0);
    assert_int_equal(crowd.clones, 0);
}

static void assert_woken_in_order(size_t count) {
    assert_int_equal(crowd.woken, count);
    for (size_t i = 0; i < count; i++) assert_int_equal(crowd.order[i], i);
}

TEST(a_wake_with_nobody_waiting_is_forgotten) {
    assert_false(async_wait_list_wake_one(&crowd.list));
    assert_int_equal(async_wait_list_wake_all(&crowd.list), 0);
    assert_false(leave(0));
    gather(1, NULL);
    assert_woken_in_order(0);
    disperse();
}

TEST(each_wake_picks_the_next_waiter) {
    gather(3, NULL);
    assert_true(async_wait_list_wake_one(&crowd.list));
    assert_true(async_wait_list_wake_one(&crowd.list));
    assert_woken_in_order(2);
    assert_false(async_wait_list_contains(&crowd.list, &crowd.waiters[1]));
    assert_true(async_wait_list_contains(&crowd.list, &crowd.waiters[2]));
    assert_true(enter(0));
    assert_int_equal(async_wait_list_length(&crowd.list), 1);
    assert_false(enter(0));
    assert_int_equal(async_wait_list_length(&crowd.list), 2);
    disperse();
}

TEST(refreshing_keeps_the_place_and_changes_the_waker) {
    spy_t spy;
    spy_init(&spy);
    gather(2, NULL);
    assert_false(async_wait_list_register(&crowd.list, &crowd.waiters[0], spy.cx.waker));
    assert_int_equal(async_wait_list_length(&crowd.list), 2);
    assert_true(async_wait_list_wake_one(&crowd.list));
    assert_int_equal(spy.wakes, 1);
    assert_int_equal(spy.clones, 0);
    assert_woken_in_order(0);
    disperse();
}

TEST(any_waiter_can_leave) {
    for (uintptr_t gone = 0; gone < 3; gone++) {
        gather(3, NULL);
        assert_false(leave(gone));
        assert_false(leave(gone));
        assert_int_equal(async_wait_list_wake_all(&crowd.list), 2);
        assert_int_equal(crowd.order[0], gone == 0 ? 1 : 0);
        assert_int_equal(crowd.order[1], gone == 2 ? 1 : 2);
        disperse();
    }
}

TEST(a_chosen_waiter_that_leaves_is_told_to_hand_its_turn_on) {
    gather(1, NULL);
    assert_true(async_wait_list_wake_one(&crowd.list));
    assert_true(leave(0));
    assert_false(leave(0));
    disperse();
}

TEST(wake_all_wakes_each_once_in_order) {
    gather(WAITERS, NULL);
    assert_int_equal(async_wait_list_wake_all(&crowd.list), WAITERS);
    assert_woken_in_order(WAITERS);
    assert_int_equal(crowd.clones, 0);
    for (size_t i = 0; i < WAITERS; i++) assert_true(enter(i));
    disperse();
}

static void wait_again(uintptr_t index) {
    assert_true(enter(index));
    assert_false(enter(index));
}

TEST(wake_all_leaves_those_who_come_during_it) {
    gather(WAITERS, wait_again);
    assert_int_equal(async_wait_list_wake_all(&crowd.list), WAITERS);
    assert_woken_in_order(WAITERS);
    assert_int_equal(async_wait_list_length(&crowd.list), WAITERS);
    disperse();
}

static void take_out_the_next(uintptr_t index) {
    assert_true(index % 4 ? leave(index + 1) : enter(index + 1));
}

TEST(a_hook_may_take_out_a_waiter_whose_wake_is_still_due) {
    gather(WAITERS, take_out_the_next);
    assert_int_equal(async_wait_list_wake_all(&crowd.list), WAITERS);
    assert_int_equal(crowd.woken, WAITERS / 2);
    for (size_t i = 0; i < crowd.woken; i++) assert_int_equal(crowd.order[i], 2 * i);
    assert_int_equal(crowd.clones, 0);
    disperse();
}

static void wake_newcomers(uintptr_t index) {
    if (index != 1) return;
    for (size_t i = 4; i < 8; i++) assert_false(enter(i));
    assert_int_equal(async_wait_list_wake_all(&crowd.list), 4);
}

TEST(a_hook_may_wake_all_again) {
    static const uintptr_t expected[] = {0, 1, 4, 5, 6, 7, 2, 3};
    gather(4, wake_newcomers);
    assert_int_equal(async_wait_list_wake_all(&crowd.list), 4);
    assert_int_equal(crowd.woken, COUNT_OF(expected));
    assert_memory_equal(crowd.order, expected, sizeof expected);
    disperse();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wake_with_nobody_waiting_is_forgotten),
        cmocka_unit_test(each_wake_picks_the_next_waiter),
        cmocka_unit_test(refreshing_keeps_the_place_and_changes_the_waker),
        cmocka_unit_test(any_waiter_can_leave),
        cmocka_unit_test(a_chosen_waiter_that_leaves_is_told_to_hand_its_turn_on),
        cmocka_unit_test(wake_all_wakes_each_once_in_order),
        cmocka_unit_test(wake_all_leaves_those_who_come_during_it),
        cmocka_unit_test(a_hook_may_take_out_a_waiter_whose_wake_is_still_due),
        cmocka_unit_test(a_hook_may_wake_all_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
