/* SPDX-License-Identifier: MIT */
#include "fixture.h"

static async_interval_t interval;

static void assert_tick(uint64_t number, int64_t at_ns) {
    async_interval_tick_t tick = async_interval_tick(&interval);
    assert_int_equal(async_local_block_on(&local, &tick.future), 0);
    assert_int_equal(tick.out, number);
    assert_now(at_ns);
}

TEST(late_handling_causes_no_drift) {
    for (unsigned missed = ASYNC_MISSED_BURST; missed <= ASYNC_MISSED_DELAY; missed++) {
        async_context_t *cx = start();
        interval = async_interval(ASYNC_MS(10), missed);
        pass(7);
        for (int64_t n = 1; n <= 10000; n++) {
            async_interval_tick_t tick = async_interval_tick(&interval);
            assert_pending(tick, cx);
            assert_int_equal(async_timers_next_deadline(&timers), 7 + n * ASYNC_MS(10));
            pass(ASYNC_MS(n == 1 ? 11 : 10));
            assert_ready(tick, cx, 0);
            assert_int_equal(tick.out, n);
        }
        assert_nothing_left();
    }
}

#define STALL_END ASYNC_MS(3601500)

/* Ticks each second, and stalls for an hour and half a second after the first. */
static void stall(async_missed_t missed) {
    start();
    interval = async_interval(ASYNC_SECONDS(1), missed);
    assert_tick(1, ASYNC_SECONDS(1));
    pass(ASYNC_MS(3600500));
    assert_tick(2, STALL_END);
}

TEST(burst_gives_every_missed_tick) {
    stall(ASYNC_MISSED_BURST);
    for (uint64_t n = 3; n <= 3601; n++) assert_tick(n, STALL_END);
    assert_tick(3602, ASYNC_SECONDS(3602));
}

TEST(skip_rejoins_the_schedule) {
    stall(ASYNC_MISSED_SKIP);
    assert_tick(3602, ASYNC_SECONDS(3602));
    assert_tick(3603, ASYNC_SECONDS(3603));
}

TEST(delay_starts_a_new_schedule) {
    stall(ASYNC_MISSED_DELAY);
    assert_tick(3, STALL_END + ASYNC_SECONDS(1));
    assert_tick(4, STALL_END + ASYNC_SECONDS(2));
}

static void assert_refused(int64_t period_ns, unsigned missed, async_context_t *cx, int error) {
    interval = async_interval(period_ns, missed);
    async_interval_tick_t tick = async_interval_tick(&interval);
    assert_ready(tick, cx, error);
}

TEST(bad_input_is_an_error) {
    async_context_t *cx = start();
    for (unsigned missed = ASYNC_MISSED_BURST; missed <= ASYNC_MISSED_DELAY; missed++) {
        assert_refused(0, missed, cx, ASYNC_EINVAL);
        assert_refused(-1, missed, cx, ASYNC_EINVAL);
        assert_refused(INT64_MIN, missed, cx, ASYNC_EINVAL);
    }
    assert_refused(1, ASYNC_MISSED_DELAY + 1, cx, ASYNC_EINVAL);
    cx->timers = NULL;
    assert_refused(1, ASYNC_MISSED_BURST, cx, ASYNC_ENOTIMERS);
}

TEST(a_dropped_tick_is_left_for_the_next) {
    for (int stage = 0; stage < 3; stage++) {
        async_context_t *cx = start();
        interval = async_interval(10, ASYNC_MISSED_SKIP);
        async_interval_tick_t tick = async_interval_tick(&interval);
        if (stage >= 1) assert_pending(tick, cx);
        if (stage == 2) pass(10);
        assert_dropped(tick, cx, ASYNC_ECANCELED);
        assert_nothing_left();
        assert_tick(1, 10);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(late_handling_causes_no_drift),
        cmocka_unit_test(burst_gives_every_missed_tick),
        cmocka_unit_test(skip_rejoins_the_schedule),
        cmocka_unit_test(delay_starts_a_new_schedule),
        cmocka_unit_test(bad_input_is_an_error),
        cmocka_unit_test(a_dropped_tick_is_left_for_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
