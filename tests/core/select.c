/* SPDX-License-Identifier: MIT */
/* Select, and the budget that arms of a select or a join share. */
#include "script.h"

enum { ARMS = 3 };

static spy_t spy;
static script_t scripts[ARMS];
static scripted_t arms[ARMS];

static async_select_t begin(size_t count) {
    spy_init(&spy);
    for (size_t i = 0; i < ARMS; i++) {
        scripts[i] = (script_t){0};
        arms[i] = scripted(&scripts[i]);
    }
    return async_select(async_futures_array(arms, count));
}

static void assert_won(const async_select_t *race, size_t winner, size_t late) {
    assert_true(race->out == winner);
    assert_int_equal(race->late, late);
    for (size_t i = 0; i < ARMS; i++)
        if (i != winner) assert_script_dropped(scripts[i]);
    assert_int_equal(spy.clones, 0);
}

TEST(any_arm_can_win) {
    for (size_t winner = 0; winner < ARMS; winner++) {
        async_select_t race = begin(ARMS);
        assert_pending(race, &spy.cx);
        script_succeed(&scripts[winner], 5);
        assert_int_equal(spy.wakes, 1);
        assert_ready(race, &spy.cx, 0);
        assert_int_equal(arms[winner].out, 5);
        assert_won(&race, winner, 0);
    }
}

TEST(order_breaks_a_tie_and_the_loser_consumes_nothing) {
    async_select_t race = begin(ARMS);
    script_fail(&scripts[1], ASYNC_EPIPE);
    script_succeed(&scripts[2], 5);
    assert_ready(race, &spy.cx, ASYNC_EPIPE);
    assert_int_equal(scripts[2].polls, 0);
    assert_int_equal(arms[2].error, ASYNC_ECANCELED);
    assert_won(&race, 1, 0);
}

TEST(no_arms_is_an_error) {
    size_t turn = 0;
    async_select_t race = async_select_rotating(begin(0), &turn);
    assert_ready(race, &spy.cx, ASYNC_EEMPTY);
    assert_true(race.out == SIZE_MAX);
}

TEST(rotating_shares_the_ties) {
    size_t turn = 0;
    for (size_t round = 0; round < 7; round++) {
        async_select_t race = async_select_rotating(begin(ARMS), &turn);
        for (size_t i = 0; i < ARMS; i++) scripts[i].ready = true;
        assert_ready(race, &spy.cx, 0);
        assert_won(&race, round % ARMS, 0);
    }
}

TEST(rotating_wraps_round_to_the_earlier_arms) {
    size_t turn = 2;
    async_select_t race = async_select_rotating(begin(ARMS), &turn);
    scripts[1].ready = true;
    assert_ready(race, &spy.cx, 0);
    assert_won(&race, 1, 0);
}

TEST(it_waits_for_the_losers_and_counts_late_successes) {
    async_select_t race = begin(ARMS);
    scripts[0].slow_drop = scripts[0].late = scripts[1].ready = scripts[2].late = true;
    assert_pending(race, &spy.cx);
    assert_pending(race, &spy.cx);
    script_release(&scripts[0]);
    assert_int_equal(spy.wakes, 1);
    assert_ready(race, &spy.cx, 0);
    assert_true(async_succeeded(&arms[0]));
    assert_won(&race, 1, 2);
}

TEST(a_drop_before_a_win_drops_every_arm) {
    for (int polled = 0; polled < 2; polled++) {
        async_select_t race = begin(ARMS);
        scripts[0].slow_drop = true;
        if (polled) assert_pending(race, &spy.cx);
        assert_drop_pending(race, &spy.cx);
        assert_script_dropped(scripts[2]);
        script_release(&scripts[0]);
        assert_dropped(race, &spy.cx, ASYNC_ECANCELED);
        assert_won(&race, SIZE_MAX, 0);
    }
}

TEST(a_drop_while_a_loser_is_dropping_keeps_the_win) {
    async_select_t race = begin(ARMS);
    scripts[0].slow_drop = scripts[2].ready = true;
    assert_pending(race, &spy.cx);
    assert_drop_pending(race, &spy.cx);
    script_release(&scripts[0]);
    assert_dropped(race, &spy.cx, 0);
    assert_won(&race, 2, 0);
}

