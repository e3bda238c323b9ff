/* SPDX-License-Identifier: MIT */
/* Latests. */
#include "fixture.h"

typedef ASYNC_LATEST(int) level_t;
_Static_assert(sizeof(async_latest_receive_t) <= sizeof(async_any_t), "fits the any-slot");

SPY_TEST(a_value_set_with_no_receiver_is_kept_for_later_ones) {
    level_t level = {0};
    async_latest_cursor_t cursor = {0};
    int got = 0;
    assert_int_equal(async_latest_get(&level, &got), ASYNC_EEMPTY);
    for (int i = 1; i <= 2; i++) assert_int_equal(async_latest_set(&level, &i), 0);
    assert_true(async_latest_get(&level, &got) == 0 && got == 2);
    got = 0;
    async_latest_receive_t receive = async_latest_receive(&level, &cursor, &got);
    assert_ready(receive, &a->cx, 0);
    assert_int_equal(got, 2);
    assert_int_equal(async_latest_try_receive(&level, &cursor, &got), ASYNC_EEMPTY);
}

TEST(closing_keeps_the_last_value) {
    level_t level = ASYNC_LATEST_INIT(20), never = {0};
    async_latest_cursor_t cursor = {0};
    int got = 0;
    assert_true(async_latest_close(&level) && async_latest_close(&never));
    assert_int_equal(async_latest_set(&level, &got), ASYNC_ECLOSED);
    assert_true(async_latest_try_receive(&level, &cursor, &got) == 0 && got == 20);
    assert_int_equal(async_latest_try_receive(&level, &cursor, &got), ASYNC_ECLOSED);
    assert_int_equal(async_latest_get(&level, &got), 0);
    assert_int_equal(async_latest_get(&never, &got), ASYNC_ECLOSED);
}

TEST(a_change_is_seen_after_exactly_four_billion_sets) {
    level_t level = ASYNC_LATEST_INIT(20);
    async_latest_cursor_t cursor = {0};
    int got = 0;
    assert_int_equal(async_latest_try_receive(&level, &cursor, &got), 0);
    level.latest_.count += UINT32_MAX;
    assert_int_equal(async_latest_set(&level, &(int){21}), 0);
    assert_true(async_latest_try_receive(&level, &cursor, &got) == 0 && got == 21);
}

TEST(a_value_of_odd_size_arrives_whole) {
    typedef struct {
        char x, y, z;
    } odd_t;
    static ASYNC_LATEST(odd_t) odds = ASYNC_LATEST_INIT({1, 2, 3});
    odd_t odd = {0};
    assert_true(async_latest_get(&odds, &odd) == 0 && odd.z == 3);
    assert_int_equal(async_latest_set(&odds, &(odd_t){4, 5, 6}), 0);
    assert_true(async_latest_close(&odds));
    assert_true(async_latest_get(&odds, &odd) == 0 && odd.x == 4 && odd.z == 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_set_with_no_receiver_is_kept_for_later_ones),
        cmocka_unit_test(closing_keeps_the_last_value),
        cmocka_unit_test(a_change_is_seen_after_exactly_four_billion_sets),
        cmocka_unit_test(a_value_of_odd_size_arrives_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
