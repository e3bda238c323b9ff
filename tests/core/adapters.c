/* SPDX-License-Identifier: MIT */
/* The small futures, the wrappers and locals. */
#include "script.h"

static spy_t spy;
static script_t first_script, second_script;
static scripted_t first, second;

static void begin(void) {
    spy_init(&spy);
    first_script = second_script = (script_t){0};
    first = scripted(&first_script);
    second = (scripted_t){0};
}

TEST(ready_gives_its_code_or_value) {
    static const int codes[][2] = {{0, 0},
                                   {ASYNC_ECANCELED, ASYNC_ECANCELED},
                                   {ASYNC_EUSER(1000000000), ASYNC_EUSER(1000000000)},
                                   {ASYNC_EINPROGRESS, ASYNC_EAGAIN},
                                   {1, ASYNC_EINVAL}};
    begin();
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        async_ready_t ready = async_ready(codes[i][0]);
        assert_int_equal(ready.error, ASYNC_EINPROGRESS);
        assert_ready(ready, &spy.cx, codes[i][1]);
    }
    scripted_t typed = ASYNC_READY_WITH(scripted_t, 6);
    assert_ready(typed, &spy.cx, 0);
    assert_int_equal(typed.out, 6);
}

TEST(pending_ends_only_by_a_drop) {
    begin();
    async_pending_t pending = async_pending();
    assert_pending(pending, &spy.cx);
    assert_pending(pending, &spy.cx);
    assert_dropped(pending, &spy.cx, ASYNC_ECANCELED);
    assert_int_equal(spy.wakes + spy.clones, 0);
}

TEST(yield_is_pending_once) {
    begin();
    async_yield_t yield = async_yield();
    assert_pending(yield, &spy.cx);
    assert_ready(yield, &spy.cx, 0);
    assert_int_equal(spy.wakes, 1);
    yield = async_yield();
    assert_pending(yield, &spy.cx);
    assert_dropped(yield, &spy.cx, ASYNC_ECANCELED);
}

static int poll_script(void *data, async_context_t *cx) {
    script_t *script = data;
    return async_waker_slot_register(&script->slot, cx->waker) ? script->error : ASYNC_EINPROGRESS;
}

static void drop_script(void *data) {
    script_t *script = data;
    script->drops++;
    (void)async_waker_slot_remove(&script->slot);
}

TEST(poll_fn_ends_with_its_callbacks_code) {
    static const int codes[][2] = {{0, 0}, {ASYNC_EPIPE, ASYNC_EPIPE}, {1, ASYNC_EINVAL}};
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        begin();
        async_poll_fn_t fn = async_poll_fn(poll_script, drop_script, &first_script);
        assert_pending(fn, &spy.cx);
        script_fail(&first_script, codes[i][0]);
        assert_ready(fn, &spy.cx, codes[i][1]);
        assert_int_equal(first_script.drops, 0);
    }
}

TEST(poll_fn_unregisters_when_dropped) {
    begin();
    async_poll_fn_t fn = async_poll_fn(poll_script, drop_script, &first_script);
    assert_pending(fn, &spy.cx);
    assert_dropped(fn, &spy.cx, ASYNC_ECANCELED);
    assert_script_dropped(first_script);
    assert_int_equal(spy.clones, 0);
}

static int halve(async_future_t *child, void *half) {
    int whole = ASYNC_CONTAINER_OF(child, scripted_t, future)->out;
    *(int *)half = whole / 2;
    return whole % 2 ? ASYNC_EUSER(0) : 0;
}

TEST(map_runs_on_success_and_may_fail) {
    for (int whole = 8; whole <= 9; whole++) {
        begin();
        int half = 0;
        async_map_t map = async_map(&first.future, halve, &half);
        assert_pending(map, &spy.cx);
        script_succeed(&first_script, whole);
        assert_ready(map, &spy.cx, whole == 8 ? 0 : ASYNC_EUSER(0));
        assert_int_equal(half, 4);
    }
}