TEST(an_arm_that_finishes_despite_the_drop_wins) {
    async_select_t race = begin(ARMS);
    scripts[1].late = scripts[2].late = true;
    assert_pending(race, &spy.cx);
    assert_dropped(race, &spy.cx, 0);
    assert_won(&race, 1, 1);
}

static void add_result(async_future_t *winner, void *sum) {
    assert_script_dropped(scripts[2]);
    *(int *)sum += ASYNC_CONTAINER_OF(winner, scripted_t, future)->out;
}

TEST(the_winners_handler_runs_once_after_the_drops) {
    static async_select_handler_t *const handlers[ARMS] = {NULL, add_result, add_result};
    for (size_t winner = 0; winner < 2; winner++) {
        int sum = 0;
        async_select_t race = async_select_handled(begin(ARMS), handlers, &sum);
        scripts[2].slow_drop = true;
        script_succeed(&scripts[winner], 5);
        assert_pending(race, &spy.cx);
        script_release(&scripts[2]);
        assert_ready(race, &spy.cx, 0);
        assert_dropped(race, &spy.cx, 0);
        assert_int_equal(sum, winner == 1 ? 5 : 0);
    }
}

static int spend_it_all(void *data, async_context_t *cx) {
    while (async_context_spend(cx)) ++*(int *)data;
    return ASYNC_EINPROGRESS;
}

static int spend_one(void *data, async_context_t *cx) {
    (void)data;
    return async_context_spend(cx) ? 0 : ASYNC_EINPROGRESS;
}

TEST(a_greedy_arm_does_not_starve_a_later_one) {
    for (int kind = 0; kind < 3; kind++) {
        spy_init(&spy);
        spy.cx.budget = ASYNC_BUDGET;
        int spent = 0;
        async_poll_fn_t pair[] = {async_poll_fn(spend_it_all, NULL, &spent),
                                  async_poll_fn(spend_one, NULL, NULL)};
        async_join_node_t nodes[2];
        async_futures_t list = async_futures_array(pair, 2);
        async_select_t race = async_select(list);
        async_join_t few = async_join(list, ASYNC_JOIN_FIRST_END);
        async_join_many_t many = async_join_many(list, nodes, ASYNC_JOIN_FIRST_END);
        async_future_t *kinds[] = {&race.future, &few.future, &many.future};
        assert_int_equal(async_future_poll(kinds[kind], &spy.cx), ASYNC_READY);
        assert_true(async_succeeded(&pair[1]));
        assert_int_equal(spent, ASYNC_BUDGET);
        assert_int_equal(spy.clones, 0);
    }
}

TEST(a_loop_of_always_ready_selects_still_yields) {
    spy_init(&spy);
    spy.cx.budget = ASYNC_BUDGET;
    for (int wins = 0; wins <= ASYNC_BUDGET; wins++) {
        async_pending_t never = async_pending();
        async_poll_fn_t always = async_poll_fn(spend_one, NULL, NULL);
        async_select_t race = async_select(async_futures2(&never.future, &always.future));
        assert_int_equal(async_future_poll(&race.future, &spy.cx),
                         wins < ASYNC_BUDGET ? ASYNC_READY : ASYNC_PENDING);
    }
    assert_int_equal(spy.wakes, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_arm_can_win),
        cmocka_unit_test(order_breaks_a_tie_and_the_loser_consumes_nothing),
        cmocka_unit_test(no_arms_is_an_error),
        cmocka_unit_test(rotating_shares_the_ties),
        cmocka_unit_test(rotating_wraps_round_to_the_earlier_arms),
        cmocka_unit_test(it_waits_for_the_losers_and_counts_late_successes),
        cmocka_unit_test(a_drop_before_a_win_drops_every_arm),
        cmocka_unit_test(a_drop_while_a_loser_is_dropping_keeps_the_win),
        cmocka_unit_test(an_arm_that_finishes_despite_the_drop_wins),
        cmocka_unit_test(the_winners_handler_runs_once_after_the_drops),
        cmocka_unit_test(a_greedy_arm_does_not_starve_a_later_one),
        cmocka_unit_test(a_loop_of_always_ready_selects_still_yields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
