/* SPDX-License-Identifier: MIT */
/* The any-slot in each await form, and closing through it. */
#include "panic.h"

typedef struct {
    ASYNC_CORO(int);
    int value;
} slow_t;

ASYNC_FN(slow_t) {
    ASYNC_BEGIN;
    ASYNC_YIELD;
    ASYNC_RETURN(self->value);
    ASYNC_END;
}

typedef struct {
    ASYNC_FUTURE(int64_t);
} wide_t;

static int run(async_future_t *future) {
    async_context_t cx = async_context_noop();
    for (int polls = 0; async_future_poll(future, &cx) == ASYNC_PENDING; polls++)
        assert_true(polls < 20);
    return future->error;
}

typedef struct {
    ASYNC_CORO_VOID;
    int made, first, chosen;
    int64_t wide;
    async_any_t op, left, right;
} forms_t;

ASYNC_FN(forms_t) {
    ASYNC_BEGIN;
    AWAIT_INTO(self->first, self->op, ASYNC_NEW(slow_t, .value = ++self->made));
    AWAIT_INTO(self->wide, self->op, ASYNC_READY_WITH(wide_t, INT64_MAX));
    AWAIT(self->op, async_ready(ASYNC_EPIPE));
    AWAIT(self->op, async_ready(self->op.error)); /* made before the slot is overwritten */
    assert_int_equal(self->op.error, ASYNC_EPIPE);

    AWAIT_TRY_RACE(self->op, (self->left, async_pending()),
                   (self->right, ASYNC_NEW(slow_t, .value = 7)));
    assert_int_equal(ASYNC_AS(self->op, async_select_t).out, 1);
    assert_int_equal(ASYNC_AS(self->right, slow_t).out, 7);
    assert_int_equal(self->left.error, ASYNC_ECANCELED);

    switch (self->first) {
    case 1: ASYNC_PUT(self->op, ASYNC_NEW(slow_t, .value = 9)); break;
    default: ASYNC_PUT(self->op, async_pending());
    }
    AWAIT_TRY(self->op);
    self->chosen = ASYNC_AS(self->op, slow_t).out;
    AWAIT_TRY(self->op, async_ready(ASYNC_EEOF));
    ASYNC_END;
}

TEST(every_await_form_takes_it) {
    forms_t forms = ASYNC_NEW(forms_t);
    assert_int_equal(run(&forms.future), ASYNC_EEOF);
    assert_true(forms.made == 1 && forms.first == 1 && forms.chosen == 9 &&
                forms.wide == INT64_MAX);
}

typedef struct {
    ASYNC_CORO_VOID;
    int mistake;
    async_any_t op;
    async_select_t race;
} twice_t;

ASYNC_FN(twice_t) {
    ASYNC_BEGIN;
    if (self->mistake == 0)
        AWAIT_RACE(self->race, (self->op, async_yield()), (self->op, async_yield()));
    if (self->mistake == 1) AWAIT_RACE(self->op, (self->op, async_yield()), (self->race));
    ASYNC_PUT(self->op, async_yield());
    AWAIT(self->op, async_shield(&self->op.future));
    ASYNC_END;
}

TEST(two_futures_at_once_panic) {
    static twice_t twice;
    static int mistake;
    for (mistake = 0; mistake < 3; mistake++) {
        twice = ASYNC_NEW(twice_t, .mistake = mistake);
        assert_panics("use a second slot", run(&twice.future));
    }
}

TEST(reading_it_as_another_type_panics) {
    static async_any_t op;
    assert_panics("another type", (void)ASYNC_AS(op, slow_t).out);
    ASYNC_PUT(op, async_yield());
    assert_panics("another type", (void)ASYNC_AS(op, slow_t).out);
    assert_panicked_on(__LINE__ - 1);
}

/* Its close waits once, unless it is dropped. */
typedef struct {
    async_stream_t stream;
    int error, polls, order;
    bool dropped;
} thing_t;

static int closes;

static async_poll_t thing_close(async_close_t *close, async_context_t *cx) {
    thing_t *thing = ASYNC_CONTAINER_OF(close->stream, thing_t, stream);
    (void)cx;
    thing->dropped = async_close_is_dropped(close);
    if (thing->polls++ == 0 && !thing->dropped) return ASYNC_PENDING;
    thing->order = ++closes;
    return async_future_finish(&close->future, thing->error);
}

static const async_stream_ops_t thing_ops = {.close = thing_close};

typedef struct {
    ASYNC_CORO_VOID;
    thing_t things[4];
    async_any_t op;
} owner_t;

ASYNC_FN(owner_t) {
    ASYNC_BEGIN;
    AWAIT(self->op, async_yield());
    ASYNC_FINALLY {
        AWAIT_CLOSE(self->op, &self->things[0], &self->things[1].stream, &self->things[2],
                    &self->things[3]);
    }
    ASYNC_END;
}

static owner_t new_owner(void) {
    owner_t owner = ASYNC_NEW(owner_t);
    for (int i = 0; i < 4; i++) owner.things[i] = (thing_t){.stream = {&thing_ops}, .error = -i};
    closes = 0;
    return owner;
}

TEST(several_things_close_in_order_despite_errors) {
    owner_t owner = new_owner();
    assert_int_equal(run(&owner.future), 0);
    assert_int_equal(owner.op.error, -1);
    for (int i = 0; i < 4; i++)
        assert_true(owner.things[i].order == i + 1 && !owner.things[i].dropped);
}

TEST(a_cancelled_coroutine_closes_without_waiting) {
    async_context_t cx = async_context_noop();
    owner_t owner = new_owner();
    assert_pending(owner, &cx);
    assert_dropped(owner, &cx, ASYNC_ECANCELED);
    for (int i = 0; i < 4; i++)
        assert_true(owner.things[i].order == i + 1 && owner.things[i].dropped);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_await_form_takes_it),
        cmocka_unit_test(two_futures_at_once_panic),
        cmocka_unit_test(reading_it_as_another_type_panics),
        cmocka_unit_test(several_things_close_in_order_despite_errors),
        cmocka_unit_test(a_cancelled_coroutine_closes_without_waiting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
