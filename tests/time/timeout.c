/* SPDX-License-Identifier: MIT */
#include "fixture.h"

/* Never finishes by itself. Its drop is Pending once, and then leaves `outcome`. */
typedef struct {
    ASYNC_FUTURE_VOID;
    int outcome, drops;
} stubborn_t;

static async_poll_t stubborn_poll(stubborn_t *self, async_context_t *cx) {
    assert_int_equal(self->drops, 0);
    cx->budget = 0;
    return ASYNC_PENDING;
}

static async_poll_t stubborn_drop(stubborn_t *self, async_context_t *cx) {
    (void)cx;
    return self->drops++ ? async_future_finish(&self->future, self->outcome) : ASYNC_PENDING;
}

ASYNC_LEAF(stubborn_t, stubborn_poll, stubborn_drop);

static const int outcomes[] = {ASYNC_ECANCELED, 0, ASYNC_EPIPE};

TEST(the_child_wins_up_to_a_tie) {
    for (int64_t child_ns = 9; child_ns <= 11; child_ns++) {
        for (int at = 0; at < 2; at++) {
            start();
            pass(100);
            async_sleep_t child = async_sleep(child_ns);
            async_timeout_t timeout =
                at ? async_timeout_until(110, &child.future) : async_timeout(10, &child.future);
            assert_int_equal(async_local_block_on(&local, &timeout.future),
                             child_ns <= 10 ? 0 : ASYNC_ETIMEDOUT);
            assert_int_equal(child.error, child_ns <= 10 ? 0 : ASYNC_ECANCELED);
            assert_now(child_ns == 9 ? 109 : 110);
            assert_nothing_left();
        }
    }
}

TEST(only_a_child_that_waits_needs_a_queue) {
    async_context_t cx = async_context_noop();
    async_ready_t ready = async_ready(ASYNC_EPIPE);
    async_timeout_t timeout = async_timeout(0, &ready.future);
    assert_ready(timeout, &cx, ASYNC_EPIPE);
    stubborn_t child = ASYNC_NEW(stubborn_t, .outcome = ASYNC_ECANCELED);
    timeout = async_timeout(1, &child.future);
    assert_pending(timeout, &cx);
    assert_ready(timeout, &cx, ASYNC_ENOTIMERS);
}

TEST(expires_with_no_budget_and_reports_late_results) {
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        async_context_t *cx = start();
        stubborn_t child = ASYNC_NEW(stubborn_t, .outcome = outcomes[i]);
        async_timeout_t timeout = async_timeout(10, &child.future);
        cx->budget = 0;
        assert_pending(timeout, cx);
        pass(10);
        assert_pending(timeout, cx);
        assert_int_equal(child.drops, 1);
        assert_ready(timeout, cx, i == 0 ? ASYNC_ETIMEDOUT : outcomes[i]);
        assert_nothing_left();
    }
}

TEST(a_zero_limit_expires_though_its_child_spends_the_budget) {
    async_context_t *cx = start();
    stubborn_t child = ASYNC_NEW(stubborn_t, .outcome = ASYNC_ECANCELED);
    async_timeout_t timeout = async_timeout(0, &child.future);
    assert_pending(timeout, cx);
    assert_int_equal(child.drops, 1);
    assert_ready(timeout, cx, ASYNC_ETIMEDOUT);
}

TEST(can_be_dropped_at_every_stage) {
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        for (int stage = 0; stage < 4; stage++) {
            async_context_t *cx = start();
            stubborn_t child = ASYNC_NEW(stubborn_t, .outcome = outcomes[i]);
            async_timeout_t timeout = async_timeout(10, &child.future);
            if (stage >= 1) assert_pending(timeout, cx);
            if (stage >= 2) pass(10);
            if (stage == 3)
                assert_pending(timeout, cx);
            else
                assert_drop_pending(timeout, cx);
            assert_nothing_left();
            assert_dropped(timeout, cx, outcomes[i]);
        }
    }
}

typedef struct {
    ASYNC_CORO_VOID;
    int first, second;
    async_timeout_t timer;
    async_sleep_t sleep;
} limited_t;

ASYNC_FN(limited_t) {
    ASYNC_BEGIN;
    AWAIT_WITHIN(self->timer, 10, self->sleep, async_sleep(20));
    self->first = self->timer.error;
    self->sleep = async_sleep(5);
    AWAIT_TRY_WITHIN(self->timer, 10, self->sleep);
    self->second = self->timer.error;
    AWAIT_TRY_WITHIN(self->timer, 10, self->sleep, async_sleep(20));
    ASYNC_END;
}

TEST(the_macros_limit_one_await) {
    start();
    limited_t limited = ASYNC_NEW(limited_t, .second = 1);
    assert_int_equal(async_local_block_on(&local, &limited.future), ASYNC_ETIMEDOUT);
    assert_int_equal(limited.first, ASYNC_ETIMEDOUT);
    assert_int_equal(limited.second, 0);
    assert_now(25);
    assert_nothing_left();
}

TEST(a_coroutine_drops_its_timeout_at_each_await) {
    for (int64_t limit_ns = 0; limit_ns < 25; limit_ns++) {
        start();
        limited_t limited = ASYNC_NEW(limited_t, .second = 1);
        async_timeout_t outer = async_timeout(limit_ns, &limited.future);
        assert_int_equal(async_local_block_on(&local, &outer.future), ASYNC_ETIMEDOUT);
        assert_int_equal(limited.error, ASYNC_ECANCELED);
        assert_now(limit_ns);
        assert_nothing_left();
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_child_wins_up_to_a_tie),
        cmocka_unit_test(only_a_child_that_waits_needs_a_queue),
        cmocka_unit_test(expires_with_no_budget_and_reports_late_results),
        cmocka_unit_test(a_zero_limit_expires_though_its_child_spends_the_budget),
        cmocka_unit_test(can_be_dropped_at_every_stage),
        cmocka_unit_test(the_macros_limit_one_await),
        cmocka_unit_test(a_coroutine_drops_its_timeout_at_each_await),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
