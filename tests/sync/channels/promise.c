/* SPDX-License-Identifier: MIT */
/* Promises. */
#include "fixture.h"
#include "panic.h"

typedef ASYNC_PROMISES(long) longs_t;

static ASYNC_PROMISE_SLOT(long) slots[3];
static longs_t table;
static long got;

static void begin(size_t count) {
    __builtin_memset(slots, 0xff, sizeof slots);
    assert_int_equal(async_promises_init(&table, slots, count), 0);
    got = 0;
}

static void assert_refused(async_promise_id_t id) {
    assert_false(async_promise_resolve(&table, id, &(long){-1}));
    assert_false(async_promise_reject(&table, id, ASYNC_EUSER(9)));
    assert_false(async_promise_abandon(&table, id));
}

TEST(impossible_storage_is_refused) {
    assert_int_equal(async_promises_init(&table, slots, 0), ASYNC_EINVAL);
    assert_int_equal(async_promises_init(&table, slots, SIZE_MAX / 2), ASYNC_EINVAL);
    static longs_t zeroed;
    assert_panics("async_promises_init", async_promise(&zeroed, &got).id);
    assert_false(async_promise_abandon(&zeroed, 1));
}

SPY_TEST(resolving_wakes_the_latest_waker_and_the_poll_moves_the_value) {
    begin(3);
    async_promise_t promise = async_promise(&table, &got);
    void *data = async_promise_id_to_pointer(promise.id);
    assert_pending(promise, &a->cx);
    assert_pending(promise, &b->cx);
    assert_true(async_promise_resolve(&table, async_promise_id_from_pointer(data), &(long){42}));
    assert_refused(promise.id);
    assert_wakes(0, 1, 0);
    assert_int_equal(got, 0);
    assert_ready(promise, &b->cx, 0);
    assert_int_equal(got, 42);
    assert_refused(promise.id);
}

SPY_TEST(a_static_table_keeps_a_result_that_precedes_a_move_and_the_first_poll) {
    static ASYNC_PROMISE_SLOT(char) room[2];
    static ASYNC_PROMISES(char) letters = ASYNC_PROMISES_INIT(room);
    char x = 0, y = 0;
    async_promise_t first = async_promise(&letters, &x), second = async_promise(&letters, &y);
    assert_true(async_promise_resolve(&letters, second.id, &(char){'y'}));
    assert_true(async_promise_resolve(&letters, first.id, &(char){'x'}));
    async_promise_t moved = first;
    __builtin_memset(&first, 0xff, sizeof first);
    assert_ready(moved, &a->cx, 0);
    assert_ready(second, &a->cx, 0);
    assert_int_equal(x, 'x');
    assert_int_equal(y, 'y');
}

SPY_TEST(a_rejection_is_never_taken_for_a_success) {
    static const int cases[][2] = {{ASYNC_EUSER(1), ASYNC_EUSER(1)},
                                   {0, ASYNC_EINVAL},
                                   {5, ASYNC_EINVAL},
                                   {ASYNC_EINPROGRESS, ASYNC_EAGAIN}};
    begin(1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        async_promise_t promise = async_promise(&table, &got);
        assert_true(async_promise_reject(&table, promise.id, cases[i][0]));
        assert_refused(promise.id);
        assert_ready(promise, &a->cx, cases[i][1]);
        assert_int_equal(got, 0);
    }
}

SPY_TEST(an_abandoned_promise_is_broken) {
    begin(1);
    async_promise_t promise = async_promise(&table, &got);
    assert_pending(promise, &a->cx);
    assert_true(async_promise_abandon(&table, promise.id));
    assert_int_equal(a->wakes, 1);
    assert_ready(promise, &a->cx, ASYNC_EBROKEN);
}

SPY_TEST(a_full_table_is_an_error_and_its_slots_all_come_back) {
    begin(3);
    for (int lap = 0; lap < 3; lap++) {
        async_promise_t held[3];
        for (size_t i = 0; i < 3; i++) held[i] = async_promise(&table, &got);
        async_promise_t extra = async_promise(&table, &got), dropped = extra;
        assert_int_equal(extra.id, 0);
        assert_ready(extra, &a->cx, ASYNC_EFULL);
        assert_dropped(dropped, &a->cx, ASYNC_ECANCELED);
        for (long i = 2; i >= 0; i--) assert_true(async_promise_resolve(&table, held[i].id, &i));
        for (long i = 0; i < 3; i++) {
            assert_ready(held[i], &a->cx, 0);
            assert_int_equal(got, i);
        }
    }
}