TEST(map_skips_a_failure) {
    begin();
    int half = -1;
    async_map_t map = async_map(&first.future, halve, &half);
    script_fail(&first_script, ASYNC_EPIPE);
    assert_ready(map, &spy.cx, ASYNC_EPIPE);
    assert_int_equal(half, -1);
}

TEST(a_dropped_map_maps_only_a_late_success) {
    for (int late = 0; late < 2; late++) {
        begin();
        first_script = (script_t){.slow_drop = true, .late = late, .value = 8};
        int half = -1;
        async_map_t map = async_map(&first.future, halve, &half);
        assert_pending(map, &spy.cx);
        assert_drop_pending(map, &spy.cx);
        script_release(&first_script);
        assert_dropped(map, &spy.cx, late ? 0 : ASYNC_ECANCELED);
        assert_int_equal(half, late ? 4 : -1);
        assert_int_equal(spy.clones, 0);
    }
}

static async_future_t *start_second(async_future_t *finished, void *script) {
    assert_ptr_equal(finished, &first.future);
    if (!script) return NULL;
    second = scripted(script);
    return &second.future;
}

static async_and_then_t begin_chain(void) {
    begin();
    return async_and_then(&first.future, start_second, &second_script);
}

TEST(and_then_runs_both_in_turn) {
    async_and_then_t chain = begin_chain();
    assert_pending(chain, &spy.cx);
    assert_null(second.future.ops);
    script_succeed(&first_script, 0);
    assert_pending(chain, &spy.cx);
    script_succeed(&second_script, 3);
    assert_ready(chain, &spy.cx, 0);
    assert_int_equal(second.out, 3);
}

TEST(and_then_stops_at_an_error_or_at_null) {
    async_and_then_t chain = begin_chain();
    script_fail(&first_script, ASYNC_EPIPE);
    assert_ready(chain, &spy.cx, ASYNC_EPIPE);
    assert_null(second.future.ops);

    chain = begin_chain();
    script_succeed(&first_script, 0);
    script_fail(&second_script, ASYNC_EFULL);
    assert_ready(chain, &spy.cx, ASYNC_EFULL);

    begin();
    chain = async_and_then(&first.future, start_second, NULL);
    script_succeed(&first_script, 0);
    assert_ready(chain, &spy.cx, 0);
}

TEST(a_dropped_and_then_succeeds_only_if_its_second_does) {
    for (int i = 0; i < 4; i++) {
        bool in_second = i & 1, late = i & 2;
        async_and_then_t chain = begin_chain();
        script_t *running = in_second ? &second_script : &first_script;
        *running = (script_t){.slow_drop = true, .late = late};
        first_script.ready = in_second;
        assert_pending(chain, &spy.cx);
        assert_drop_pending(chain, &spy.cx);
        script_release(running);
        assert_dropped(chain, &spy.cx, in_second && late ? 0 : ASYNC_ECANCELED);
        assert_script_dropped(*running);
        assert_int_equal(second.future.ops != NULL, in_second);
        assert_int_equal(spy.clones, 0);
    }
}

TEST(a_shield_passes_the_result_on) {
    begin();
    async_shield_t shield = async_shield(&first.future);
    script_fail(&first_script, ASYNC_EPIPE);
    assert_ready(shield, &spy.cx, ASYNC_EPIPE);
}

TEST(a_dropped_shield_runs_its_child_to_the_end) {
    for (int polled = 0; polled < 2; polled++) {
        begin();
        async_shield_t shield = async_shield(&first.future);
        if (polled) assert_pending(shield, &spy.cx);
        assert_drop_pending(shield, &spy.cx);
        script_succeed(&first_script, 2);
        assert_int_equal(spy.wakes, 1);
        assert_dropped(shield, &spy.cx, 0);
        assert_int_equal(first.out, 2);
        assert_int_equal(first_script.drops, 0);
        assert_int_equal(spy.clones, 0);
    }
}

TEST(a_shield_whose_child_has_ended_can_be_dropped) {
    begin();
    async_shield_t shield = async_shield(&first.future);
    assert_dropped(first, &spy.cx, ASYNC_ECANCELED);
    assert_dropped(shield, &spy.cx, ASYNC_ECANCELED);
}

