/* SPDX-License-Identifier: MIT */
/* Run-on and the parallel join, polled by hand, on an executor that the test steps. */
#include "fixture.h"
#include "script.h"

enum { COUNT = 3, FAILURE = ASYNC_EUSER(1) };

static script_t scripts[COUNT];
static scripted_t children[COUNT];
static async_parallel_node_t nodes[COUNT];
static async_join_parallel_t join;
static async_run_on_t run;

static void begin(async_join_mode_t mode) {
    start();
    __builtin_memset(nodes, 0xA5, sizeof nodes);
    for (size_t i = 0; i < COUNT; i++) {
        scripts[i] = (script_t){0};
        children[i] = scripted(&scripts[i]);
    }
    join = async_join_parallel(&local.executor, async_futures_array(children, COUNT), nodes, mode);
    run = async_run_on(&local.executor, &children[0].future);
}

static void settle(void) {
    while (async_local_has_ready(&local)) assert_int_equal(async_local_round(&local), 0);
}

static void end(void) {
    assert_int_equal(async_local_live_count(&local), 0);
    assert_int_equal(async_local_close(&local, 0), 0);
    assert_nothing_left();
}

static void start_join(async_join_mode_t mode) {
    begin(mode);
    assert_pending(join, &spy.cx);
    settle();
}

TEST(run_on_polls_the_child_there_and_gives_its_result) {
    for (int fails = 0; fails < 2; fails++) {
        begin(ASYNC_JOIN_ALL);
        assert_pending(run, &spy.cx);
        assert_int_equal(scripts[0].polls, 0);
        settle();
        assert_pending(run, &spy.cx);
        assert_int_equal(scripts[0].polls, 1);
        fails ? script_fail(&scripts[0], FAILURE) : script_succeed(&scripts[0], 7);
        settle();
        assert_int_equal(spy.wakes, 1);
        assert_ready(run, &spy.cx, fails ? FAILURE : 0);
        assert_int_equal(children[0].out, fails ? 0 : 7);
        end();
    }
}

TEST(run_on_dropped_at_each_point) {
    enum { UNPOLLED, SPAWNED, RUNNING, POINTS };
    for (int point = 0; point < POINTS; point++) {
        for (int late = 0; late < 2; late++) {
            begin(ASYNC_JOIN_ALL);
            scripts[0] = (script_t){.slow_drop = true, .late = late, .value = 7};
            if (point >= SPAWNED) assert_pending(run, &spy.cx);
            if (point >= RUNNING) settle();
            assert_drop_pending(run, &spy.cx);
            settle();
            assert_drop_pending(run, &spy.cx);
            script_release(&scripts[0]);
            settle();
            assert_int_equal(spy.wakes, 1);
            assert_dropped(run, &spy.cx, late ? 0 : ASYNC_ECANCELED);
            assert_int_equal(scripts[0].polls, point == RUNNING);
            assert_script_dropped(scripts[0]);
            end();
        }
    }
}

TEST(run_on_dropped_after_the_child_ended_keeps_the_result) {
    begin(ASYNC_JOIN_ALL);
    script_succeed(&scripts[0], 7);
    assert_pending(run, &spy.cx);
    settle();
    assert_dropped(run, &spy.cx, 0);
    assert_int_equal(children[0].out, 7);
    end();
}

TEST(a_refused_child_is_dropped_here) {
    for (int closed = 0; closed < 2; closed++) {
        for (int late = 0; late < 2; late++) {
            begin(ASYNC_JOIN_ALL);
            assert_int_equal(async_local_close(&local, 0), 0);
            if (!closed) run = async_run_on(NULL, &children[0].future);
            scripts[0] = (script_t){.slow_drop = true, .late = late};
            assert_pending(run, &spy.cx);
            script_release(&scripts[0]);
            assert_int_equal(spy.wakes, 1);
            int refusal = closed ? ASYNC_ESHUTDOWN : ASYNC_ENOEXECUTOR;
            assert_ready(run, &spy.cx, late ? 0 : refusal);
            assert_int_equal(scripts[0].polls, 0);
            assert_script_dropped(scripts[0]);
            assert_nothing_left();
        }
    }
}

static const char key;

/* Looks at its context as it is polled or dropped. */
typedef struct {
    ASYNC_FUTURE(void *);
    async_executor_t *executor;
} look_t;

static async_poll_t look(look_t *self, async_context_t *cx) {
    self->out = async_context_lookup(cx, &key);
    self->executor = cx->executor;
    return ASYNC_READY;
}

ASYNC_LEAF(look_t, look, look);

TEST(locals_reach_the_child_and_no_other_task) {
    for (int dropped = 0; dropped < 2; dropped++) {
        begin(ASYNC_JOIN_ALL);
        look_t child = ASYNC_NEW(look_t), stranger = ASYNC_NEW(look_t);
        async_task_t task = {0};
        run = async_run_on(&local.executor, &child.future);
        async_bind_t bind = async_bind(&key, scripts, &run.future);
        assert_pending(bind, &spy.cx);
        assert_int_equal(async_spawn(&local.executor, &task, &stranger.future), 0);
        if (dropped) assert_drop_pending(bind, &spy.cx);
        settle();
        assert_dropped(bind, &spy.cx, dropped ? ASYNC_ECANCELED : 0);
        assert_ptr_equal(child.out, scripts);
        assert_ptr_equal(child.executor, &local.executor);
        assert_int_equal(async_task_take(&task), 0);
        assert_null(stranger.out);
        end();
    }
}

