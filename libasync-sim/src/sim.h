/* SPDX-License-Identifier: MIT */
/* What the simulator's files share. */
#ifndef LIBASYNC_PRIVATE_SIM_H
#define LIBASYNC_PRIVATE_SIM_H

#include <libasync/internal/backend.h>
#include <libasync/internal/list.h>
#include <libasync/simulation.h>

/* simulation.c */

/* Records and reports a failure, unless there has been one. Returns whether it is the first. */
ASYNC__PRINTF(3) bool async__sim_fail(async_sim_t *sim, int error, const char *format, ...);

/* Writes a line that names the seed and the point. */
ASYNC__PRINTF(2)
void async__sim_report(const async_sim_options_t *options, const char *format, ...);

bool async__sim_chance(async_sim_t *sim, double chance);

/* Panics on any thread but the simulation's. */
void async__sim_check_thread(const async_sim_t *sim);

/* scheduler.c */

extern const async_executor_ops_t async__sim_executor_ops;

/* addresses.c */

/* Whether `address` is one that a host can be given. */
bool async__sim_is_remote(async_address_t address);

/* network.c */

extern const async__backend_t async__sim_backend;

/* Moves time on by up to `timeout_ns`, stopping at the next packets, which it delivers. */
int async__sim_wait(async_sim_t *sim, int64_t timeout_ns);

#endif
