/* SPDX-License-Identifier: MIT */
/* The tools can fail: each planted bug is found and replayed, and its fix passes. */
#include "fixture.h"
#include <inttypes.h>
#include <stdio.h>

/* The failure in `options` names its seed, and gives the same trace and the same error twice. */
static void assert_replays(async_sim_options_t options, async_sim_scenario_t *scenario, int error) {
    static char first[sizeof transcript.text];
    char seed[48];
    (void)snprintf(seed, sizeof seed, "libasync-sim: seed %" PRIu64, options.seed);
    assert_written(seed);
    options.trace = true;
    for (int run = 0; run < 2; run++) {
        memcpy(first, transcript.text, sizeof first);
        transcribe();
        async_sim_init(&simulation, &options);
        assert_int_equal(scenario(&simulation, &(bool){true}), error);
    }
    assert_written(": poll task ");
    assert_string_equal(first, transcript.text);
}

static int stage;

/* Takes its turn after some yields. With the bug, it trusts the order of the spawns for that. */
typedef struct {
    ASYNC_CORO_VOID;
    bool buggy;
    int turn, yields;
} stagehand_t;

ASYNC_FN(stagehand_t) {
    ASYNC_BEGIN;
    for (; self->yields < 6 * self->turn; self->yields++) ASYNC_YIELD;
    while (!self->buggy && stage != self->turn) ASYNC_YIELD;
    EXPECT(stage++ == self->turn);
    ASYNC_END;
}

static int take_turns(async_sim_t *sim, void *buggy) {
    stagehand_t hands[2];
    async_task_t tasks[2];
    stage = 0;
    for (int i = 0; i < 2; i++) {
        hands[i] = ASYNC_NEW(stagehand_t, .buggy = *(bool *)buggy, .turn = i);
        start(&tasks[i], &hands[i].future);
    }
    async_sim_run(sim);
    return async_sim_finish(sim);
}

TEST(a_bug_that_depends_on_the_order_of_polls) {
    async_sim_options_t options = default_options();
    assert_int_equal(async_sim_explore(&simulation, &options, 2000, take_turns, &(bool){false}), 0);
    /* One hand must win seven draws in a row, as it does with about one seed in 128. */
    int failures = 0;
    while (options.seed < 2000 &&
           async_sim_explore(&simulation, &options, 2000 - (size_t)options.seed, take_turns,
                             &(bool){true}) != 0) {
        options.seed++;
        failures++;
        transcribe();
    }
    assert_in_range(failures, 5, 40);
    options.seed = 1;
    assert_int_equal(async_sim_explore(&simulation, &options, 2000, take_turns, &(bool){true}),
                     ASYNC_EINVAL);
    assert_written("expected stage++ == self->turn");
    assert_replays(options, take_turns, ASYNC_EINVAL);
}

typedef struct {
    ASYNC_CORO_VOID;
    bool buggy;
    async_mutex_t *mutex;
    async_mutex_lock_t lock;
    async_sleep_t sleep;
} holder_t;

ASYNC_FN(holder_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->sleep, async_sleep(ASYNC_MS(1)));
    AWAIT_TRY(self->lock, async_mutex_lock(self->mutex));
    AWAIT_TRY(self->sleep, async_sleep(ASYNC_MS(1)));
    async_mutex_unlock(&self->lock.out);
    ASYNC_FINALLY {
        if (!self->buggy) async_mutex_unlock(&self->lock.out);
    }
    ASYNC_END;
}

static int hold_a_lock(async_sim_t *sim, void *buggy) {
    async_mutex_t mutex = {0};
    async_task_t task;
    holder_t holder = ASYNC_NEW(holder_t, .buggy = *(bool *)buggy, .mutex = &mutex);
    ASYNC_SIM_WATCH(sim, &mutex);
    start(&task, &holder.future);
    async_sim_set_subject(sim, &task);
    async_sim_run(sim);
    return async_sim_finish(sim);
}

TEST(a_lock_leaked_on_cancellation) {
    async_sim_options_t options = default_options();
    assert_int_equal(async_sim_explore(&simulation, &options, 50, hold_a_lock, &(bool){true}), 0);
    assert_int_equal(async_sim_sweep(&simulation, &options, hold_a_lock, &(bool){false}), 0);
    assert_true(options.point >= 5);
    assert_int_equal(async_sim_sweep(&simulation, &options, hold_a_lock, &(bool){true}),
                     ASYNC_EBUSY);
    assert_true(options.point > 2);
    assert_written(", point ");
    assert_written("&mutex was not left as it was found");
    assert_replays(options, hold_a_lock, ASYNC_EBUSY);
}

static int greet(async_sim_t *sim, void *buggy) {
    static async_tcp_t a, b;
    char heard[5];
    connect_pair(&a, &b);
    async_write_t some = async_write(&a.stream, "hello", 5);
    async_write_all_t all = async_write_all(&a.stream, "hello", 5);
    MUST(*(bool *)buggy ? await(some) : await(all));
    close_and_wait(async_tcp_close(&a));
    async_read_exact_t read = async_read_exact(&b.stream, heard, 5);
    EXPECT(await(read) == 0 && memcmp(heard, "hello", 5) == 0);
    close_and_wait(async_tcp_close(&b));
    return async_sim_finish(sim);
}

TEST(a_mishandled_short_write) {
    async_sim_options_t options = default_options();
    assert_int_equal(async_sim_explore(&simulation, &options, 200, greet, &(bool){true}), 0);
    options.faults.short_write_chance = options.faults.short_read_chance = 0.05;
    assert_int_equal(async_sim_explore(&simulation, &options, 200, greet, &(bool){false}), 0);
    assert_int_equal(async_sim_explore(&simulation, &options, 200, greet, &(bool){true}),
                     ASYNC_EINVAL);
    assert_replays(options, greet, ASYNC_EINVAL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bug_that_depends_on_the_order_of_polls),
        cmocka_unit_test(a_lock_leaked_on_cancellation),
        cmocka_unit_test(a_mishandled_short_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
