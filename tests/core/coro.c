/* SPDX-License-Identifier: MIT */
/* Coroutines that run to their end. */
#include "panic.h"
#include "script.h"

typedef struct {
    ASYNC_CORO(int);
    script_t *scripts;
    int count, i, term;
    int finals, final_error;
    scripted_t leaf;
} sum_t;

ASYNC_FN(sum_t) {
    ASYNC_BEGIN;
    for (; self->i < self->count; self->i++) {
        AWAIT_INTO(self->term, self->leaf, scripted(&self->scripts[self->i]));
        if (self->term < 0) continue;
        if (self->term == 0) break;
        self->out += self->term;
    }
    ASYNC_RETURN(self->out);
    ASYNC_FINALLY {
        self->finals++;
        self->final_error = self->error;
    }
    ASYNC_END;
}

TEST(resumes_where_it_waited) {
    spy_t spy;
    spy_init(&spy);
    script_t scripts[2] = {0};
    sum_t sum = ASYNC_NEW(sum_t, .scripts = scripts, .count = 2);
    assert_pending(sum, &spy.cx);
    assert_pending(sum, &spy.cx);
    assert_int_equal(scripts[1].polls, 0);
    script_succeed(&scripts[0], 40);
    assert_pending(sum, &spy.cx);
    assert_int_equal(sum.error, ASYNC_EINPROGRESS);
    script_succeed(&scripts[1], 2);
    assert_ready(sum, &spy.cx, 0);
    assert_int_equal(sum.out, 42);
    assert_int_equal(scripts[0].polls, 3);
    assert_int_equal(spy.wakes, 2);
    assert_int_equal(spy.clones, 0);
    assert_dropped(sum, &spy.cx, 0);
    assert_int_equal(sum.finals, 1);
    assert_int_equal(sum.final_error, 0);
}

TEST(break_and_continue_belong_to_the_users_loop) {
    async_context_t cx = async_context_noop();
    script_t scripts[4] = {
        {.ready = true, .value = -1}, {.ready = true, .value = 5}, {.ready = true}};
    sum_t sum = ASYNC_NEW(sum_t, .scripts = scripts, .count = 4);
    assert_ready(sum, &cx, 0);
    assert_int_equal(sum.out, 5);
    assert_int_equal(scripts[3].polls, 0);
}

TEST(a_childs_error_passes_up_through_finally) {
    async_context_t cx = async_context_noop();
    script_t scripts[2] = {0};
    sum_t sum = ASYNC_NEW(sum_t, .scripts = scripts, .count = 2, .term = 77);
    assert_pending(sum, &cx);
    script_fail(&scripts[0], ASYNC_EPIPE);
    assert_ready(sum, &cx, ASYNC_EPIPE);
    assert_int_equal(sum.term, 77);
    assert_int_equal(scripts[1].polls, 0);
    assert_int_equal(sum.finals, 1);
    assert_int_equal(sum.final_error, ASYNC_EPIPE);
}

typedef struct {
    ASYNC_CORO(int);
    scripted_t given;
} recover_t;

ASYNC_FN(recover_t) {
    ASYNC_BEGIN;
    AWAIT(self->given);
    ASYNC_RETURN(self->given.error);
    ASYNC_END;
}

TEST(a_plain_await_of_an_existing_future_keeps_its_error) {
    async_context_t cx = async_context_noop();
    script_t script = {0};
    recover_t recover = ASYNC_NEW(recover_t, .given = scripted(&script));
    assert_pending(recover, &cx);
    script_fail(&script, ASYNC_EPIPE);
    assert_ready(recover, &cx, 0);
    assert_int_equal(recover.out, ASYNC_EPIPE);
}

typedef struct {
    ASYNC_CORO(int);
    int tried, failed;
} exits_t;

ASYNC_FN(exits_t) {
    ASYNC_BEGIN;
    ASYNC_TRY(self->tried);
    switch (self->failed) {
    case 0: ASYNC_RETURN(1);
    default: ASYNC_FAIL(self->failed);
    }
    ASYNC_END;
}

static int exit_code(int tried, int failed) {
    async_context_t cx = async_context_noop();
    exits_t exits = ASYNC_NEW(exits_t, .tried = tried, .failed = failed);
    assert_int_equal(async_future_poll(&exits.future, &cx), ASYNC_READY);
    assert_int_equal(exits.out, exits.error == 0);
    return exits.error;
}

TEST(try_and_fail_set_the_error) {
    assert_int_equal(exit_code(0, 0), 0);
    assert_int_equal(exit_code(12, 0), 0);
    assert_int_equal(exit_code(ASYNC_EFULL, ASYNC_EPIPE), ASYNC_EFULL);
    assert_int_equal(exit_code(0, ASYNC_EUSER(1)), ASYNC_EUSER(1));
}

TEST(a_failure_never_reads_as_success) {
    assert_int_equal(exit_code(ASYNC_EINPROGRESS, 0), ASYNC_EAGAIN);
    assert_int_equal(exit_code(0, ASYNC_EINPROGRESS), ASYNC_EAGAIN);
    assert_int_equal(exit_code(0, 32), ASYNC_EINVAL);
}

