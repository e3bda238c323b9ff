/* SPDX-License-Identifier: MIT */
/* Generators, by hand and in tasks on the virtual clock. */
#include "fixture.h"
#include "panic.h"
#include <string.h>

static const char key;
static async_task_t tasks[2];

/* Emits 1 to `last`, each after `pause_ns`, and then ends with `outcome`. */
typedef struct {
    ASYNC_GENERATOR(int);
    int last, outcome, number, cleanups;
    int64_t pause_ns;
    void *local;
    async_any_t op;
} count_t;

ASYNC_FN(count_t) {
    ASYNC_BEGIN;
    while (self->number < self->last) {
        if (self->pause_ns) AWAIT_TRY(self->op, async_sleep(self->pause_ns));
        self->local = async_context_lookup(cx, &key);
        ASYNC_EMIT(++self->number);
    }
    ASYNC_TRY(self->outcome);
    ASYNC_FINALLY { self->cleanups++; }
    ASYNC_END;
}

static count_t count;
static int item;
static async_generator_next_t next;

static void assert_item(async_context_t *cx, int expected) {
    next = async_generator_next(&count, &item);
    assert_ready(next, cx, 0);
    assert_true(next.out);
    assert_int_equal(item, expected);
}

static void assert_over(async_context_t *cx, int error) {
    for (int i = 0; i < 4; i++) {
        item = -1;
        next = async_generator_next(&count, &item);
        assert_ready(next, cx, error);
        assert_false(next.out);
        assert_int_equal(item, -1);
        assert_int_equal(count.cleanups, 1);
    }
    assert_nothing_left();
}

static void run_task(async_task_t *task, async_future_t *future) {
    assert_int_equal(async_spawn(&local.executor, task, future), 0);
    assert_int_equal(async_local_run(&local), 0);
    (void)async_task_take(task);
}

TEST(the_end_an_error_and_a_drop_are_distinct_and_repeat) {
    static const int outcomes[] = {0, ASYNC_EEOF, ASYNC_ECANCELED};
    async_context_t *cx = start();
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        bool drop = outcomes[i] == ASYNC_ECANCELED;
        count = ASYNC_NEW(count_t, .last = 2, .outcome = drop ? 0 : outcomes[i]);
        assert_item(cx, 1);
        assert_int_equal(count.number, 1);
        assert_item(cx, 2);
        if (drop) assert_dropped(count, cx, ASYNC_ECANCELED);
        assert_over(cx, outcomes[i]);
    }
}

/* A generator over another: the squares of its odd items. */
typedef struct {
    ASYNC_GENERATOR(int64_t);
    int number;
    async_any_t op;
} squares_t;

ASYNC_FN(squares_t) {
    ASYNC_BEGIN;
    AWAIT_EACH(self->number, self->op, count) {
        if (self->number % 2 == 0) continue;
        AWAIT_TRY(self->op, async_ready(0));
        ASYNC_EMIT((int64_t)self->number * self->number);
    }
    ASYNC_FINALLY { AWAIT_DROP(count); }
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO(int64_t);
    int64_t square;
    squares_t squares;
    async_generator_next_t next;
} total_t;

ASYNC_FN(total_t) {
    ASYNC_BEGIN;
    self->squares = ASYNC_NEW(squares_t);
    AWAIT_EACH(self->square, self->next, self->squares) self->out += self->square;
    ASYNC_RETURN(self->out);
    ASYNC_FINALLY { AWAIT_DROP(self->squares); }
    ASYNC_END;
}

static total_t total;

TEST(loops_nest_and_pass_on_wakes_and_errors) {
    for (int outcome = 0; outcome >= ASYNC_EEOF; outcome += ASYNC_EEOF) {
        start();
        count = ASYNC_NEW(count_t, .last = 5, .pause_ns = 10, .outcome = outcome);
        total = ASYNC_NEW(total_t);
        run_task(&tasks[0], &total.future);
        assert_int_equal(total.error, outcome);
        assert_int_equal(total.out, 1 + 9 + 25);
        assert_now(50);
    }
}

TEST(an_always_ready_generator_spends_budget) {
    async_context_t *cx = start();
    count = ASYNC_NEW(count_t, .last = 1000);
    total = ASYNC_NEW(total_t);
    cx->budget = ASYNC_BUDGET;
    assert_pending(total, cx);
    assert_int_equal(spy.wakes, 1);
    assert_in_range(count.number, 1, ASYNC_BUDGET);
    int before = count.number;
    cx->budget = 1; /* enough for both levels */
    assert_pending(total, cx);
    assert_int_equal(count.number, before + 1);
    cx->budget = UINT32_MAX;
    assert_ready(total, cx, 0);
    assert_int_equal(total.out, 166666500);
}

/* Holds a child task, and takes time to clean up. */
typedef struct {
    ASYNC_GENERATOR(int);
    int cleanups;
    async_group_t group;
    async_pending_t child;
    async_any_t op;
} holder_t;

