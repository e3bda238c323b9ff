/* SPDX-License-Identifier: MIT */
/* The less usual shapes of a coroutine, all written without the short names. */
#define ASYNC_NO_SHORT_NAMES
#include "doubler.h"

#if defined(AWAIT) || defined(AWAIT_TRY) || defined(AWAIT_INTO) || defined(AWAIT_DROP) || \
    defined(AWAIT_RACE) || defined(AWAIT_TRY_RACE) || defined(AWAIT_JOIN) ||              \
    defined(AWAIT_TRY_JOIN)
#error "a short name is defined"
#endif

typedef struct {
    ASYNC_CORO_VOID;
} empty_t;

ASYNC_FN(empty_t) {
    ASYNC_BEGIN;
    ASYNC_END;
}

TEST(no_fields_and_no_statements) {
    async_context_t cx = async_context_noop();
    empty_t empty = ASYNC_NEW(empty_t);
    assert_ready(empty, &cx, 0);
    assert_string_equal(empty.future.ops->name, "empty_t");
    empty = ASYNC_NEW(empty_t);
    assert_dropped(empty, &cx, ASYNC_ECANCELED);
}

typedef struct {
    ASYNC_CORO_VOID;
    bool early;
    int trail;
} no_result_t;

ASYNC_FN(no_result_t) {
    ASYNC_BEGIN;
    if (self->early) ASYNC_RETURN_VOID;
    int in_scope_at_finally = 1;
    self->trail = in_scope_at_finally;
    ASYNC_FINALLY { self->trail += 10; }
    ASYNC_END;
}

TEST(with_no_result_it_may_return_or_fall_off_its_end) {
    async_context_t cx = async_context_noop();
    no_result_t coro = ASYNC_NEW(no_result_t);
    assert_ready(coro, &cx, 0);
    assert_int_equal(coro.trail, 11);
    coro = ASYNC_NEW(no_result_t, .early = true);
    assert_ready(coro, &cx, 0);
    assert_int_equal(coro.trail, 10);
}

typedef struct {
    ASYNC_CORO(int);
    int laps;
} endless_t;

ASYNC_FN(endless_t) {
    ASYNC_BEGIN;
    for (;; self->laps++) ASYNC_YIELD;
    ASYNC_END;
}

TEST(one_that_never_returns_ends_by_a_drop) {
    async_context_t cx = async_context_noop();
    endless_t endless = ASYNC_NEW(endless_t);
    for (int i = 0; i < 4; i++) assert_pending(endless, &cx);
    assert_dropped(endless, &cx, ASYNC_ECANCELED);
    assert_int_equal(endless.laps, 3);
}

typedef struct {
    int first, second;
} pair_t;

typedef struct {
    ASYNC_CORO(pair_t);
    script_t *scripts;
    int first;
    union {
        doubler_t doubler;
        scripted_t leaf;
    };
} shared_t;

ASYNC_FN(shared_t) {
    ASYNC_BEGIN;
    ASYNC_AWAIT_INTO(self->first, self->doubler, ASYNC_NEW(doubler_t, .script = self->scripts));
    ASYNC_AWAIT_TRY(self->leaf, scripted(self->doubler.script + 1));
    ASYNC_RETURN((pair_t){self->first, self->leaf.out});
    ASYNC_END;
}

TEST(children_share_a_union_and_come_from_another_file) {
    async_context_t cx = async_context_noop();
    script_t scripts[2] = {0};
    shared_t shared = ASYNC_NEW(shared_t, .scripts = scripts);
    assert_pending(shared, &cx);
    script_succeed(&scripts[0], 4);
    assert_pending(shared, &cx);
    script_succeed(&scripts[1], 5);
    assert_ready(shared, &cx, 0);
    assert_int_equal(shared.out.first, 8);
    assert_int_equal(shared.out.second, 5);
}

TEST(a_drop_reaches_the_live_member_of_a_union) {
    async_context_t cx = async_context_noop();
    for (int live = 0; live < 2; live++) {
        script_t scripts[2] = {{.ready = live == 1}};
        shared_t shared = ASYNC_NEW(shared_t, .scripts = scripts);
        assert_pending(shared, &cx);
        assert_dropped(shared, &cx, ASYNC_ECANCELED);
        assert_script_dropped(scripts[live]);
        assert_int_equal(scripts[1 - live].drops, 0);
    }
}

typedef struct {
    ASYNC_CORO(int);
    unsigned char bytes[2048];
} big_t;

ASYNC_FN(big_t) {
    ASYNC_BEGIN;
    ASYNC_YIELD;
    for (size_t i = 0; i < sizeof self->bytes; i++) self->out += self->bytes[i]++;
    ASYNC_RETURN(self->out);
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO(int);
    int round;
    big_t big;
} in_place_t;

ASYNC_FN(in_place_t) {
    ASYNC_BEGIN;
    for (; self->round < 2; self->round++) {
        ASYNC_INIT(self->big, big_t);
        self->big.bytes[100] = 21;
        ASYNC_AWAIT_TRY(self->big);
        self->out += self->big.out;
    }
    ASYNC_RETURN(self->out);
    ASYNC_END;
}

TEST(a_big_child_is_zeroed_in_place_each_time) {
    async_context_t cx = async_context_noop();
    static in_place_t coro;
    ASYNC_INIT(coro, in_place_t);
    assert_int_equal(coro.error, ASYNC_EINPROGRESS);
    assert_pending(coro, &cx);
    assert_pending(coro, &cx);
    assert_ready(coro, &cx, 0);
    assert_int_equal(coro.out, 42);
}

typedef struct {
    ASYNC_CORO(size_t);
    async_yield_t a;
    async_pending_t b;
    async_ready_t unused;
    async_select_t race;
    async_join_t join;
} long_names_t;

ASYNC_FN(long_names_t) {
    ASYNC_BEGIN;
    ASYNC_AWAIT_DROP(self->unused);
    ASYNC_AWAIT_RACE(self->race, (self->b, async_pending()), (self->a, async_yield()));
    ASYNC_AWAIT_TRY_JOIN(self->join, (self->a, async_yield()), (self->unused, async_ready(0)));
    ASYNC_RETURN(10 * self->race.out + self->join.out);
    ASYNC_END;
}

TEST(race_join_and_drop_have_long_names) {
    async_context_t cx = async_context_noop();
    long_names_t coro = ASYNC_NEW(long_names_t);
    assert_pending(coro, &cx);
    assert_pending(coro, &cx);
    assert_ready(coro, &cx, 0);
    assert_int_equal(coro.out, 12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_fields_and_no_statements),
        cmocka_unit_test(with_no_result_it_may_return_or_fall_off_its_end),
        cmocka_unit_test(one_that_never_returns_ends_by_a_drop),
        cmocka_unit_test(children_share_a_union_and_come_from_another_file),
        cmocka_unit_test(a_drop_reaches_the_live_member_of_a_union),
        cmocka_unit_test(a_big_child_is_zeroed_in_place_each_time),
        cmocka_unit_test(race_join_and_drop_have_long_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
