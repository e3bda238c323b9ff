/* SPDX-License-Identifier: MIT */
/* The local executor with many tasks, measured in polls. */
#include "fixture.h"

enum { TASKS = MANY(100000, 64) };

static job_t jobs[TASKS];
static const job_t *last_polled;
static int polls;

static void check_order(job_t *self, async_context_t *cx) {
    (void)cx;
    assert_true(!last_polled || last_polled < self);
    last_polled = self;
    polls++;
}

static int count_round(void) {
    last_polled = NULL;
    polls = 0;
    assert_int_equal(async_local_round(local), 0);
    return polls;
}

static void spawn_waiting(async_group_t *group) {
    for (job_t *job = jobs; job < jobs + TASKS; job++) {
        job_init(job, 'j');
        job->on_poll = check_order;
        SPAWN(job, .group = group);
    }
    assert_int_equal(count_round(), TASKS);
}

/* Were a round to visit the live tasks, this would take 10^10 steps and meet the time limit. */
WORLD_TEST(a_round_costs_only_its_woken_tasks) {
    spawn_waiting(NULL);
    for (int i = 0; i < TASKS; i++) {
        job_wake(&jobs[i]);
        assert_int_equal(count_round(), 1);
    }
}

WORLD_TEST(shuffled_wakes_run_in_spawn_order) {
    uint64_t seed = 1;
    spawn_waiting(NULL);
    for (int wakes = 1; wakes < 2 * TASKS; wakes *= 3) {
        int woken = 0;
        for (int i = 0; i < wakes; i++)
            woken += async_waker_slot_wake(&jobs[test_random(&seed) % TASKS].slot);
        assert_int_equal(count_round(), woken);
    }
}

WORLD_TEST(a_big_group_drops_each_child_once) {
    async_group_t group = async_group(0);
    spawn_waiting(&group);
    assert_drop_pending(group, &spy->cx);
    assert_int_equal(count_round(), 0);
    assert_int_equal(spy->wakes, 1);
    assert_dropped(group, &spy->cx, ASYNC_ECANCELED);
    for (int i = 0; i < TASKS; i++) assert_int_equal(jobs[i].drops, 1);
}

WORLD_TEST(the_drivers_run_after_each_round_of_64_polls) {
    for (job_t *job = jobs; job < jobs + 64; job++) {
        job_init(job, 'j');
        job->yields = 10;
        job->waits = false;
        spawn(job);
    }
    assert_int_equal(async_local_run(local), 0);
    assert_in_range(world.fake.parks, 10, 11); /* a board also runs them before the first round */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_round_costs_only_its_woken_tasks),
        cmocka_unit_test(shuffled_wakes_run_in_spawn_order),
        cmocka_unit_test(a_big_group_drops_each_child_once),
        cmocka_unit_test(the_drivers_run_after_each_round_of_64_polls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