ASYNC_FN(holder_t) {
    ASYNC_BEGIN;
    self->group = async_group(0);
    self->child = async_pending();
    ASYNC_TRY(async_group_spawn(&self->group, cx->executor, &tasks[1], &self->child.future));
    for (;;) {
        AWAIT_TRY(self->op, async_sleep(10));
        ASYNC_EMIT(1);
    }
    ASYNC_FINALLY {
        AWAIT_DROP(self->group);
        AWAIT(self->op, async_sleep(100));
        self->cleanups++;
    }
    ASYNC_END;
}

typedef enum { BY_BREAK, BY_ERROR, BY_ABORT, BEFORE_ASKING } way_t;

typedef struct {
    ASYNC_CORO(int); /* how many clean-ups had ended when this did */
    way_t way;
    holder_t holder;
    async_any_t op;
} leaver_t;

ASYNC_FN(leaver_t) {
    ASYNC_BEGIN;
    self->holder = ASYNC_NEW(holder_t);
    if (self->way == BEFORE_ASKING) ASYNC_RETURN(0);
    AWAIT_EACH(item, self->op, self->holder) {
        if (self->way == BY_BREAK) break;
        if (self->way == BY_ERROR) ASYNC_FAIL(ASYNC_EPIPE);
    }
    ASYNC_RETURN(0);
    ASYNC_FINALLY {
        AWAIT_DROP(self->holder);
        self->out = self->holder.cleanups;
    }
    ASYNC_END;
}

static void leave(way_t way, int64_t limit_ns, int error, int64_t left_at_ns) {
    static leaver_t leaver;
    start();
    ASYNC_INIT(leaver, leaver_t);
    leaver.way = way;
    assert_int_equal(async_spawn(&local.executor, &tasks[0], &leaver.future), 0);
    if (way == BY_ABORT) {
        async_sleep_t sleep = async_sleep(limit_ns);
        assert_int_equal(async_local_block_on(&local, &sleep.future), 0);
        async_task_abort(&tasks[0]);
    }
    assert_int_equal(async_local_run(&local), 0);
    assert_int_equal(async_task_take(&tasks[0]), error);
    assert_int_equal(leaver.out, 1);
    assert_int_equal(leaver.holder.cleanups, 1);
    assert_int_equal(leaver.holder.child.error, way == BEFORE_ASKING ? 0 : ASYNC_ECANCELED);
    assert_now(left_at_ns + 100);
    assert_nothing_left();
}

TEST(leaving_early_runs_the_clean_up_before_the_consumer_ends) {
    leave(BY_BREAK, 0, 0, 10);
    leave(BY_ERROR, 0, ASYNC_EPIPE, 10);
    leave(BY_ABORT, 25, ASYNC_ECANCELED, 25);
    leave(BY_ABORT, 5, ASYNC_ECANCELED, 5);
    leave(BEFORE_ASKING, 0, 0, 0);
}

TEST(a_request_that_timed_out_loses_nothing_and_keeps_nothing_of_its_task) {
    /* The item falls due while the second task asks, and then while nobody does. */
    for (int64_t gap_ns = 0; gap_ns <= 200; gap_ns += 200) {
        start();
        count = ASYNC_NEW(count_t, .last = 1, .pause_ns = 100);
        next = async_generator_next(&count, &item);
        async_timeout_t timeout = async_timeout(10, &next.future);
        run_task(&tasks[0], &timeout.future);
        assert_int_equal(timeout.error, ASYNC_ETIMEDOUT);
        memset(&tasks[0], 0xA5, sizeof tasks[0]);
        pass(gap_ns);
        item = 0;
        next = async_generator_next(&count, &item);
        run_task(&tasks[1], &next.future);
        assert_true(async_succeeded(&next) && next.out);
        assert_int_equal(item, 1);
        assert_now(gap_ns ? 210 : 100);
        assert_dropped(count, &spy.cx, ASYNC_ECANCELED);
        memset(&tasks[0], 0, sizeof tasks[0]);
    }
}

TEST(a_second_request_is_refused_and_leaves_the_first_its_wake) {
    async_context_t *cx = start();
    count = ASYNC_NEW(count_t, .last = 1, .pause_ns = 10);
    async_generator_next_t first = async_generator_next(&count, &item);
    assert_pending(first, cx);
    next = async_generator_next(&count, &item);
    assert_ready(next, cx, ASYNC_EBUSY);
    next = async_generator_next(&count, &item);
    assert_dropped(next, cx, ASYNC_ECANCELED);
    pass(10);
    assert_int_equal(spy.wakes, 1);
    assert_ready(first, cx, 0);
    assert_over(cx, 0);
}

/* Starts a time limit, and emits while that runs. */
typedef struct {
    ASYNC_GENERATOR(int);
    async_pending_t work;
    async_timeout_t limit;
} limited_t;

