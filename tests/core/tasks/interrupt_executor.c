/* SPDX-License-Identifier: MIT */
/* The interrupt executor, with the test as the interrupt controller. tests/board/ has a real one.
 */
#include "fixture.h"

static async_interrupt_executor_t urgent;
static bool pending;

static void pend(void) { pending = true; }

static void reset(void) {
    async_interrupt_executor_init(&urgent, pend, NULL);
    pending = false;
}

static void spawn_urgent(job_t *job) {
    assert_int_equal(async_spawn(&urgent.executor, &job->task, &job->future), 0);
}

/* The interrupt must be pending, and its handler must log exactly `expected`. */
#define assert_interrupt(expected)             \
    do {                                       \
        assert_true(pending);                  \
        pending = false;                       \
        async_interrupt_executor_run(&urgent); \
        assert_log(expected);                  \
    } while (0)

static void close_urgent(spy_t *spy, const char *expected) {
    async_interrupt_executor_close_t close = async_interrupt_executor_close(&urgent);
    assert_pending(close, &spy->cx);
    assert_interrupt(expected);
    assert_ready(close, &spy->cx, 0);
    assert_false(pending);
}

WORLD_TEST(spawns_wakes_and_aborts_pend_and_run_in_spawn_order) {
    reset();
    spawn_urgent(a);
    spawn_urgent(b);
    spawn_urgent(c);
    assert_interrupt("abc");
    assert_false(pending);
    job_wake(c);
    job_wake(a);
    assert_interrupt("ac");
    async_task_abort(&b->task);
    assert_interrupt("B");
    assert_int_equal(async_task_take(&b->task), ASYNC_ECANCELED);
    assert_false(pending);
    async_interrupt_executor_run(&urgent);
    assert_log("");
    close_urgent(spy, "AC");
}

static void check_context(job_t *self, async_context_t *cx) {
    (void)self;
    assert_ptr_equal(cx->executor, &urgent.executor);
    assert_null(cx->timers);
    assert_int_equal(cx->budget, ASYNC_BUDGET);
}

WORLD_TEST(a_static_one_needs_no_call) {
    static const async_interrupt_executor_t initial = ASYNC_INTERRUPT_EXECUTOR_INIT(pend, NULL);
    urgent = initial;
    a->on_poll = check_context;
    spawn_urgent(a);
    assert_interrupt("a");
    close_urgent(spy, "A");
}

WORLD_TEST(a_task_that_yields_ends_the_run_and_pends_another) {
    reset();
    a->yields = 2;
    spawn_urgent(a);
    spawn_urgent(b);
    assert_interrupt("ab");
    job_wake(b);
    assert_interrupt("ab");
    assert_interrupt("a");
    assert_false(pending);
    close_urgent(spy, "AB");
}

static void wake_b_and_run_again(job_t *self, async_context_t *cx) {
    (void)self;
    (void)cx;
    job_wake(b);
    pending = false;
    async_interrupt_executor_run(&urgent);
}

WORLD_TEST(a_run_inside_a_run_loses_no_wake) {
    reset();
    spawn_urgent(b);
    assert_interrupt("b");
    a->on_poll = wake_b_and_run_again;
    spawn_urgent(a);
    assert_interrupt("a");
    assert_interrupt("b");
    close_urgent(spy, "BA");
}

WORLD_TEST(joins_cross_both_ways) {
    async_task_t joiner = {0};
    reset();
    spawn_urgent(a);
    async_task_join_t join = async_task_join(&a->task);
    assert_int_equal(async_spawn(executor, &joiner, &join.future), 0);
    assert_round("");
    job_finish(a, ASYNC_EINVAL);
    assert_interrupt("a");
    assert_round("");
    assert_int_equal(async_task_take(&joiner), ASYNC_EINVAL);

    spawn(b);
    join = async_task_join(&b->task);
    assert_int_equal(async_spawn(&urgent.executor, &joiner, &join.future), 0);
    assert_interrupt("");
    job_finish(b, 0);
    assert_round("b");
    assert_interrupt("");
    assert_int_equal(async_task_take(&joiner), 0);
    close_urgent(spy, "");
}

