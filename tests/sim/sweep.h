/* SPDX-License-Identifier: MIT */
/* The cancel sweep over one library future.
 *
 * Each SWEEP() is a scenario that builds its future and runs it with sweep(), beside a partner
 * who acts twice, a millisecond apart. It then checks that the outcome is the truth.
 */
#ifndef TESTS_SIM_SWEEP_H
#define TESTS_SIM_SWEEP_H

#include "fixture.h"

typedef void action_t(int turn);

typedef struct {
    ASYNC_CORO_VOID;
    action_t *action;
    int turn;
    async_sleep_t sleep;
} partner_t;

ASYNC_FN(partner_t) {
    ASYNC_BEGIN;
    for (; self->action && self->turn < 2; self->turn++) {
        AWAIT_TRY(self->sleep, async_sleep(ASYNC_MS(1)));
        self->action(self->turn);
    }
    ASYNC_END;
}

static int cancelled_runs, completed_runs;

/* Returns whether the future succeeded. The only other outcome allowed is a cancellation. */
static bool sweep_future(async_future_t *future, action_t *action) {
    static async_task_t tasks[2];
    static partner_t partner;
    partner = ASYNC_NEW(partner_t, .action = action);
    start(&tasks[0], future);
    start(&tasks[1], &partner.future);
    async_sim_set_subject(&simulation, &tasks[0]);
    async_sim_run(&simulation);
    EXPECT(future->error == 0 || future->error == ASYNC_ECANCELED);
    cancelled_runs += async_task_is_aborted(&tasks[0]);
    completed_runs += !async_task_is_aborted(&tasks[0]) && future->error == 0;
    return future->error == 0;
}

#define sweep(slot, action) sweep_future(&(slot).future, action)

static void sweep_seeds(async_sim_scenario_t *scenario) {
    for (uint64_t seed = 0; seed < 8; seed++) {
        async_sim_options_t options = default_options();
        options.seed = seed;
        options.faults = (async_sim_faults_t){
            .jitter_ns = ASYNC_MS(1), .short_read_chance = 0.5, .short_write_chance = 0.5};
        cancelled_runs = completed_runs = 0;
        int error = async_sim_sweep(&simulation, &options, scenario, NULL);
        assert_string_equal(transcript.text, "");
        assert_int_equal(error, 0);
        assert_int_equal(cancelled_runs, options.point);
        assert_int_equal(completed_runs, 1);
    }
}

#define SWEEP(name)                                            \
    static void name##_body(async_sim_t *sim);                 \
    static int name##_scenario(async_sim_t *sim, void *data) { \
        (void)data;                                            \
        name##_body(sim);                                      \
        return async_sim_finish(sim);                          \
    }                                                          \
    TEST(name) { sweep_seeds(name##_scenario); }               \
    static void name##_body(async_sim_t *sim __attribute__((unused)))

#endif
