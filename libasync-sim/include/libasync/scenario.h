/* SPDX-License-Identifier: MIT */
/** @file
 * Running one scenario many times: over seeds, and over the points at which a task can be aborted.
 *
 *     static int scenario(async_sim_t *sim, void *data) {
 *         transfer_t transfer = ASYNC_NEW(transfer_t);
 *         async_task_t task = {0};
 *         ASYNC_SIM_EXPECT(sim, async_spawn(&sim->host.executor, &task, &transfer.future) == 0);
 *         async_sim_set_subject(sim, &task);
 *         async_sim_run(sim);
 *         return async_sim_finish(sim);
 *     }
 *
 * Both calls stop at the first failure, whose seed and point they leave in `options`: to replay it,
 * pass those to async_sim_init() and call the scenario. While they run, a panic names them too:
 * they borrow the process-wide panic hook, so one thread at a time may call them.
 */
#ifndef LIBASYNC_SCENARIO_H
#define LIBASYNC_SCENARIO_H

#include <libasync/simulation.h>

ASYNC__BEGIN_DECLS

/**
 * Sets up all its state afresh, runs `sim`, which has been initialised, and ends with
 * async_sim_finish(). Returns 0, or an error, which is a failure.
 */
typedef int async_sim_scenario_t(async_sim_t *sim, void *data);

/**
 * Runs `scenario` with each of `count` seeds, from that of `options`. Returns 0, the first failure,
 * or ASYNC_EINVAL for a count of 0.
 */
ASYNC__API int async_sim_explore(async_sim_t *sim, async_sim_options_t *options, size_t count,
                                 async_sim_scenario_t *scenario, void *data);

/**
 * The cancel sweep: runs `scenario` once for each point in the life of its subject, aborting the
 * subject there, and then once undisturbed. Every poll of any task and every move of the clock is a
 * point, and so is every operation that spends budget. The subject must end by itself.
 *
 * Returns 0, with the number of points in `options->point`; or the first failure, which is
 * ASYNC_EINVAL if the scenario names no subject.
 */
ASYNC__API int async_sim_sweep(async_sim_t *sim, async_sim_options_t *options,
                               async_sim_scenario_t *scenario, void *data);

/** Names the task that a sweep aborts. It is one of `sim`, and has not run yet. */
ASYNC__API void async_sim_set_subject(async_sim_t *sim, async_task_t *task);

ASYNC__END_DECLS

#endif
