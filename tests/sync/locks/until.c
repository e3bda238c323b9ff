/* SPDX-License-Identifier: MIT */
#include "fixture.h"
#include <libasync/time.h>

static async_notify_t notify;
static int level, checks, raise_after_check;
static void (*after_raising)(void);

static void start(void) {
    notify = (async_notify_t){0};
    level = checks = raise_after_check = 0;
    after_raising = NULL;
    spies_init();
}

static void raise_to(int to) {
    level = to;
    async_notify_all(&notify);
}

/* It can act as a handler that comes just after the level has been read. */
static bool has_reached(int wanted) {
    bool reached = level >= wanted;
    if (++checks != raise_after_check) return reached;
    raise_to(wanted);
    if (after_raising) after_raising();
    return reached;
}

typedef struct {
    ASYNC_CORO_VOID;
    int wanted;
    async_until_t until;
} reach_t;

ASYNC_FN(reach_t) {
    ASYNC_BEGIN;
    AWAIT_UNTIL(self->until, &notify, has_reached(self->wanted));
    ASYNC_FAIL(self->until.error);
    ASYNC_END;
}

TEST(a_true_condition_is_checked_once_and_does_not_wait) {
    start();
    reach_t x = ASYNC_NEW(reach_t);
    assert_ready(x, &a.cx, 0);
    assert_int_equal(checks, 1);
}

TEST(each_waiter_goes_on_at_its_own_condition) {
    start();
    reach_t x = ASYNC_NEW(reach_t, .wanted = 2);
    reach_t y = ASYNC_NEW(reach_t, .wanted = 1);
    assert_pending(x, &a.cx);
    assert_pending(y, &b.cx);
    raise_to(1);
    assert_pending(x, &a.cx);
    assert_ready(y, &b.cx, 0);
    raise_to(2);
    assert_wakes(2, 1, 0);
    assert_ready(x, &a.cx, 0);
    assert_no_waker_left();
    assert_null(notify.waiters_.first);
}

TEST(a_change_just_after_any_check_is_seen) {
    for (int check = 1; check <= 4; check++) {
        start();
        raise_after_check = check;
        reach_t x = ASYNC_NEW(reach_t, .wanted = 1);
        if (check > 2) {
            assert_pending(x, &a.cx);
            raise_to(0);
        }
        assert_ready(x, &a.cx, 0);
        assert_int_equal(checks, check + 1);
        assert_null(notify.waiters_.first);
    }
}

TEST(a_stale_permit_ends_nothing) {
    start();
    async_notify_one(&notify);
    reach_t x = ASYNC_NEW(reach_t, .wanted = 1);
    assert_pending(x, &a.cx);
    level = 1;
    async_notify_one(&notify);
    assert_wakes(1, 0, 0);
    assert_ready(x, &a.cx, 0);
}

TEST(a_dropped_waiter_hands_its_notification_on) {
    start();
    reach_t x = ASYNC_NEW(reach_t, .wanted = 1);
    reach_t y = x;
    assert_pending(x, &a.cx);
    assert_pending(y, &b.cx);
    level = 1;
    async_notify_one(&notify);
    assert_dropped(x, &a.cx, ASYNC_ECANCELED);
    assert_wakes(1, 1, 0);
    assert_ready(y, &b.cx, 0);
    assert_no_waker_left();
}

typedef struct {
    ASYNC_CORO_VOID;
    int laps;
    async_any_t op;
} lap_t;

ASYNC_FN(lap_t) {
    ASYNC_BEGIN;
    for (; self->laps < 10; self->laps++) AWAIT_UNTIL(self->op, &notify, has_reached(1));
    ASYNC_END;
}

TEST(a_loop_on_an_any_slot_yields_when_its_budget_is_spent) {
    start();
    raise_after_check = 1;
    lap_t x = ASYNC_NEW(lap_t);
    a.cx.budget = 3;
    assert_pending(x, &a.cx);
    assert_int_equal(x.laps, 3);
    assert_wakes(1, 0, 0);
    a.cx.budget = ASYNC_BUDGET;
    assert_ready(x, &a.cx, 0);
}

typedef struct {
    ASYNC_CORO_VOID;
    int64_t limit_ns;
    async_timeout_t timer;
    async_any_t op;
} limited_t;

ASYNC_FN(limited_t) {
    ASYNC_BEGIN;
    AWAIT_UNTIL_WITHIN(self->timer, self->limit_ns, self->op, &notify, has_reached(1));
    ASYNC_FAIL(self->timer.error);
    ASYNC_END;
}

static async_virtual_clock_t virtual_clock;
static async_timers_t timers;

