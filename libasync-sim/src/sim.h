/* SPDX-License-Identifier: MIT */
/* What the simulator's files share. Each file uses only those above it, which a test checks:
 *
 *     random.c       random numbers
 *     report.c       the trace and failures
 *     scheduler.c    which task runs next
 *     blocks.c       the network's memory
 *     transit.c      events on their way
 *     addresses.c    routing, ports and binding
 *     tcp.c          connections
 *     udp.c          datagrams
 *     delivery.c     the clock, and the arrival of events
 *     backend.c      the network as a reactor's back end
 *     simulation.c   a simulation's beginning and end
 *     scenario.c     runs over seeds and points
 */
#ifndef LIBASYNC_PRIVATE_SIM_H
#define LIBASYNC_PRIVATE_SIM_H

#include <libasync/internal/backend.h>
#include <libasync/internal/list.h>
#include <libasync/simulation.h>

/* random.c */

bool async__sim_chance(async_sim_t *sim, double chance);

/* report.c */

/* Records and reports a failure, unless there has been one. Returns whether it is the first. */
ASYNC__PRINTF(3) bool async__sim_fail(async_sim_t *sim, int error, const char *format, ...);

/* Writes a line that names the seed and the point. */
ASYNC__PRINTF(2)
void async__sim_report(const async_sim_options_t *options, const char *format, ...);

/* scheduler.c */

/* An address that differs from thread to thread. */
const void *async__sim_this_thread(void);

/* Panics on any thread but the simulation's. */
void async__sim_check_thread(const async_sim_t *sim);

extern const async_executor_ops_t async__sim_executor_ops;

/* addresses.c */

/* Returns 0 if a host can be given `address`, and otherwise ASYNC_EINVAL or ASYNC_EADDRINUSE. */
int async__sim_check_address(async_sim_t *sim, async_address_t address);

/* delivery.c */

/* Moves time on by up to `timeout_ns`, stopping at the next packets, which it delivers. */
int async__sim_wait(async_sim_t *sim, int64_t timeout_ns);

/* backend.c */

extern const async__backend_t async__sim_backend;

#endif
