/* SPDX-License-Identifier: MIT */
#include "fixture.h"

static async_notify_t notify;
static async_notify_wait_t x, y, z;

static void start(void) {
    notify = (async_notify_t){0};
    x = y = z = async_notify_wait(&notify);
    spies_init();
}

TEST(at_most_one_permit_is_stored) {
    start();
    async_notify_one(&notify);
    async_notify_one(&notify);
    assert_ready(x, &a.cx, 0);
    assert_pending(y, &b.cx);
}

TEST(two_notifications_wake_two_waiters_in_order) {
    start();
    assert_pending(x, &a.cx);
    assert_pending(y, &b.cx);
    assert_pending(x, &a.cx);
    async_notify_one(&notify);
    assert_wakes(1, 0, 0);
    async_notify_one(&notify);
    assert_pending(z, &c.cx);
    assert_ready(y, &b.cx, 0);
    assert_ready(x, &a.cx, 0);
}

TEST(one_then_all_then_one_for_a_newcomer) {
    start();
    assert_pending(x, &a.cx);
    assert_pending(y, &b.cx);
    async_notify_one(&notify);
    async_notify_all(&notify);
    assert_pending(z, &c.cx);
    async_notify_one(&notify);
    assert_wakes(1, 1, 1);
    assert_ready(x, &a.cx, 0);
    assert_ready(y, &b.cx, 0);
    assert_ready(z, &c.cx, 0);
    assert_no_waker_left();
}

TEST(all_is_neither_stored_nor_passed_on) {
    start();
    async_notify_all(&notify);
    assert_pending(x, &a.cx);
    async_notify_all(&notify);
    assert_dropped(x, &a.cx, ASYNC_ECANCELED);
    assert_pending(y, &b.cx);
}

TEST(all_and_a_drop_leave_the_stored_permit) {
    start();
    assert_pending(x, &a.cx);
    async_notify_all(&notify);
    async_notify_one(&notify);
    async_notify_all(&notify);
    assert_dropped(x, &a.cx, ASYNC_ECANCELED);
    assert_ready(z, &c.cx, 0);
}

TEST(a_listener_hears_before_its_first_poll) {
    start();
    async_notify_listen(&x);
    async_notify_all(&notify);
    async_notify_listen(&x);
    assert_ready(x, &a.cx, 0);
    async_notify_listen(&x);
    async_notify_one(&notify);
    async_notify_listen(&y);
    assert_pending(z, &c.cx);
    assert_dropped(y, &b.cx, ASYNC_ECANCELED);
    assert_ready(z, &c.cx, 0);
    assert_no_waker_left();
}

TEST(no_budget_is_needed_to_hear_all) {
    start();
    a.cx.budget = 0;
    assert_pending(x, &a.cx);
    async_notify_all(&notify);
    a.cx.budget = 1;
    assert_ready(x, &a.cx, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(at_most_one_permit_is_stored),
        cmocka_unit_test(two_notifications_wake_two_waiters_in_order),
        cmocka_unit_test(one_then_all_then_one_for_a_newcomer),
        cmocka_unit_test(all_is_neither_stored_nor_passed_on),
        cmocka_unit_test(all_and_a_drop_leave_the_stored_permit),
        cmocka_unit_test(a_listener_hears_before_its_first_poll),
        cmocka_unit_test(no_budget_is_needed_to_hear_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