static limited_t start_limited(int64_t limit_ns) {
    start();
    async_virtual_clock_init(&virtual_clock);
    async_timers_init(&timers, &virtual_clock.park);
    a.cx.timers = &timers;
    return ASYNC_NEW(limited_t, .limit_ns = limit_ns);
}

static void pass(int64_t duration_ns) {
    async_virtual_clock_advance(&virtual_clock, duration_ns);
    assert_int_equal(async_park_wait(&timers.park, 0), 0);
}

static void assert_nothing_left(void) {
    assert_null(notify.waiters_.first);
    assert_int_equal(async_timers_count(&timers), 0);
    assert_no_waker_left();
}

TEST(the_limit_is_on_the_whole_wait_however_often_it_is_notified) {
    for (int notified = 0; notified < 2; notified++) {
        limited_t x = start_limited(ASYNC_MS(10));
        for (int ms = 0; ms < 10; ms++) {
            assert_pending(x, &a.cx);
            pass(ASYNC_MS(1));
            if (notified) raise_to(0);
        }
        assert_ready(x, &a.cx, ASYNC_ETIMEDOUT);
        assert_nothing_left();
    }
}

TEST(a_condition_that_holds_in_time_or_at_the_limit_succeeds) {
    for (int at_limit = 0; at_limit < 2; at_limit++) {
        limited_t x = start_limited(ASYNC_MS(10));
        assert_pending(x, &a.cx);
        level = 1;
        if (at_limit) pass(ASYNC_MS(10));
        if (!at_limit) raise_to(1);
        assert_int_equal(a.wakes, 1);
        assert_ready(x, &a.cx, 0);
        assert_nothing_left();
    }
}

static void outlast_the_limit(void) { async_virtual_clock_advance(&virtual_clock, ASYNC_MS(10)); }

TEST(a_check_that_began_before_the_limit_is_not_the_last) {
    for (int check = 1; check <= 2; check++) {
        limited_t x = start_limited(ASYNC_MS(10));
        raise_after_check = check;
        after_raising = outlast_the_limit;
        assert_ready(x, &a.cx, 0);
        assert_nothing_left();
    }
}

#if !ASYNC_HOSTED
static uint32_t count;

static uint32_t read_count(void) { return count; }

/* The wait may have begun at the very end of a tick, so that one does not count. */
TEST(a_limit_on_a_tick_park_is_a_minimum_in_real_time) {
    static const async_tick_source_t source = {.read = read_count, .hz = 100, .bits = 32};
    static async_tick_park_t ticks = ASYNC_TICK_PARK_INIT(ticks, &source);
    limited_t x = start_limited(ASYNC_MS(10));
    a.cx.timers = &ticks.timers;
    for (count = 0; count < 2; count++, async_tick_park_on_alarm(&ticks)) assert_pending(x, &a.cx);
    assert_ready(x, &a.cx, ASYNC_ETIMEDOUT);
    x = ASYNC_NEW(limited_t, .limit_ns = 0);
    assert_ready(x, &a.cx, ASYNC_ETIMEDOUT);
}
#endif

TEST(a_limit_of_zero_only_checks) {
    limited_t x = start_limited(0);
    assert_ready(x, &a.cx, ASYNC_ETIMEDOUT);
    x = start_limited(0);
    level = 1;
    assert_ready(x, &a.cx, 0);
}

TEST(a_limited_wait_can_be_dropped_and_names_a_missing_timer_queue) {
    limited_t x = start_limited(ASYNC_MS(10));
    assert_pending(x, &a.cx);
    assert_dropped(x, &a.cx, ASYNC_ECANCELED);
    assert_nothing_left();
    x = start_limited(ASYNC_MS(10));
    assert_ready(x, &b.cx, ASYNC_ENOTIMERS);
    assert_nothing_left();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_true_condition_is_checked_once_and_does_not_wait),
        cmocka_unit_test(each_waiter_goes_on_at_its_own_condition),
        cmocka_unit_test(a_change_just_after_any_check_is_seen),
        cmocka_unit_test(a_stale_permit_ends_nothing),
        cmocka_unit_test(a_dropped_waiter_hands_its_notification_on),
        cmocka_unit_test(a_loop_on_an_any_slot_yields_when_its_budget_is_spent),
        cmocka_unit_test(the_limit_is_on_the_whole_wait_however_often_it_is_notified),
        cmocka_unit_test(a_condition_that_holds_in_time_or_at_the_limit_succeeds),
        cmocka_unit_test(a_check_that_began_before_the_limit_is_not_the_last),
#if !ASYNC_HOSTED
        cmocka_unit_test(a_limit_on_a_tick_park_is_a_minimum_in_real_time),
#endif
        cmocka_unit_test(a_limit_of_zero_only_checks),
        cmocka_unit_test(a_limited_wait_can_be_dropped_and_names_a_missing_timer_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