TEST(an_empty_join_is_ready) {
    begin(ASYNC_JOIN_ALL);
    join =
        async_join_parallel(&local.executor, async_futures_pointers(NULL, 0), NULL, ASYNC_JOIN_ALL);
    async_join_parallel_t dropped = join;
    assert_ready(join, &spy.cx, 0);
    assert_int_equal(join.out, 0);
    assert_dropped(dropped, &spy.cx, 0);
    end();
}

TEST(all_keeps_the_first_error_and_wakes_once) {
    start_join(ASYNC_JOIN_ALL);
    script_fail(&scripts[2], FAILURE);
    settle();
    script_fail(&scripts[0], ASYNC_EEOF);
    settle();
    assert_int_equal(spy.wakes, 0);
    script_succeed(&scripts[1], 7);
    settle();
    assert_int_equal(spy.wakes, 1);
    assert_ready(join, &spy.cx, FAILURE);
    assert_int_equal(join.out, 1);
    assert_int_equal(children[0].error, ASYNC_EEOF);
    assert_int_equal(children[1].out, 7);
    end();
}

TEST(first_error_drops_the_rest_and_waits_for_them) {
    start_join(ASYNC_JOIN_FIRST_ERROR);
    scripts[2].slow_drop = true;
    script_succeed(&scripts[0], 7);
    settle();
    script_fail(&scripts[1], FAILURE);
    settle();
    assert_pending(join, &spy.cx);
    script_release(&scripts[2]);
    settle();
    assert_ready(join, &spy.cx, FAILURE);
    assert_int_equal(join.out, 1);
    assert_int_equal(children[2].error, ASYNC_ECANCELED);
    assert_script_dropped(scripts[2]);
    end();
}

TEST(first_end_counts_late_successes_and_survives_a_drop) {
    start_join(ASYNC_JOIN_FIRST_END);
    scripts[0].late = scripts[2].slow_drop = true;
    script_succeed(&scripts[1], 7);
    settle();
    assert_drop_pending(join, &spy.cx);
    script_release(&scripts[2]);
    settle();
    assert_dropped(join, &spy.cx, 0);
    assert_int_equal(join.out, 2);
    end();
}

TEST(the_join_dropped_at_each_point) {
    enum { UNPOLLED, SPAWNED, RUNNING }; /* and then one point for each child that has ended */
    for (size_t point = 0; point <= RUNNING + COUNT; point++) {
        size_t ended = point > RUNNING ? point - RUNNING : 0;
        begin(ASYNC_JOIN_ALL);
        if (point >= SPAWNED) assert_pending(join, &spy.cx);
        for (size_t i = 0; i < ended; i++) script_succeed(&scripts[i], 7);
        if (point >= RUNNING) settle();
        if (point != UNPOLLED && ended < COUNT) assert_drop_pending(join, &spy.cx);
        settle();
        assert_dropped(join, &spy.cx, ended == COUNT ? 0 : ASYNC_ECANCELED);
        assert_int_equal(join.out, ended);
        for (size_t i = ended; i < COUNT; i++) assert_script_dropped(scripts[i]);
        end();
    }
}

TEST(an_executor_that_closes_cancels_the_children) {
    start_join(ASYNC_JOIN_FIRST_END);
    assert_int_equal(async_local_close(&local, ASYNC_FOREVER), 0);
    assert_ready(join, &spy.cx, ASYNC_ECANCELED);
    for (size_t i = 0; i < COUNT; i++) assert_script_dropped(scripts[i]);
    assert_nothing_left();
}

/* Passes one task on to the local executor, and refuses the rest. */
static int admit_one(async_executor_t *executor, async_task_t *task, async_waker_t *after) {
    (void)executor;
    if (task != &nodes[0].task_) return ASYNC_ESHUTDOWN;
    task->executor = &local.executor;
    return local.executor.ops->admit(&local.executor, task, after);
}

TEST(a_refusal_midway_drops_the_spawned_and_the_unspawned) {
    static const async_executor_ops_t ops = {.admit = admit_one};
    async_executor_t closing = {&ops};
    begin(ASYNC_JOIN_ALL);
    join = async_join_parallel(&closing, join.children_, nodes, ASYNC_JOIN_ALL);
    scripts[2].slow_drop = true;
    assert_pending(join, &spy.cx);
    settle();
    assert_pending(join, &spy.cx);
    script_release(&scripts[2]);
    assert_ready(join, &spy.cx, ASYNC_ESHUTDOWN);
    for (size_t i = 0; i < COUNT; i++) assert_script_dropped(scripts[i]);
    end();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(run_on_polls_the_child_there_and_gives_its_result),
        cmocka_unit_test(run_on_dropped_at_each_point),
        cmocka_unit_test(run_on_dropped_after_the_child_ended_keeps_the_result),
        cmocka_unit_test(a_refused_child_is_dropped_here),
        cmocka_unit_test(locals_reach_the_child_and_no_other_task),
        cmocka_unit_test(an_empty_join_is_ready),
        cmocka_unit_test(all_keeps_the_first_error_and_wakes_once),
        cmocka_unit_test(first_error_drops_the_rest_and_waits_for_them),
        cmocka_unit_test(first_end_counts_late_successes_and_survives_a_drop),
        cmocka_unit_test(the_join_dropped_at_each_point),
        cmocka_unit_test(an_executor_that_closes_cancels_the_children),
        cmocka_unit_test(a_refusal_midway_drops_the_spawned_and_the_unspawned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
