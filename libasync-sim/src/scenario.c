/* SPDX-License-Identifier: MIT */
/* Running a scenario over seeds and over points. */
#include "sim.h"
#include <libasync/scenario.h>

/* The run in progress, for the panic hook, which is process-wide. */
static async_sim_options_t running;
static async_panic_hook_t *outer_hook;

static void on_panic(const char *file, int line, const char *message) {
    async__sim_report(&running, "%s:%d: panic: %s", file, line, message);
    async_panic_set_hook(outer_hook);
    if (outer_hook) outer_hook(file, line, message);
}

static int run_once(async_sim_t *sim, const async_sim_options_t *options,
                    async_sim_scenario_t *scenario, void *data) {
    async_panic_hook_t *previous = async_panic_set_hook(on_panic);
    if (previous != on_panic) outer_hook = previous; /* a scenario may leave by a jump */
    running = *options;
    async_sim_init(sim, options);
    int error = scenario(sim, data);
    async_panic_set_hook(outer_hook);

    if (error) async__sim_fail(sim, error, "the scenario returned: %s", async_strerror(error));
    if (!sim->finished_)
        async__sim_fail(sim, ASYNC_EINVAL, "the scenario must end with async_sim_finish");
    return sim->error_;
}

int async_sim_explore(async_sim_t *sim, async_sim_options_t *options, size_t count,
                      async_sim_scenario_t *scenario, void *data) {
    if (count == 0) return ASYNC_EINVAL;
    for (async_sim_options_t next = *options; count > 0; count--, next.seed++) {
        int error = run_once(sim, &next, scenario, data);
        if (!error) continue;
        options->seed = next.seed;
        return error;
    }
    return 0;
}

/* The run in which the subject ends before its point is the undisturbed one. */
int async_sim_sweep(async_sim_t *sim, async_sim_options_t *options, async_sim_scenario_t *scenario,
                    void *data) {
    for (options->point = 1;; options->point++) {
        int error = run_once(sim, options, scenario, data);
        if (error) return error;
        if (!sim->point_reached_) break;
    }
    if (--options->point > 0) return 0;
    async__sim_fail(sim, ASYNC_EINVAL, "there is nothing to sweep: call async_sim_set_subject");
    return ASYNC_EINVAL;
}
