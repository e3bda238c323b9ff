/* SPDX-License-Identifier: MIT */
/* The local executor: rounds, fairness and sleeping. */
#include "fixture.h"

static void spawn_three(void) {
    spawn(a);
    spawn(b);
    spawn(c);
    assert_round("abc");
}

WORLD_TEST(a_round_is_in_spawn_order_and_once_each_whatever_the_wakes) {
    static const char *const orders[] = {"abc", "acb", "bac", "bca", "cab", "cba", "ccabba"};
    job_t *const jobs[] = {a, b, c};
    spawn_three();
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        for (const char *name = orders[i]; *name; name++) job_wake(jobs[*name - 'a']);
        assert_round("abc");
    }
    job_wake(b);
    assert_round("b");
}

static void wake_c_then_a(job_t *self, async_context_t *cx) {
    (void)self;
    (void)cx;
    job_wake(c);
    job_wake(a);
}

WORLD_TEST(a_wake_during_a_round_is_for_the_next) {
    spawn_three();
    b->on_poll = wake_c_then_a;
    job_wake(b);
    assert_round("b");
    assert_round("ac");
    assert_round("");
}

#if ASYNC_HOSTED
static const char *wakes_due;

static void wake_by_name(void) {
    job_t *const jobs[] = {a, b, c};
    for (; *wakes_due; wakes_due++) job_wake(jobs[*wakes_due - 'a']);
}

/* From outside, which goes through the inbox, and from a driver, which does not. */
WORLD_TEST(in_wake_order_the_first_wake_gives_a_task_its_place) {
    static const char *const rounds[][2] = {{"abc", "abc"}, {"acb", "acb"}, {"bac", "bac"},
                                            {"bca", "bca"}, {"cba", "cba"}, {"ccabbac", "cab"}};
    async_local_use_wake_order(local);
    spawn_three();
    world.fake.driver = wake_by_name;
    for (size_t i = 0; i < COUNT_OF(rounds); i++) {
        wakes_due = rounds[i][0];
        wake_by_name();
        assert_round(rounds[i][1]);
        wakes_due = rounds[i][0];
        assert_int_equal(async_local_turn(local, 0), 0);
        assert_log(rounds[i][1]);
    }
}

WORLD_TEST(in_wake_order_a_wake_during_a_round_is_still_for_the_next) {
    async_local_use_wake_order(local);
    spawn_three();
    b->on_poll = wake_c_then_a;
    b->yields = 1;
    job_wake(b);
    assert_round("b");
    b->on_poll = NULL;
    assert_round("cab");
    assert_round("");
}
#endif

WORLD_TEST(yielding_tasks_take_turns) {
    a->yields = 2;
    b->yields = 1;
    c->yields = 3;
    a->waits = b->waits = c->waits = false;
    spawn_three();
    assert_int_equal(async_local_live_count(local), 3);
    assert_int_equal(async_local_run(local), 0);
    assert_log("abcacc");
    assert_int_equal(async_local_live_count(local), 0);
}

static void spawn_c_and_b_and_abort_b(job_t *self, async_context_t *cx) {
    (void)self;
    assert_int_equal(async_spawn(cx->executor, &c->task, &c->future), 0);
    assert_int_equal(async_spawn(cx->executor, &b->task, &b->future), 0);
    assert_false(async_task_is_finished(&c->task) || async_task_is_aborted(&b->task));
    async_task_abort(&b->task);
}

/* The tasks are first zeroed, then joined, and last finished but not joined. */
WORLD_TEST(a_task_spawns_alike_however_the_handle_was_left) {
    spawn(a);
    a->on_poll = spawn_c_and_b_and_abort_b;
    for (int pass = 0; pass < 3; pass++) {
        async_task_t handles[] = {b->task, c->task};
        job_init(b, 'b');
        job_init(c, 'c');
        b->task = handles[0];
        c->task = handles[1];
        c->waits = false;
        job_wake(a);
        assert_round("a");
        assert_int_equal(async_local_live_count(local), 3);
        assert_round("cB");
        assert_int_equal(async_local_live_count(local), 1);
        if (pass == 1) continue;
        assert_int_equal(async_task_take(&b->task), ASYNC_ECANCELED);
        assert_int_equal(async_task_take(&c->task), 0);
    }
}

WORLD_TEST(a_round_leaves_the_drivers_alone) {
    a->yields = 100;
    spawn(a);
    for (int i = 0; i < 40; i++) assert_round("a");
    assert_int_equal(world.fake.parks, 0);
}

static int polls_at_last_look, longest_gap;

static void measure_gap(void) {
    int gap = a->polls - polls_at_last_look;
    if (gap > longest_gap) longest_gap = gap;
    polls_at_last_look = a->polls;
    assert_int_equal(world.fake.timeout_ns, 0);
}

WORLD_TEST(a_self_waking_task_starves_the_drivers_for_at_most_16_rounds) {
    a->yields = 200;
    a->waits = false;
    world.fake.driver = measure_gap;
    assert_int_equal(async_local_block_on(local, &a->future), 0);
    assert_in_range(longest_gap, 1, 16);
    assert_in_range(a->polls - polls_at_last_look, 0, 16);
}

WORLD_TEST(a_turn_sleeps_only_if_no_task_is_awake) {
    spawn(a);
    assert_int_equal(async_local_turn(local, ASYNC_MS(5)), 0);
    assert_log("a");
    assert_int_equal(world.fake.parks, 1);
    assert_int_equal(world.fake.now_ns, 0);
    assert_int_equal(async_local_turn(local, ASYNC_MS(5)), 0);
    assert_int_equal(world.fake.now_ns, ASYNC_MS(5));
    assert_int_equal(async_local_turn(local, -1), 0);
    assert_int_equal(world.fake.timeout_ns, 0);
    assert_log("");
}