TEST(a_dropped_wrapper_does_not_take_a_zeroed_child_for_a_success) {
    begin();
    int half = -1;
    async_map_t map = async_map(&second.future, halve, &half);
    async_shield_t shield = async_shield(&second.future);
    async_bind_t bound = async_bind(&half, NULL, &second.future);
    assert_dropped(map, &spy.cx, ASYNC_ECANCELED);
    assert_dropped(shield, &spy.cx, ASYNC_ECANCELED);
    assert_dropped(bound, &spy.cx, ASYNC_ECANCELED);
    assert_int_equal(half, -1);
}

static char key, other_key;

typedef struct {
    ASYNC_CORO_VOID;
    void *before, *after, *other, *in_finally;
} reader_t;

ASYNC_FN(reader_t) {
    ASYNC_BEGIN;
    self->before = async_context_lookup(cx, &key);
    ASYNC_YIELD;
    self->after = async_context_lookup(cx, &key);
    self->other = async_context_lookup(cx, &other_key);
    ASYNC_FAIL(ASYNC_EUSER(0));
    ASYNC_FINALLY { self->in_finally = async_context_lookup(cx, &key); }
    ASYNC_END;
}

TEST(the_nearest_binding_is_seen_and_not_by_a_sibling) {
    begin();
    int values[3];
    reader_t near = ASYNC_NEW(reader_t), sibling = ASYNC_NEW(reader_t);
    async_bind_t inner = async_bind(&key, &values[0], &near.future);
    async_future_t *pair[] = {&inner.future, &sibling.future};
    async_join_node_t nodes[2];
    async_join_many_t both =
        async_join_many(async_futures_pointers(pair, 2), nodes, ASYNC_JOIN_ALL);
    async_bind_t middle = async_bind(&key, &values[1], &both.future);
    async_bind_t outer = async_bind(&other_key, &values[2], &middle.future);
    assert_pending(outer, &spy.cx);
    assert_null(async_context_lookup(&spy.cx, &key));
    assert_ready(outer, &spy.cx, ASYNC_EUSER(0));
    assert_ptr_equal(near.before, &values[0]);
    assert_ptr_equal(near.after, &values[0]);
    assert_ptr_equal(near.other, &values[2]);
    assert_ptr_equal(sibling.after, &values[1]);
}

TEST(a_local_stays_bound_during_a_drop) {
    for (int polled = 0; polled < 2; polled++) {
        begin();
        reader_t reader = ASYNC_NEW(reader_t);
        async_bind_t bound = async_bind(&key, &spy, &reader.future);
        if (polled) assert_pending(bound, &spy.cx);
        assert_dropped(bound, &spy.cx, ASYNC_ECANCELED);
        assert_ptr_equal(reader.in_finally, &spy);
        assert_null(async_context_lookup(&spy.cx, &key));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ready_gives_its_code_or_value),
        cmocka_unit_test(pending_ends_only_by_a_drop),
        cmocka_unit_test(yield_is_pending_once),
        cmocka_unit_test(poll_fn_ends_with_its_callbacks_code),
        cmocka_unit_test(poll_fn_unregisters_when_dropped),
        cmocka_unit_test(map_runs_on_success_and_may_fail),
        cmocka_unit_test(map_skips_a_failure),
        cmocka_unit_test(a_dropped_map_maps_only_a_late_success),
        cmocka_unit_test(and_then_runs_both_in_turn),
        cmocka_unit_test(and_then_stops_at_an_error_or_at_null),
        cmocka_unit_test(a_dropped_and_then_succeeds_only_if_its_second_does),
        cmocka_unit_test(a_shield_passes_the_result_on),
        cmocka_unit_test(a_dropped_shield_runs_its_child_to_the_end),
        cmocka_unit_test(a_shield_whose_child_has_ended_can_be_dropped),
        cmocka_unit_test(a_dropped_wrapper_does_not_take_a_zeroed_child_for_a_success),
        cmocka_unit_test(the_nearest_binding_is_seen_and_not_by_a_sibling),
        cmocka_unit_test(a_local_stays_bound_during_a_drop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