typedef struct {
    ASYNC_CORO(int);
} no_return_t;

ASYNC_FN(no_return_t) {
    ASYNC_BEGIN;
    ASYNC_YIELD;
    ASYNC_END;
}
enum { NO_RETURN_END_LINE = __LINE__ - 2 };

TEST(ending_without_a_result_panics_at_that_line) {
    spy_t spy;
    spy_init(&spy);
    no_return_t coro = ASYNC_NEW(no_return_t);
    assert_pending(coro, &spy.cx);
    assert_int_equal(spy.wakes, 1);
    assert_panics("ASYNC_RETURN", async_future_poll(&coro.future, &spy.cx));
    assert_panicked_in(__FILE__);
    assert_panicked_on(NO_RETURN_END_LINE);
}

TEST(polling_a_finished_coroutine_panics_with_its_file) {
    async_context_t cx = async_context_noop();
    exits_t exits = ASYNC_NEW(exits_t);
    assert_ready(exits, &cx, 0);
    assert_panics("finished", async_future_poll(&exits.future, &cx));
    assert_panicked_in(__FILE__);
}

typedef struct {
    ASYNC_CORO_VOID;
    uint64_t wide;
} wide_switch_t;

ASYNC_FN(wide_switch_t) {
    ASYNC_BEGIN;
    switch (self->wide) {
    default: ASYNC_YIELD;
    }
    ASYNC_END;
}

TEST(resuming_inside_a_wide_switch_panics) {
    async_context_t cx = async_context_noop();
    wide_switch_t coro = ASYNC_NEW(wide_switch_t);
    assert_pending(coro, &cx);
    assert_panics("switch", async_future_poll(&coro.future, &cx));
}

typedef struct {
    ASYNC_CORO_VOID;
    union {
        async_yield_t a;
        async_pending_t b;
    };
    async_select_t race;
} union_race_t;

ASYNC_FN(union_race_t) {
    ASYNC_BEGIN;
    AWAIT_RACE(self->race, (self->a, async_yield()), (self->b, async_pending()));
    ASYNC_END;
}

TEST(racing_two_members_of_a_union_panics) {
    async_context_t cx = async_context_noop();
    union_race_t coro = ASYNC_NEW(union_race_t);
    assert_panics("union", async_future_poll(&coro.future, &cx));
}

typedef struct {
    ASYNC_CORO_VOID;
    script_t *scripts;
    scripted_t a, b, c;
    async_select_t race;
    async_join_t join;
} arms_t;

ASYNC_FN(arms_t) {
    ASYNC_BEGIN;
    self->b = scripted(&self->scripts[1]);
    AWAIT_TRY_RACE(self->race, (self->a, scripted(&self->scripts[0])), (self->b));
    AWAIT_JOIN(self->join, (self->a, scripted(&self->scripts[2])),
               (self->b, scripted(&self->scripts[3])));
    AWAIT_TRY_JOIN(self->join, (self->a, scripted(&self->scripts[4])),
                   (self->b, scripted(&self->scripts[5])), (self->c, scripted(&self->scripts[6])));
    ASYNC_END;
}

TEST(race_and_join_take_one_statement) {
    async_context_t cx = async_context_noop();
    script_t scripts[7] = {[1].ready = true, [2] = {.ready = true, .error = ASYNC_EFULL}};
    arms_t arms = ASYNC_NEW(arms_t, .scripts = scripts);
    assert_pending(arms, &cx);
    assert_int_equal(arms.race.out, 1);
    assert_script_dropped(scripts[0]);
    assert_int_equal(arms.b.error, ASYNC_EINPROGRESS);
    script_succeed(&scripts[3], 0);
    assert_pending(arms, &cx);
    script_fail(&scripts[6], ASYNC_EPIPE);
    assert_ready(arms, &cx, ASYNC_EPIPE);
    assert_script_dropped(scripts[4]);
    assert_script_dropped(scripts[5]);
}

TEST(a_tried_race_fails_with_its_winner) {
    async_context_t cx = async_context_noop();
    script_t scripts[7] = {{.ready = true, .error = ASYNC_EPIPE}};
    arms_t arms = ASYNC_NEW(arms_t, .scripts = scripts);
    assert_ready(arms, &cx, ASYNC_EPIPE);
    assert_int_equal(scripts[2].polls, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(resumes_where_it_waited),
        cmocka_unit_test(break_and_continue_belong_to_the_users_loop),
        cmocka_unit_test(a_childs_error_passes_up_through_finally),
        cmocka_unit_test(a_plain_await_of_an_existing_future_keeps_its_error),
        cmocka_unit_test(try_and_fail_set_the_error),
        cmocka_unit_test(a_failure_never_reads_as_success),
        cmocka_unit_test(ending_without_a_result_panics_at_that_line),
        cmocka_unit_test(polling_a_finished_coroutine_panics_with_its_file),
        cmocka_unit_test(resuming_inside_a_wide_switch_panics),
        cmocka_unit_test(racing_two_members_of_a_union_panics),
        cmocka_unit_test(race_and_join_take_one_statement),
        cmocka_unit_test(a_tried_race_fails_with_its_winner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
