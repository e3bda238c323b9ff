/* SPDX-License-Identifier: MIT */
#include "fixture.h"
#include "panic.h"
#include "script.h"

TEST(cancelling_goes_down_and_never_up) {
    async_token_t root = {0}, left, right, leaf, late;
    async_token_init(&left, &root);
    async_token_init(&right, &root);
    async_token_init(&leaf, &left);
    assert_true(async_token_cancel(&left));
    assert_false(async_token_cancel(&left));
    assert_false(async_token_cancel(&leaf));
    assert_false(async_token_is_cancelled(&root) || async_token_is_cancelled(&right));
    assert_true(async_token_cancel(&root));
    async_token_init(&late, &right);
    assert_true(async_token_is_cancelled(&right) && async_token_is_cancelled(&late));
    assert_panics("its own parent", async_token_init(&late, &late));
}

TEST(orphans_move_to_the_grandparent) {
    async_token_t root = {0}, middle, leaf;
    async_token_wait_t x = async_token_wait(&leaf), y = async_token_wait(&middle);
    spies_init();
    async_token_init(&middle, &root);
    async_token_init(&leaf, &middle);
    assert_pending(x, &a.cx);
    assert_pending(y, &b.cx);
    async_token_close(&middle);
    async_token_close(&middle);
    assert_true(async_token_cancel(&root));
    assert_wakes(1, 0, 0);
    assert_ready(x, &a.cx, 0);
    assert_true(async_token_cancel(&middle));
    assert_ready(y, &b.cx, 0);
    assert_no_waker_left();
}

enum { TOKENS = 12, NONE = -1 };

/* The model: each token's parent, and its flag. */
static async_token_t tokens[TOKENS];
static int parent_of[TOKENS];
static bool cancelled[TOKENS];

static void replace(int token, int parent) {
    async_token_close(&tokens[token]);
    for (int i = 0; i < TOKENS; i++)
        if (parent_of[i] == token) parent_of[i] = parent_of[token];
    async_token_init(&tokens[token], parent == NONE ? NULL : &tokens[parent]);
    parent_of[token] = parent;
    cancelled[token] = parent != NONE && cancelled[parent];
}

static void cancel(int token) {
    assert_int_equal(async_token_cancel(&tokens[token]), !cancelled[token]);
    for (int i = 0; i < TOKENS; i++)
        for (int up = i; up != NONE; up = parent_of[up]) cancelled[i] |= up == token;
}

TEST(random_trees_agree_with_a_model) {
    uint64_t seed = 1;
    for (int i = 0; i < TOKENS; i++) parent_of[i] = NONE;
    for (int step = 0; step < (ASYNC_HOSTED ? 50000 : 2000); step++) {
        int token = (int)(test_random(&seed) % TOKENS), other = (int)(test_random(&seed) % TOKENS);
        if (test_random(&seed) % 8 == 0)
            cancel(token);
        else
            replace(token, other == token || (cancelled[other] && step % 2) ? NONE : other);
        for (int i = 0; i < TOKENS; i++)
            assert_int_equal(async_token_is_cancelled(&tokens[i]), cancelled[i]);
    }
}

static async_token_t token;
static script_t script;
static scripted_t child;
static async_with_token_t with;

static void start(script_t behaviour) {
    async_token_init(&token, NULL);
    script = behaviour;
    child = scripted(&script);
    with = async_with_token(&token, &child.future);
    spies_init();
}

TEST(an_uncancelled_child_gives_its_result) {
    start((script_t){0});
    assert_pending(with, &a.cx);
    script_fail(&script, ASYNC_EPIPE);
    assert_ready(with, &a.cx, ASYNC_EPIPE);
    async_token_cancel(&token);
    assert_wakes(1, 0, 0);
    assert_no_waker_left();
}

