/* SPDX-License-Identifier: MIT */
/* Broadcasts. */
#include "fixture.h"
#include "panic.h"

typedef ASYNC_BROADCAST(int) news_t;
_Static_assert(sizeof(async_broadcast_receive_t) <= sizeof(async_any_t), "fits the any-slot");

static int storage[3];
static news_t news;
static async_broadcast_cursor_t cursor;
static int got;

/* Makes `news` anew, as if `count` items had gone by, and subscribes `cursor`. */
static void start(size_t capacity, uint64_t count) {
    assert_int_equal(async_broadcast_init(&news, storage, capacity), 0);
    news.broadcast_.feed.count = count;
    cursor = async_broadcast_subscribe(&news);
    got = 0;
}

static void send_item(int item) { assert_int_equal(async_broadcast_send(&news, &item), 0); }

static int try_next(void) { return async_broadcast_try_receive(&news, &cursor, &got); }

SPY_TEST(closing_takes_no_slot_and_a_late_receiver_hears_of_it) {
    start(1, 0);
    send_item(7);
    assert_true(async_broadcast_close(&news));
    assert_false(async_broadcast_close(&news));
    assert_int_equal(async_broadcast_send(&news, &(int){8}), ASYNC_ECLOSED);
    assert_int_equal(try_next(), 0);
    assert_int_equal(got, 7);
    assert_int_equal(try_next(), ASYNC_ECLOSED);
    cursor = async_broadcast_subscribe(&news);
    async_broadcast_receive_t late = async_broadcast_receive(&news, &cursor, &got);
    assert_ready(late, &a->cx, ASYNC_ECLOSED);
}

TEST(a_lag_is_exact_wherever_the_count_wraps) {
    const uint64_t edges[] = {6, INT32_MAX, UINT32_MAX, UINT64_MAX};
    for (size_t i = 0; i < COUNT_OF(edges) * 7; i++) {
        start(3, edges[i / 7] - i % 7);
        for (int item = 1; item <= 5; item++) send_item(item);
        assert_int_equal(try_next(), ASYNC_ELAGGED);
        assert_true(cursor.missed == 2 && got == 0);
        for (int item = 3; item <= 5; item++) assert_true(try_next() == 0 && got == item);
        assert_int_equal(try_next(), ASYNC_EEMPTY);
    }
}

TEST(a_cursor_left_for_four_billion_items_still_lags) {
    start(3, 0);
    news.broadcast_.feed.count = UINT64_C(1) << 32;
    for (int item = 1; item <= 3; item++) send_item(item);
    assert_int_equal(try_next(), ASYNC_ELAGGED);
    assert_true(cursor.missed == UINT64_C(1) << 32);
    assert_true(try_next() == 0 && got == 1);
}

TEST(a_send_needs_no_receiver_and_a_zeroed_cursor_starts_at_the_first_item) {
    static news_t fixed = ASYNC_BROADCAST_INIT(storage);
    assert_int_equal(async_broadcast_send(&fixed, &(int){7}), 0);
    async_broadcast_cursor_t zeroed = {0}, late = async_broadcast_subscribe(&fixed);
    assert_int_equal(async_broadcast_try_receive(&fixed, &late, &got), ASYNC_EEMPTY);
    assert_int_equal(async_broadcast_try_receive(&fixed, &zeroed, &got), 0);
    assert_int_equal(got, 7);
}

SPY_TEST(abandoned_receives_leave_nothing_and_the_latest_waker_is_woken) {
    start(1, 0);
    async_broadcast_receive_t receive;
    for (long i = 0; i < 100000; i++) {
        receive = async_broadcast_receive(&news, &cursor, &got);
        assert_pending(receive, &c->cx);
        assert_dropped(receive, &c->cx, ASYNC_ECANCELED);
    }
    assert_null(news.broadcast_.feed.waiters.first);
    receive = async_broadcast_receive(&news, &cursor, &got);
    assert_pending(receive, &a->cx);
    assert_pending(receive, &b->cx);
    send_item(7);
    assert_wakes(0, 1, 0);
    assert_int_equal(got, 0);
    assert_ready(receive, &b->cx, 0);
    assert_int_equal(got, 7);
}

SPY_TEST(a_receive_spends_the_budget) {
    start(1, 0);
    send_item(7);
    async_broadcast_receive_t receive = async_broadcast_receive(&news, &cursor, &got);
    a->cx.budget = 0;
    assert_pending(receive, &a->cx);
    assert_wakes(1, 0, 0);
    assert_ready(receive, &b->cx, 0);
}

TEST(missing_storage_is_refused) {
    news = (news_t){0};
    assert_int_equal(async_broadcast_init(&news, storage, 0), ASYNC_EINVAL);
    assert_int_equal(async_broadcast_init(&news, storage, SIZE_MAX / 2), ASYNC_EINVAL);
    assert_panics("async_broadcast_init", async_broadcast_send(&news, &got));
    assert_panics("async_broadcast_init", try_next());
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(closing_takes_no_slot_and_a_late_receiver_hears_of_it),
        cmocka_unit_test(a_lag_is_exact_wherever_the_count_wraps),
        cmocka_unit_test(a_cursor_left_for_four_billion_items_still_lags),
        cmocka_unit_test(a_send_needs_no_receiver_and_a_zeroed_cursor_starts_at_the_first_item),
        cmocka_unit_test(abandoned_receives_leave_nothing_and_the_latest_waker_is_woken),
        cmocka_unit_test(a_receive_spends_the_budget),
        cmocka_unit_test(missing_storage_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