static void finish_a(void) { job_finish(a, ASYNC_EUSER(3)); }

WORLD_TEST(a_turn_runs_what_the_drivers_woke) {
    spawn_three();
    world.fake.driver = finish_a;
    assert_int_equal(async_local_turn(local, ASYNC_FOREVER), 0);
    assert_log("a");
}

static void finish_a_once_idle(void) {
    if (world.fake.timeout_ns > 0) finish_a();
}

WORLD_TEST(block_on_returns_its_futures_error_and_leaves_the_other_tasks) {
    spawn(b);
    world.fake.driver = finish_a_once_idle;
    assert_int_equal(async_local_block_on(local, &a->future), ASYNC_EUSER(3));
    assert_log("baa");
    assert_int_equal(world.fake.timeout_ns, ASYNC_FOREVER);
    assert_int_equal(async_local_live_count(local), 1);
}

WORLD_TEST(a_parks_error_is_returned) {
    spawn(a);
    assert_int_equal(async_local_run(local), ASYNC_ESTALLED);
    assert_int_equal(async_local_live_count(local), 1);
    world.fake.error = ASYNC_ENOMEM;
    assert_int_equal(async_local_turn(local, 0), ASYNC_ENOMEM);
    assert_int_equal(async_local_block_on(local, &b->future), ASYNC_ENOMEM);
    assert_int_equal(b->drops, 1);
    assert_int_equal(b->error, ASYNC_ECANCELED);
}

WORLD_TEST(has_ready_arms_one_unpark) {
    spawn(a);
    assert_true(async_local_has_ready(local));
    assert_round("a");
    assert_int_equal(world.fake.unparks, 0);
    assert_false(async_local_has_ready(local));
    job_wake(a);
    assert_int_equal(world.fake.unparks, 1);
    spawn(b);
    assert_int_equal(world.fake.unparks, 1);
    assert_round("ab");
    assert_false(async_local_has_ready(local));
    spawn(c);
    assert_int_equal(world.fake.unparks, 2);
}

/* A wake from a task of another executor comes from outside, as one from another thread does. */
static void ask_then_wake_from_outside(void) {
    fake_park_t fake = {.park.ops = &fake_ops};
    async_local_t other;
    assert_false(async_local_has_ready(local));
    async_local_init(&other, &fake.park);
    b->on_poll = wake_c_then_a;
    b->waits = false;
    assert_int_equal(async_local_block_on(&other, &b->future), 0);
    assert_int_equal(async_local_close(&other, 0), 0);
}

WORLD_TEST(asking_has_ready_inside_the_park_loses_no_unpark) {
    spawn(a);
    assert_round("a");
    world.fake.driver = ask_then_wake_from_outside;
    assert_int_equal(async_local_turn(local, ASYNC_FOREVER), 0);
    assert_int_equal(world.fake.unparks, 1);
    assert_log("ba");
}

static void try_to_block(job_t *self, async_context_t *cx) {
    (void)self;
    (void)cx;
    assert_int_equal(async_local_round(local), ASYNC_EDEADLK);
    assert_int_equal(async_local_turn(local, 0), ASYNC_EDEADLK);
    assert_int_equal(async_local_run(local), ASYNC_EDEADLK);
    assert_int_equal(async_local_block_on(local, &b->future), ASYNC_EDEADLK);
    assert_int_equal(async_local_close(local, 0), ASYNC_EDEADLK);
    assert_int_equal(async_local_live_count(local), 1);
}

WORLD_TEST(blocking_from_inside_a_task_is_an_error) {
    a->on_poll = try_to_block;
    spawn(a);
    assert_round("a");
    assert_int_equal(b->error, ASYNC_EINPROGRESS);
    spawn(b);
}

static void check_context(job_t *self, async_context_t *cx) {
    (void)self;
    assert_ptr_equal(cx->timers, a);
    assert_ptr_equal(cx->reactor, b);
    assert_ptr_equal(cx->executor, executor);
    assert_int_equal(cx->budget, ASYNC_BUDGET);
    cx->budget = 0;
}

WORLD_TEST(each_poll_gets_the_parks_drivers_and_a_fresh_budget) {
    world.fake.park.timers = (void *)a;
    world.fake.park.reactor = (void *)b;
    a->on_poll = b->on_poll = c->on_drop = check_context;
    spawn_three();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_round_is_in_spawn_order_and_once_each_whatever_the_wakes),
        cmocka_unit_test(a_wake_during_a_round_is_for_the_next),
#if ASYNC_HOSTED
        cmocka_unit_test(in_wake_order_the_first_wake_gives_a_task_its_place),
        cmocka_unit_test(in_wake_order_a_wake_during_a_round_is_still_for_the_next),
#endif
        cmocka_unit_test(yielding_tasks_take_turns),
        cmocka_unit_test(a_task_spawns_alike_however_the_handle_was_left),
        cmocka_unit_test(a_round_leaves_the_drivers_alone),
        cmocka_unit_test(a_self_waking_task_starves_the_drivers_for_at_most_16_rounds),
        cmocka_unit_test(a_turn_sleeps_only_if_no_task_is_awake),
        cmocka_unit_test(a_turn_runs_what_the_drivers_woke),
        cmocka_unit_test(block_on_returns_its_futures_error_and_leaves_the_other_tasks),
        cmocka_unit_test(a_parks_error_is_returned),
        cmocka_unit_test(has_ready_arms_one_unpark),
        cmocka_unit_test(asking_has_ready_inside_the_park_loses_no_unpark),
        cmocka_unit_test(blocking_from_inside_a_task_is_an_error),
        cmocka_unit_test(each_poll_gets_the_parks_drivers_and_a_fresh_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