TEST(cancellation_wins_a_tie) {
    start((script_t){.ready = true});
    async_token_cancel(&token);
    assert_ready(with, &a.cx, ASYNC_ECANCELED);
    assert_int_equal(script.polls, 0);
    assert_script_dropped(script);

    start((script_t){0});
    assert_pending(with, &a.cx);
    script_succeed(&script, 7);
    async_token_cancel(&token);
    a.cx.budget = 0;
    assert_ready(with, &a.cx, ASYNC_ECANCELED);
    assert_int_equal(script.polls, 1);
    assert_no_waker_left();
}

TEST(a_slow_drop_is_awaited_and_a_late_success_reported) {
    for (int by_drop = 0; by_drop <= 1; by_drop++) {
        start((script_t){.slow_drop = true, .late = true, .value = 7});
        assert_pending(with, &a.cx);
        async_token_cancel(&token);
        assert_pending(with, &a.cx);
        if (by_drop) assert_drop_pending(with, &a.cx);
        script_release(&script);
        if (by_drop)
            assert_dropped(with, &a.cx, 0);
        else
            assert_ready(with, &a.cx, 0);
        assert_int_equal(child.out, 7);
        assert_script_dropped(script);
        assert_no_waker_left();
    }
}

TEST(a_shield_outlasts_the_token) {
    start((script_t){0});
    async_shield_t shield = async_shield(&child.future);
    with = async_with_token(&token, &shield.future);
    async_token_cancel(&token);
    assert_pending(with, &a.cx);
    script_succeed(&script, 7);
    assert_ready(with, &a.cx, 0);
}

static int cancel_own_token(void *data, async_context_t *cx) {
    (void)data;
    assert_true(async_token_cancel(async_context_token(cx)));
    return ASYNC_EINPROGRESS;
}

TEST(a_cancel_during_the_first_poll_is_not_lost) {
    start((script_t){0});
    async_poll_fn_t canceller = async_poll_fn(cancel_own_token, NULL, NULL);
    with = async_with_token(&token, &canceller.future);
    assert_ready(with, &a.cx, ASYNC_ECANCELED);
    assert_no_waker_left();
}

typedef struct {
    ASYNC_CORO_VOID;
    async_token_t *in_body, *in_finally;
    async_pending_t never;
} observer_t;

ASYNC_FN(observer_t) {
    ASYNC_BEGIN;
    self->in_body = async_context_token(cx);
    AWAIT(self->never, async_pending());
    ASYNC_FINALLY { self->in_finally = async_context_token(cx); }
    ASYNC_END;
}

TEST(the_chain_unwinds_and_sees_the_nearest_token) {
    async_token_t other = {0};
    async_token_t *nearest[] = {&other, NULL};
    for (size_t i = 0; i < COUNT_OF(nearest); i++) {
        start((script_t){0});
        observer_t observer = ASYNC_NEW(observer_t, .in_body = &token, .in_finally = &token);
        async_with_token_t inner = async_with_token(nearest[i], &observer.future);
        with = async_with_token(&token, &inner.future);
        assert_pending(with, &a.cx);
        assert_null(async_context_token(&a.cx));
        async_token_cancel(&token);
        assert_ready(with, &a.cx, ASYNC_ECANCELED);
        assert_ptr_equal(observer.in_body, nearest[i]);
        assert_ptr_equal(observer.in_finally, nearest[i]);
        assert_false(async_token_is_cancelled(nearest[i]));
        assert_no_waker_left();
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cancelling_goes_down_and_never_up),
        cmocka_unit_test(orphans_move_to_the_grandparent),
        cmocka_unit_test(random_trees_agree_with_a_model),
        cmocka_unit_test(an_uncancelled_child_gives_its_result),
        cmocka_unit_test(cancellation_wins_a_tie),
        cmocka_unit_test(a_slow_drop_is_awaited_and_a_late_success_reported),
        cmocka_unit_test(a_shield_outlasts_the_token),
        cmocka_unit_test(a_cancel_during_the_first_poll_is_not_lost),
        cmocka_unit_test(the_chain_unwinds_and_sees_the_nearest_token),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
