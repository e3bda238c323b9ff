/* SPDX-License-Identifier: MIT */
/* The sweep in the simulator, over several seeds. The partner acts each virtual millisecond.
 * A part of sweep.h. */
#ifndef TESTS_SIM_SWEEP_SIMULATED_H
#define TESTS_SIM_SWEEP_SIMULATED_H

#include "fixture.h"

static bool plain_wakers;
static int cancelled_runs, completed_runs;

static inline async_reactor_t *sweep_reactor(void) { return &simulation.host.reactor; }

static inline int poll_to_ready(async_future_t *future) {
    async_context_t cx = async_context_noop();
    cx.reactor = sweep_reactor();
    EXPECT(async_future_poll(future, &cx) == ASYNC_READY);
    return future->error;
}

#define at_once(slot) poll_to_ready(&(slot).future)

/* Sees what is done to the subject. */
typedef struct {
    ASYNC_FUTURE_VOID;
    async_future_t *subject;
    bool polled;
} witness_t;

static async_poll_t witness_poll(witness_t *self, async_context_t *cx) {
    EXPECT((cx->waker.target->mark != NULL) == plain_wakers);
    self->polled = true;
    if (async_future_poll(self->subject, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    return async_future_finish(&self->future, self->subject->error);
}

static async_poll_t witness_drop(witness_t *self, async_context_t *cx) {
    if (self->polled) record_drop(self->subject);
    if (async_future_drop(self->subject, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    return async_future_finish(&self->future, self->subject->error);
}

ASYNC_WRAPPER(witness_t, witness_poll, witness_drop, subject);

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

static inline bool sweep_future(async_future_t *future, action_t *action) {
    static async_task_t tasks[2];
    static witness_t witness;
    static partner_t partner;
    witness = ASYNC_NEW(witness_t, .subject = future);
    partner = ASYNC_NEW(partner_t, .action = action);
    start(&tasks[0], &witness.future);
    start(&tasks[1], &partner.future);
    async_sim_set_subject(&simulation, &tasks[0]);
    async_sim_run(&simulation);
    EXPECT(future->error == 0 || future->error == ASYNC_ECANCELED);
    cancelled_runs += async_task_is_aborted(&tasks[0]);
    completed_runs += !async_task_is_aborted(&tasks[0]) && future->error == 0;
    return future->error == 0;
}

static inline int run_body(async_sim_t *sim, void *body) {
    (*(void (**)(void))body)();
    return async_sim_finish(sim);
}

static inline void sweep_scenario(void (*body)(void)) {
    for (uint64_t run = 0; run < 16; run++) {
        async_sim_options_t options = default_options();
        options.seed = run / 2;
        options.plain_wakers = plain_wakers = run % 2;
        options.faults = (async_sim_faults_t){
            .jitter_ns = ASYNC_MS(1), .short_read_chance = 0.5, .short_write_chance = 0.5};
        cancelled_runs = completed_runs = 0;
        int error = async_sim_sweep(&simulation, &options, run_body, (void *)&body);
        if (error) print_message("with %s wakers\n", plain_wakers ? "plain" : "counted");
        assert_string_equal(transcript.text, "");
        assert_int_equal(error, 0);
        assert_int_equal(cancelled_runs, options.point);
        assert_int_equal(completed_runs, 1);
    }
}

#endif