ASYNC_FN(limited_t) {
    ASYNC_BEGIN;
    self->work = async_pending();
    self->limit = async_timeout(10, &self->work.future);
    assert_pending(self->limit, cx);
    ASYNC_EMIT(1);
    AWAIT_TRY(self->limit);
    ASYNC_FINALLY { AWAIT_DROP(self->limit); }
    ASYNC_END;
}

TEST(a_deadline_held_across_an_emit_is_the_generators_alone) {
    async_context_t *cx = start();
    limited_t limited = ASYNC_NEW(limited_t);
    next = async_generator_next(&limited, &item);
    assert_ready(next, cx, 0);
    async_sleep_t own = async_sleep(50);
    assert_pending(own, cx);
    pass(20);
    assert_int_equal(spy.wakes, 0);
    pass(30);
    assert_ready(own, cx, 0);
    next = async_generator_next(&limited, &item);
    assert_ready(next, cx, ASYNC_ETIMEDOUT);
    assert_nothing_left();
}

TEST(it_sees_the_locals_of_whoever_is_asking) {
    async_context_t *cx = start();
    int first, second;
    count = ASYNC_NEW(count_t, .last = 2, .pause_ns = 10);
    next = async_generator_next(&count, &item);
    async_bind_t bind = async_bind(&key, &first, &next.future);
    assert_pending(bind, cx);
    assert_dropped(bind, cx, ASYNC_ECANCELED);
    assert_int_equal(spy.clones, 0);
    pass(10);
    next = async_generator_next(&count, &item);
    bind = async_bind(&key, &second, &next.future);
    assert_ready(bind, cx, 0);
    assert_true(count.local == &second);
    assert_dropped(count, cx, ASYNC_ECANCELED);
}

static int look_up(void *found, async_context_t *cx) {
    *(void **)found = async_context_lookup(cx, &key);
    return 0;
}

typedef struct {
    ASYNC_GENERATOR(void *);
    void *found;
    async_poll_fn_t child;
    async_run_on_t run;
} spreader_t;

ASYNC_FN(spreader_t) {
    ASYNC_BEGIN;
    self->child = async_poll_fn(look_up, NULL, &self->found);
    AWAIT_TRY(self->run, async_run_on(&local.executor, &self->child.future));
    ASYNC_EMIT(self->found);
    ASYNC_END;
}

TEST(its_parallel_children_do_not_see_locals_that_may_go_first) {
    static spreader_t spreader;
    async_context_t *cx = start();
    void *found = &item;
    spreader = ASYNC_NEW(spreader_t, .found = &item);
    next = async_generator_next(&spreader, &found);
    async_bind_t bind = async_bind(&key, &item, &next.future);
    assert_pending(bind, cx);
    assert_dropped(bind, cx, ASYNC_ECANCELED);
    assert_int_equal(async_local_run(&local), 0);
    next = async_generator_next(&spreader, &found);
    assert_ready(next, cx, 0);
    assert_null(found);
    assert_dropped(spreader, cx, ASYNC_ECANCELED);
}

static void check_line(void *lines, const char *line) {
    static const char *const expected[] = {"total_t at ",   "async_generator_next_t",
                                           "squares_t at ", "async_generator_next_t",
                                           "count_t at ",   "async_sleep_t"};
    size_t index = (*(size_t *)lines)++;
    assert_true(index < COUNT_OF(expected) && text_contains(line, expected[index]));
}

TEST(a_dump_goes_on_into_it) {
    async_context_t *cx = start();
    size_t lines = 0;
    count = ASYNC_NEW(count_t, .last = 1, .pause_ns = 10);
    total = ASYNC_NEW(total_t);
    assert_pending(total, cx);
    async_future_dump(&total.future, &(async_writer_t){check_line, &lines});
    assert_int_equal(lines, 6);
    assert_dropped(total, cx, ASYNC_ECANCELED);
    assert_nothing_left();
}

TEST(awaiting_it_as_a_plain_future_panics) {
    count = ASYNC_NEW(count_t, .last = 1);
    assert_panics("use AWAIT_EACH", async_future_poll(&count.future, start()));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_end_an_error_and_a_drop_are_distinct_and_repeat),
        cmocka_unit_test(loops_nest_and_pass_on_wakes_and_errors),
        cmocka_unit_test(an_always_ready_generator_spends_budget),
        cmocka_unit_test(leaving_early_runs_the_clean_up_before_the_consumer_ends),
        cmocka_unit_test(a_request_that_timed_out_loses_nothing_and_keeps_nothing_of_its_task),
        cmocka_unit_test(a_second_request_is_refused_and_leaves_the_first_its_wake),
        cmocka_unit_test(a_deadline_held_across_an_emit_is_the_generators_alone),
        cmocka_unit_test(it_sees_the_locals_of_whoever_is_asking),
        cmocka_unit_test(its_parallel_children_do_not_see_locals_that_may_go_first),
        cmocka_unit_test(a_dump_goes_on_into_it),
        cmocka_unit_test(awaiting_it_as_a_plain_future_panics),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
