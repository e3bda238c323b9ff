/* SPDX-License-Identifier: MIT */
#include "fixture.h"

/* A timer in the heap has one pointer more than one in the wheel. */
_Static_assert(sizeof(async_sleep_t) <= (ASYNC__BOARD && sizeof(void *) == 8 ? 72 : 64),
               "every sleeping task pays for this");

TEST(counts_from_the_first_poll_and_is_never_early) {
    async_context_t *cx = start();
    async_sleep_t sleep = async_sleep(ASYNC_MS(1));
    /* The task computes, so the queue's own idea of the time is stale. */
    async_virtual_clock_advance(&virtual_clock, ASYNC_US(200900));
    assert_pending(sleep, cx);
    pass(ASYNC_MS(1) - 1);
    assert_int_equal(spy.wakes, 0);
    assert_false(async_sleep_is_elapsed(&sleep));
    assert_pending(sleep, cx);
    pass(1);
    assert_int_equal(spy.wakes, 1);
    assert_true(async_sleep_is_elapsed(&sleep));
    assert_ready(sleep, cx, 0);
    assert_true(async_sleep_is_elapsed(&sleep));
    assert_nothing_left();
}

TEST(sleeps_until_a_deadline) {
    async_context_t *cx = start();
    pass(40);
    async_sleep_t sleep = async_sleep_until(async_now(cx) + 60);
    assert_int_equal(async_local_block_on(&local, &sleep.future), 0);
    assert_now(100);
}

TEST(zero_or_past_is_ready) {
    async_context_t *cx = start();
    pass(50);
    async_sleep_t sleeps[] = {async_sleep(0),         async_sleep(-1),
                              async_sleep(INT64_MIN), async_sleep_until(50),
                              async_sleep_until(0),   async_sleep_until(INT64_MIN)};
    for (size_t i = 0; i < COUNT_OF(sleeps); i++) assert_ready(sleeps[i], cx, 0);
    assert_int_equal(spy.wakes, 0);
    assert_nothing_left();
}

TEST(needs_a_queue) {
    async_context_t cx = async_context_noop();
    async_sleep_t sleep = async_sleep(1);
    assert_ready(sleep, &cx, ASYNC_ENOTIMERS);
    assert_false(async_sleep_is_elapsed(&sleep));
    assert_true(async_now(&cx) == ASYNC_ENOTIMERS);
}

TEST(wakes_the_latest_waker) {
    async_context_t *cx = start();
    spy_t later;
    spy_init(&later);
    async_sleep_t sleep = async_sleep(5);
    assert_pending(sleep, cx);
    assert_pending(sleep, &later.cx);
    pass(5);
    assert_int_equal(spy.wakes, 0);
    assert_int_equal(later.wakes, 1);
    assert_ready(sleep, &later.cx, 0);
    assert_int_equal(later.clones, 0);
    assert_nothing_left();
}

TEST(can_be_dropped_at_every_stage) {
    for (int stage = 0; stage < 3; stage++) {
        async_context_t *cx = start();
        async_sleep_t sleep = async_sleep(5);
        if (stage >= 1) assert_pending(sleep, cx);
        if (stage == 2) pass(5);
        assert_dropped(sleep, cx, ASYNC_ECANCELED);
        assert_nothing_left();
        pass(5);
        assert_int_equal(spy.wakes, stage == 2);
    }
}

TEST(reset_moves_a_waiting_sleep_without_a_poll) {
    async_context_t *cx = start();
    async_sleep_t sleep = async_sleep(10);
    assert_pending(sleep, cx);
    pass(9);
    async_sleep_reset(&sleep, 10);
    assert_int_equal(async_timers_next_deadline(&timers), 19);
    async_sleep_reset(&sleep, ASYNC_FOREVER);
    pass(100);
    async_sleep_reset_until(&sleep, 200);
    assert_int_equal(async_timers_next_deadline(&timers), 200);
    assert_int_equal(async_timers_count(&timers), 1);
    assert_int_equal(spy.wakes, 0);
    async_sleep_reset_until(&sleep, 1);
    assert_true(async_sleep_is_elapsed(&sleep));
    assert_int_equal(async_timers_park_timeout(&timers), 0);
    pass(0);
    assert_int_equal(spy.wakes, 1);
    assert_ready(sleep, cx, 0);
    assert_nothing_left();
}

TEST(reset_renews_every_other_sleep) {
    for (int stage = 0; stage < 5; stage++) {
        async_context_t *cx = start();
        async_sleep_t sleep = {0};
        if (stage >= 1) sleep = async_sleep(1);
        if (stage >= 2) assert_pending(sleep, cx);
        pass(1);
        if (stage == 3) assert_ready(sleep, cx, 0);
        if (stage == 4) assert_dropped(sleep, cx, ASYNC_ECANCELED);
        async_sleep_reset(&sleep, 7);
        assert_false(async_sleep_is_elapsed(&sleep));
        assert_pending(sleep, cx);
        assert_int_equal(async_local_block_on(&local, &sleep.future), 0);
        assert_now(8);
        assert_nothing_left();
    }
}