SPY_TEST(no_id_but_a_live_one_is_accepted) {
    begin(3);
    for (int round = 0; round < 10; round++) {
        async_promise_t promise = async_promise(&table, &got);
        for (async_promise_id_t id = 0; id < 64; id++)
            if (id != promise.id) assert_refused(id);
        assert_refused(UINTPTR_MAX);
        assert_dropped(promise, &a->cx, ASYNC_ECANCELED);
    }
}

SPY_TEST(a_reused_slot_ignores_its_earlier_id) {
    begin(1);
    async_promise_t gone = async_promise(&table, &got);
    assert_dropped(gone, &a->cx, ASYNC_ECANCELED);
    async_promise_t next = async_promise(&table, &got);
    assert_refused(gone.id);
    assert_pending(next, &a->cx);
    assert_dropped(next, &a->cx, ASYNC_ECANCELED);
}

/* Reaching the last generation through the API would take years. */
SPY_TEST(a_generation_wraps_past_zero) {
    begin(1);
    async_promise_t promise = async_promise(&table, &got);
    promise.id = slots[0].slot_.id = UINTPTR_MAX;
    assert_dropped(promise, &a->cx, ASYNC_ECANCELED);
    promise = async_promise(&table, &got);
    assert_int_equal(promise.id, 1);
    assert_dropped(promise, &a->cx, ASYNC_ECANCELED);
}

SPY_TEST(a_drop_at_any_point_frees_the_slot_and_tells_the_truth) {
    static const int outcomes[] = {ASYNC_ECANCELED, ASYNC_EBROKEN, 0};
    begin(1);
    for (size_t point = 0; point < 2 * COUNT_OF(outcomes); point++) {
        int outcome = outcomes[point / 2];
        got = 0;
        async_promise_t promise = async_promise(&table, &got);
        assert_true(promise.id != 0);
        if (point % 2) assert_pending(promise, &a->cx);
        if (outcome == ASYNC_EBROKEN) assert_true(async_promise_abandon(&table, promise.id));
        if (outcome == 0) assert_true(async_promise_resolve(&table, promise.id, &(long){42}));
        assert_dropped(promise, &a->cx, outcome);
        assert_int_equal(a->clones, 0);
        assert_refused(promise.id);
        assert_int_equal(got, outcome ? 0 : 42);
    }
}

SPY_TEST(a_promise_spends_the_budget) {
    begin(1);
    async_promise_t promise = async_promise(&table, &got);
    assert_true(async_promise_abandon(&table, promise.id));
    a->cx.budget = 0;
    assert_pending(promise, &a->cx);
    assert_int_equal(a->wakes, 1);
    assert_ready(promise, &b->cx, ASYNC_EBROKEN);
}

TEST(using_a_second_copy_panics) {
    static async_promise_t promise, copy;
    async_context_t cx = async_context_noop();
    begin(1);
    copy = promise = async_promise(&table, &got);
    assert_dropped(promise, &cx, ASYNC_ECANCELED);
    assert_panics("only one copy", async_future_drop(&copy.future, &cx));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(impossible_storage_is_refused),
        cmocka_unit_test(resolving_wakes_the_latest_waker_and_the_poll_moves_the_value),
        cmocka_unit_test(a_static_table_keeps_a_result_that_precedes_a_move_and_the_first_poll),
        cmocka_unit_test(a_rejection_is_never_taken_for_a_success),
        cmocka_unit_test(an_abandoned_promise_is_broken),
        cmocka_unit_test(a_full_table_is_an_error_and_its_slots_all_come_back),
        cmocka_unit_test(no_id_but_a_live_one_is_accepted),
        cmocka_unit_test(a_reused_slot_ignores_its_earlier_id),
        cmocka_unit_test(a_generation_wraps_past_zero),
        cmocka_unit_test(a_drop_at_any_point_frees_the_slot_and_tells_the_truth),
        cmocka_unit_test(a_promise_spends_the_budget),
        cmocka_unit_test(using_a_second_copy_panics),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
