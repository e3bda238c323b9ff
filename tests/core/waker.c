/* SPDX-License-Identifier: MIT */
/* Wakers, and the slot that keeps one. */
#include "test.h"

static void store_tag(void *data, uintptr_t tag) { *(uintptr_t *)data = tag; }

TEST(an_uncounted_waker_passes_its_data_and_tag) {
    uintptr_t seen = 0;
    async_wake_target_t target = {.wake = store_tag, .data = &seen};
    async_waker_drop(async_waker_clone(async_waker(&target, 6)));
    assert_int_equal(seen, 0);
    async_waker_wake(async_waker_clone(async_waker(&target, 7)));
    assert_int_equal(seen, 7);
}

TEST(a_counted_waker_counts) {
    spy_t spy;
    spy_init(&spy);
    async_waker_t a = async_waker_clone(spy.cx.waker);
    async_waker_t b = async_waker_clone(a);
    async_waker_wake_by_ref(a);
    assert_int_equal(spy.clones, 2);
    async_waker_wake(a);
    assert_int_equal(spy.clones, 1);
    async_waker_drop(b);
    assert_int_equal(spy.clones, 0);
    assert_int_equal(spy.wakes, 2);
}

TEST(wakers_compare_by_target_and_tag) {
    async_wake_target_t one = {0}, other = {0};
    assert_true(async_waker_will_wake(async_waker(&one, 1), async_waker(&one, 1)));
    assert_false(async_waker_will_wake(async_waker(&one, 1), async_waker(&one, 2)));
    assert_false(async_waker_will_wake(async_waker(&one, 1), async_waker(&other, 1)));
    assert_false(async_waker_is_noop(async_waker(&one, 0)));
}

TEST(the_zeroed_waker_is_the_no_op) {
    async_waker_t zeroed = {0};
    async_waker_wake_by_ref(zeroed);
    async_waker_wake(async_waker_clone(zeroed));
    async_waker_drop(zeroed);
    assert_true(async_waker_is_noop(zeroed));
    assert_true(async_waker_will_wake(zeroed, async_waker_noop()));
}

static async_waker_t mark_then_wake_spy(uintptr_t tag) {
    return async_waker_clone(((spy_t *)tag)->cx.waker);
}

TEST(the_waker_that_a_mark_returns_is_woken) {
    spy_t spy;
    spy_init(&spy);
    async_wake_target_t target = {.mark = mark_then_wake_spy};
    async_waker_t waker = async_waker(&target, (uintptr_t)&spy);
    async_waker_wake_by_ref(waker);
    async_waker_slot_t slot = {0};
    assert_false(async_waker_slot_register(&slot, waker));
    assert_true(async_waker_slot_wake(&slot));
    assert_int_equal(spy.wakes, 2);
    assert_int_equal(spy.clones, 0);
}

TEST(a_slot_wakes_its_latest_waker_once) {
    spy_t first, latest;
    spy_init(&first);
    spy_init(&latest);
    async_waker_slot_t slot = {0};
    assert_false(async_waker_slot_is_waiting(&slot));
    assert_false(async_waker_slot_register(&slot, first.cx.waker));
    assert_false(async_waker_slot_register(&slot, latest.cx.waker));
    assert_int_equal(first.clones, 0);
    assert_int_equal(latest.clones, 1);
    assert_true(async_waker_slot_is_waiting(&slot));
    assert_true(async_waker_slot_wake(&slot));
    assert_false(async_waker_slot_wake(&slot));
    assert_int_equal(first.wakes, 0);
    assert_int_equal(latest.wakes, 1);
    assert_int_equal(latest.clones, 0);
}

TEST(a_slot_remembers_one_early_wake) {
    spy_t spy;
    spy_init(&spy);
    async_waker_slot_t slot = {0};
    assert_false(async_waker_slot_wake(&slot));
    assert_false(async_waker_slot_wake(&slot));
    assert_true(async_waker_slot_register(&slot, spy.cx.waker));
    assert_int_equal(spy.clones, 0);
    assert_false(async_waker_slot_register(&slot, spy.cx.waker));
    assert_int_equal(spy.wakes, 0);
}

TEST(removing_gives_up_the_waker_and_reports_an_unseen_wake) {
    spy_t spy;
    spy_init(&spy);
    async_waker_slot_t slot = {0};
    assert_false(async_waker_slot_register(&slot, spy.cx.waker));
    assert_false(async_waker_slot_remove(&slot));
    assert_int_equal(spy.clones, 0);
    assert_false(async_waker_slot_wake(&slot));
    assert_int_equal(spy.wakes, 0);
    assert_true(async_waker_slot_remove(&slot));
    assert_false(async_waker_slot_remove(&slot));
}

static int hook_calls;

static void take_the_slots_lock(void *data, uintptr_t tag) {
    (void)tag;
    (void)async_waker_slot_is_waiting(data);
    hook_calls++;
}

TEST(hooks_may_reenter_the_slot) {
    async_waker_slot_t slot = {0};
    async_wake_target_t target = {.wake = take_the_slots_lock,
                                  .clone = take_the_slots_lock,
                                  .drop = take_the_slots_lock,
                                  .data = &slot};
    assert_false(async_waker_slot_register(&slot, async_waker(&target, 0)));
    assert_false(async_waker_slot_register(&slot, async_waker(&target, 1)));
    assert_true(async_waker_slot_wake(&slot));
    assert_int_equal(hook_calls, 5); /* two clones, a wake and two drops */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_uncounted_waker_passes_its_data_and_tag),
        cmocka_unit_test(a_counted_waker_counts),
        cmocka_unit_test(wakers_compare_by_target_and_tag),
        cmocka_unit_test(the_zeroed_waker_is_the_no_op),
        cmocka_unit_test(the_waker_that_a_mark_returns_is_woken),
        cmocka_unit_test(a_slot_wakes_its_latest_waker_once),
        cmocka_unit_test(a_slot_remembers_one_early_wake),
        cmocka_unit_test(removing_gives_up_the_waker_and_reports_an_unseen_wake),
        cmocka_unit_test(hooks_may_reenter_the_slot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