TEST(huge_durations_saturate) {
    const int64_t huge[] = {INT64_MAX, INT64_MAX - 1, INT64_MAX / 10};
    for (size_t i = 0; i < COUNT_OF(huge); i++) {
        async_context_t *cx = start();
        pass(1000);
        async_pending_t never = async_pending();
        async_interval_t interval = async_interval(huge[i], ASYNC_MISSED_SKIP);
        async_interval_tick_t tick = async_interval_tick(&interval);
        async_timeout_t timeout = async_timeout(huge[i], &never.future);
        async_sleep_t sleep = async_sleep(huge[i]);
        async_sleep_t brief = async_sleep(ASYNC_MS(5));
        for (int round = 0; round < 2; round++) {
            assert_pending(sleep, cx);
            assert_pending(timeout, cx);
            assert_pending(tick, cx);
            async_sleep_reset(&brief, ASYNC_MS(5));
            assert_int_equal(async_local_block_on(&local, &brief.future), 0);
        }
        assert_now(1000 + ASYNC_MS(10));
        assert_dropped(sleep, cx, ASYNC_ECANCELED);
        assert_dropped(timeout, cx, ASYNC_ECANCELED);
        assert_dropped(tick, cx, ASYNC_ECANCELED);
        assert_int_equal(spy.wakes, 0);
        assert_nothing_left();
    }
}

TEST(the_budget_holds_back_only_a_sleep_that_never_waited) {
    async_context_t *cx = start();
    async_sleep_t waited = async_sleep(1);
    async_sleep_t instant = async_sleep(0);
    cx->budget = 0;
    assert_pending(waited, cx);
    assert_pending(instant, cx);
    assert_int_equal(spy.wakes, 1);
    pass(1);
    assert_ready(waited, cx, 0);
    assert_ready(instant, cx, 0);
    assert_nothing_left();
}

/* Never waits, and takes a microsecond a lap. */
typedef struct {
    ASYNC_CORO_VOID;
    enum { BY_YIELD, BY_SLEEP, BY_TIMEOUT } how;
    int laps;
    async_sleep_t sleep;
    async_timeout_t timer;
    async_pending_t never;
} spinner_t;

ASYNC_FN(spinner_t) {
    ASYNC_BEGIN;
    for (; self->laps < 100000; self->laps++) {
        async_virtual_clock_advance(&virtual_clock, ASYNC_US(1));
        if (self->how == BY_YIELD) ASYNC_YIELD;
        if (self->how == BY_SLEEP) AWAIT(self->sleep, async_sleep(0));
        if (self->how == BY_TIMEOUT) AWAIT_WITHIN(self->timer, 0, self->never, async_pending());
    }
    ASYNC_END;
}

TEST(a_task_that_never_waits_starves_no_timer) {
    for (unsigned how = BY_YIELD; how <= BY_TIMEOUT; how++) {
        start();
        async_task_t task = {0};
        spinner_t spinner = ASYNC_NEW(spinner_t, .how = how);
        async_sleep_t sleep = async_sleep_until(ASYNC_MS(1));
        assert_int_equal(async_spawn(&local.executor, &task, &spinner.future), 0);
        assert_int_equal(async_local_block_on(&local, &sleep.future), 0);
        assert_true(spinner.laps >= 999 && spinner.laps <= 1000 + 17 * (ASYNC_BUDGET + 1));
        assert_int_equal(async_local_close(&local, ASYNC_FOREVER), 0);
        assert_nothing_left();
    }
}

TEST(a_duration_evaluates_its_count_once_and_saturates) {
    _Static_assert(ASYNC_MS(3) == 3000000, "a constant gives a constant");
    int64_t counts[] = {2, INT64_MAX / 1000, INT64_MIN / 1000}, *next = counts;
    assert_true(ASYNC_US(*next++) == 2000);
    assert_true(ASYNC_MS(*next++) == INT64_MAX);
    assert_true(ASYNC_SECONDS(*next++) == INT64_MIN);
    assert_ptr_equal(next, counts + 3);
}

TEST(a_queue_can_park_after_its_only_deferred_sleep_was_dropped) {
    async_context_t *cx = start();
#if ASYNC_HOSTED
    async_timers_batch_clock_reads(&timers);
#endif
    async_sleep_t sleep = async_sleep(100);
    assert_pending(sleep, cx);
    assert_dropped(sleep, cx, ASYNC_ECANCELED);
    assert_int_equal(async_park_wait(&timers.park, 10), 0);
    assert_nothing_left();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_duration_evaluates_its_count_once_and_saturates),
        cmocka_unit_test(counts_from_the_first_poll_and_is_never_early),
        cmocka_unit_test(sleeps_until_a_deadline),
        cmocka_unit_test(zero_or_past_is_ready),
        cmocka_unit_test(needs_a_queue),
        cmocka_unit_test(wakes_the_latest_waker),
        cmocka_unit_test(can_be_dropped_at_every_stage),
        cmocka_unit_test(reset_moves_a_waiting_sleep_without_a_poll),
        cmocka_unit_test(reset_renews_every_other_sleep),
        cmocka_unit_test(huge_durations_saturate),
        cmocka_unit_test(the_budget_holds_back_only_a_sleep_that_never_waited),
        cmocka_unit_test(a_task_that_never_waits_starves_no_timer),
        cmocka_unit_test(a_queue_can_park_after_its_only_deferred_sleep_was_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