WORLD_TEST(a_group_spans_executors) {
    async_group_t group = async_group(ASYNC_GROUP_FAIL_FAST);
    reset();
    assert_int_equal(async_group_spawn(&group, &urgent.executor, &a->task, &a->future), 0);
    assert_int_equal(async_group_spawn(&group, executor, &b->task, &b->future), 0);
    assert_interrupt("a");
    job_finish(b, ASYNC_EINVAL);
    assert_round("b");
    assert_pending(group, &spy->cx);
    assert_interrupt("A");
    assert_int_equal(spy->wakes, 1);
    assert_ready(group, &spy->cx, ASYNC_EINVAL);
    close_urgent(spy, "");
}

WORLD_TEST(a_close_refuses_spawns_and_waits_for_drops) {
    reset();
    a->slow_drop = true;
    spawn_urgent(a);
    async_interrupt_executor_close_t first = async_interrupt_executor_close(&urgent);
    async_interrupt_executor_close_t second = first;
    async_interrupt_executor_close_t late = first;
    assert_pending(first, &spy->cx);
    assert_int_equal(async_spawn(&urgent.executor, &b->task, &b->future), ASYNC_ESHUTDOWN);
    assert_interrupt("A");
    assert_pending(second, &spy->cx);
    assert_false(pending);
    assert_int_equal(spy->wakes, 0);
    job_finish(a, 0);
    assert_interrupt("A");
    assert_int_equal(spy->wakes, 2);
    assert_ready(first, &spy->cx, 0);
    assert_ready(second, &spy->cx, 0);
    assert_ready(late, &spy->cx, 0);
    assert_false(pending);
}

/* Before its first poll, before the handler, while a task drops, and after its wake. */
WORLD_TEST(a_close_can_be_dropped_at_each_point) {
    for (int point = 0; point < 4; point++) {
        reset();
        job_init(a, 'a');
        a->slow_drop = true;
        spawn_urgent(a);
        assert_interrupt("a");
        async_interrupt_executor_close_t close = async_interrupt_executor_close(&urgent);
        if (point > 0) assert_pending(close, &spy->cx);
        if (point > 1) assert_interrupt("A");
        a->slow_drop = false;
        if (point > 1) job_wake(a);
        if (point > 2) assert_interrupt("A");
        assert_dropped(close, &spy->cx, ASYNC_ECANCELED);
        assert_int_equal(spy->clones, 0);
        assert_int_equal(pending, point == 1 || point == 2);
        close = async_interrupt_executor_close(&urgent);
        if (point < 3) assert_pending(close, &spy->cx);
        if (point < 3) assert_interrupt("A");
        assert_ready(close, &spy->cx, 0);
    }
}

static async_interrupt_executor_close_t closing;

static void close_from_above(job_t *self, async_context_t *cx) {
    async_context_t other = async_context_noop();
    (void)self;
    (void)cx;
    assert_pending(closing, &other);
}

WORLD_TEST(a_close_that_preempts_a_run_is_not_lost) {
    reset();
    closing = async_interrupt_executor_close(&urgent);
    a->on_poll = close_from_above;
    spawn_urgent(a);
    assert_interrupt("a");
    assert_interrupt("A");
    assert_ready(closing, &spy->cx, 0);
}

WORLD_TEST(its_own_task_cannot_close_it) {
    async_task_t task = {0};
    reset();
    closing = async_interrupt_executor_close(&urgent);
    assert_int_equal(async_spawn(&urgent.executor, &task, &closing.future), 0);
    assert_interrupt("");
    assert_int_equal(async_task_take(&task), ASYNC_EDEADLK);
    spawn_urgent(a);
    close_urgent(spy, "A");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spawns_wakes_and_aborts_pend_and_run_in_spawn_order),
        cmocka_unit_test(a_static_one_needs_no_call),
        cmocka_unit_test(a_task_that_yields_ends_the_run_and_pends_another),
        cmocka_unit_test(a_run_inside_a_run_loses_no_wake),
        cmocka_unit_test(joins_cross_both_ways),
        cmocka_unit_test(a_group_spans_executors),
        cmocka_unit_test(a_close_refuses_spawns_and_waits_for_drops),
        cmocka_unit_test(a_close_can_be_dropped_at_each_point),
        cmocka_unit_test(a_close_that_preempts_a_run_is_not_lost),
        cmocka_unit_test(its_own_task_cannot_close_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
