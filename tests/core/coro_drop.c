/* SPDX-License-Identifier: MIT */
/* Dropping a coroutine, at each kind of await point. */
#include "script.h"

enum { PLAIN, NESTED, RACE_A, RACE_B, JOIN_A, JOIN_B, UNWANTED, INNER_CLEANUP, CLEANUP, SCRIPTS };

typedef struct {
    ASYNC_CORO(int);
    script_t *work, *cleanup;
    scripted_t got, closing;
    int finals;
    bool owned; /* whether `got.out` was this coroutine's to release */
} inner_t;

ASYNC_FN(inner_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->got, scripted(self->work));
    ASYNC_RETURN(self->got.out);
    ASYNC_FINALLY {
        self->finals++;
        self->owned = async_succeeded(&self->got);
        AWAIT(self->closing, scripted(self->cleanup));
    }
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO(int);
    script_t *scripts;
    scripted_t a, b, unwanted;
    inner_t inner;
    async_select_t race;
    async_join_t join;
    int finals;
} tour_t;

ASYNC_FN(tour_t) {
    ASYNC_BEGIN;
    AWAIT(self->a, scripted(&self->scripts[PLAIN]));
    ASYNC_YIELD;
    AWAIT_TRY(self->inner, ASYNC_NEW(inner_t, .work = &self->scripts[NESTED],
                                     .cleanup = &self->scripts[INNER_CLEANUP]));
    AWAIT_RACE(self->race, (self->a, scripted(&self->scripts[RACE_A])),
               (self->b, scripted(&self->scripts[RACE_B])));
    AWAIT_JOIN(self->join, (self->a, scripted(&self->scripts[JOIN_A])),
               (self->b, scripted(&self->scripts[JOIN_B])));
    AWAIT_DROP(self->unwanted);
    ASYNC_RETURN(42);
    ASYNC_FINALLY {
        self->finals++;
        AWAIT_DROP(self->unwanted);
        ASYNC_YIELD;
        AWAIT(self->a, scripted(&self->scripts[CLEANUP]));
    }
    ASYNC_END;
}

/* Lets the first script that is waited for go on. Returns false if there is none. */
static bool advance_one(script_t *scripts, bool dropped) {
    for (size_t i = 0; i < SCRIPTS; i++) {
        if (!async_waker_slot_is_waiting(&scripts[i].slot)) continue;
        if (scripts[i].ready || (dropped && i < INNER_CLEANUP) || i == UNWANTED || i == RACE_B)
            script_release(&scripts[i]);
        else
            script_succeed(&scripts[i], 1);
        return true;
    }
    return false;
}

/* Runs the tour as an executor would, only when woken, and drops it in place of poll number
 * `polls`. Returns whether it got that far. */
static bool drop_tour_after(int polls, bool slow_drops) {
    spy_t spy;
    spy_init(&spy);
    script_t scripts[SCRIPTS] = {0};
    for (size_t i = 0; i < SCRIPTS; i++) scripts[i].slow_drop = slow_drops;
    tour_t tour = ASYNC_NEW(tour_t, .scripts = scripts, .unwanted = scripted(&scripts[UNWANTED]));
    bool dropped = false, returned = true;
    for (int round = 0;; round++) {
        assert_true(round < 30);
        if (round == polls) {
            dropped = true;
            returned = tour.finals > 0;
        }
        spy.wakes = 0;
        if ((dropped ? async_future_drop : async_future_poll)(&tour.future, &spy.cx)) break;
        if (spy.wakes == 0) assert_true(advance_one(scripts, dropped));
        assert_int_equal(spy.wakes, 1);
    }
    assert_int_equal(tour.error, returned ? 0 : ASYNC_ECANCELED);
    assert_int_equal(tour.out, returned ? 42 : 0);
    assert_int_equal(tour.finals, 1);
    assert_int_equal(tour.inner.finals, tour.inner.future.ops != NULL);
    assert_script_dropped(scripts[UNWANTED]);
    assert_true(scripts[CLEANUP].ready);
    assert_int_equal(scripts[CLEANUP].drops + scripts[INNER_CLEANUP].drops, 0);
    assert_false(advance_one(scripts, dropped));
    assert_int_equal(spy.clones, 0);
    return dropped;
}

TEST(a_drop_at_any_await_point_leaves_nothing) {
    int points = 0;
    while (drop_tour_after(points, false)) points++;
    assert_int_equal(points, 10);
}

TEST(a_slow_drop_at_any_await_point_leaves_nothing) {
    int points = 0;
    while (drop_tour_after(points, true)) points++;
    assert_int_equal(points, 12);
}

TEST(finally_runs_though_never_polled) {
    async_context_t cx = async_context_noop();
    script_t work = {.ready = true}, cleanup = {.ready = true};
    inner_t inner = ASYNC_NEW(inner_t, .work = &work, .cleanup = &cleanup, .owned = true);
    assert_dropped(inner, &cx, ASYNC_ECANCELED);
    assert_dropped(inner, &cx, ASYNC_ECANCELED);
    assert_int_equal(work.polls, 0);
    assert_int_equal(inner.finals, 1);
    assert_false(inner.owned);
}

TEST(finally_waits_for_the_childs_drop_and_sees_a_late_success) {
    async_context_t cx = async_context_noop();
    script_t work = {.slow_drop = true, .late = true, .value = 3}, cleanup = {.ready = true};
    inner_t inner = ASYNC_NEW(inner_t, .work = &work, .cleanup = &cleanup);
    assert_pending(inner, &cx);
    assert_drop_pending(inner, &cx);
    assert_drop_pending(inner, &cx);
    assert_int_equal(inner.finals, 0);
    script_release(&work);
    assert_dropped(inner, &cx, ASYNC_ECANCELED);
    assert_true(inner.owned);
    assert_int_equal(inner.got.out, 3);
}

TEST(a_drop_during_finally_keeps_the_bodys_error) {
    async_context_t cx = async_context_noop();
    script_t work = {.ready = true, .error = ASYNC_EPIPE}, cleanup = {0};
    inner_t inner = ASYNC_NEW(inner_t, .work = &work, .cleanup = &cleanup);
    assert_pending(inner, &cx);
    assert_false(async_future_is_done(&inner.future));
    assert_drop_pending(inner, &cx);
    script_fail(&cleanup, ASYNC_EFULL);
    assert_dropped(inner, &cx, ASYNC_EPIPE);
    assert_int_equal(inner.finals, 1);
}

TEST(a_result_is_not_the_owners_until_finally_has_ended) {
    async_context_t cx = async_context_noop();
    script_t work = {.ready = true, .value = 8}, cleanup = {0};
    inner_t inner = ASYNC_NEW(inner_t, .work = &work, .cleanup = &cleanup);
    assert_pending(inner, &cx);
    assert_false(async_succeeded(&inner));
    script_succeed(&cleanup, 0);
    assert_dropped(inner, &cx, 0);
    assert_true(async_succeeded(&inner));
    assert_int_equal(inner.out, 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_drop_at_any_await_point_leaves_nothing),
        cmocka_unit_test(a_slow_drop_at_any_await_point_leaves_nothing),
        cmocka_unit_test(finally_runs_though_never_polled),
        cmocka_unit_test(finally_waits_for_the_childs_drop_and_sees_a_late_success),
        cmocka_unit_test(a_drop_during_finally_keeps_the_bodys_error),
        cmocka_unit_test(a_result_is_not_the_owners_until_finally_has_ended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
