/* SPDX-License-Identifier: MIT */
/* Oneshots. */
#include "fixture.h"

typedef ASYNC_ONESHOT(long) answer_t;

SPY_TEST(a_value_is_sent_once_and_taken_once) {
    answer_t answer = {0};
    long got = 0;
    assert_int_equal(async_oneshot_try_receive(&answer, &got), ASYNC_EEMPTY);
    assert_int_equal(async_oneshot_send(&answer, &(long){42}), 0);
    assert_int_equal(async_oneshot_send(&answer, &(long){43}), ASYNC_ECLOSED);
    async_oneshot_receive_t receive = async_oneshot_receive(&answer, &got), again = receive;
    assert_ready(receive, &a->cx, 0);
    assert_int_equal(got, 42);
    assert_dropped(receive, &a->cx, 0);
    assert_ready(again, &a->cx, ASYNC_ECONSUMED);
    assert_int_equal(async_oneshot_send(&answer, &got), ASYNC_ECLOSED);
}

SPY_TEST(a_send_wakes_the_latest_waker_and_the_poll_moves_the_value) {
    answer_t answer = {0};
    long got = 0;
    async_oneshot_receive_t receive = async_oneshot_receive(&answer, &got);
    assert_pending(receive, &a->cx);
    assert_pending(receive, &b->cx);
    assert_int_equal(async_oneshot_send(&answer, &(long){42}), 0);
    assert_wakes(0, 1, 0);
    assert_int_equal(got, 0);
    assert_ready(receive, &b->cx, 0);
    assert_int_equal(got, 42);
}

SPY_TEST(closing_fails_both_sides) {
    answer_t answer = {0};
    long got = 0;
    async_oneshot_receive_t receive = async_oneshot_receive(&answer, &got);
    assert_pending(receive, &a->cx);
    assert_true(async_oneshot_close(&answer));
    assert_false(async_oneshot_close(&answer));
    assert_int_equal(async_oneshot_send(&answer, &got), ASYNC_ECLOSED);
    assert_int_equal(a->wakes, 1);
    assert_ready(receive, &a->cx, ASYNC_ECLOSED);
    assert_int_equal(async_oneshot_try_receive(&answer, &got), ASYNC_ECLOSED);
}

TEST(closing_keeps_a_value_already_sent) {
    answer_t answer = {0};
    long got = 0;
    assert_int_equal(async_oneshot_send(&answer, &(long){42}), 0);
    assert_false(async_oneshot_close(&answer));
    assert_int_equal(async_oneshot_try_receive(&answer, &got), 0);
    assert_int_equal(got, 42);
}

SPY_TEST(a_receive_dropped_at_any_point_leaves_the_value) {
    enum { UNPOLLED, WAITING, WOKEN };
    for (int point = UNPOLLED; point <= WOKEN; point++) {
        answer_t answer = {0};
        long got = 0, value = 42;
        async_oneshot_receive_t receive = async_oneshot_receive(&answer, &got);
        if (point >= WAITING) assert_pending(receive, &a->cx);
        if (point == WOKEN) assert_int_equal(async_oneshot_send(&answer, &value), 0);
        assert_dropped(receive, &a->cx, ASYNC_ECANCELED);
        assert_int_equal(a->clones, 0);
        if (point != WOKEN) assert_int_equal(async_oneshot_send(&answer, &value), 0);
        assert_int_equal(a->wakes, point == WOKEN);
        assert_int_equal(got, 0);
        assert_int_equal(async_oneshot_try_receive(&answer, &got), 0);
        assert_int_equal(got, 42);
    }
}

SPY_TEST(a_second_receiver_is_refused_and_harms_nothing) {
    answer_t answer = {0};
    long got = 0;
    async_oneshot_receive_t first = async_oneshot_receive(&answer, &got), second = first;
    assert_pending(first, &a->cx);
    assert_ready(second, &b->cx, ASYNC_EBUSY);
    assert_int_equal(async_oneshot_send(&answer, &(long){42}), 0);
    assert_int_equal(async_oneshot_try_receive(&answer, &got), ASYNC_EBUSY);
    assert_wakes(1, 0, 0);
    assert_ready(first, &a->cx, 0);
}

SPY_TEST(a_receive_spends_the_budget) {
    answer_t answer = {0};
    long got = 0;
    assert_int_equal(async_oneshot_send(&answer, &got), 0);
    async_oneshot_receive_t receive = async_oneshot_receive(&answer, &got);
    a->cx.budget = 0;
    assert_pending(receive, &a->cx);
    assert_int_equal(a->wakes, 1);
    assert_ready(receive, &b->cx, 0);
}

TEST(values_of_odd_size_or_wide_alignment_arrive_whole) {
    typedef struct {
        char x, y, z;
    } odd_t;
    typedef struct {
        _Alignas(32) int number;
    } wide_t;
    static ASYNC_ONESHOT(odd_t) odds;
    static ASYNC_ONESHOT(wide_t) wides;
    odd_t odd = {0};
    wide_t wide = {0};
    assert_int_equal(async_oneshot_send(&odds, &(odd_t){1, 2, 3}), 0);
    assert_int_equal(async_oneshot_send(&wides, &(wide_t){4}), 0);
    assert_false(async_oneshot_close(&odds));
    assert_false(async_oneshot_close(&wides));
    assert_int_equal(async_oneshot_try_receive(&odds, &odd), 0);
    assert_int_equal(async_oneshot_try_receive(&wides, &wide), 0);
    assert_int_equal(odd.x * 1000 + odd.y * 100 + odd.z * 10 + wide.number, 1234);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_is_sent_once_and_taken_once),
        cmocka_unit_test(a_send_wakes_the_latest_waker_and_the_poll_moves_the_value),
        cmocka_unit_test(closing_fails_both_sides),
        cmocka_unit_test(closing_keeps_a_value_already_sent),
        cmocka_unit_test(a_receive_dropped_at_any_point_leaves_the_value),
        cmocka_unit_test(a_second_receiver_is_refused_and_harms_nothing),
        cmocka_unit_test(a_receive_spends_the_budget),
        cmocka_unit_test(values_of_odd_size_or_wide_alignment_arrive_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
