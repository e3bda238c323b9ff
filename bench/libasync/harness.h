/* SPDX-License-Identifier: MIT */
/* What libasync's workloads share. */
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#include "../common/bench.h"
#include <libasync/libasync.h>

/* One array for each source file of workloads. */
extern const bench_workload_t bench_tasks[], bench_sync[], bench_timers[], bench_pool[];

/* The defaults, unless BENCH_BACKEND names a back end. */
async_runtime_options_t bench_runtime_options(void);

/* Whether BENCH_IDLE_SOCKET asks for a runtime in which a socket waits. */
bool bench_wants_idle_socket(void);

/* Returns the port. Its connections send small writes at once. */
unsigned bench_listen_on_loopback(async_tcp_listener_t *listener, async_context_t *cx);

/* Runs `future`, which must succeed, under async_runtime_main(), with the idle socket if it is
 * wanted. Returns the time that the future alone took on that clock. */
double bench_in_runtime(async_future_t *future, const async_runtime_options_t *options,
                        double (*clock_ns)(void));

/* Runs `future`, which must succeed, on one thread: by async_block_on(), or in a runtime if the
 * idle socket is wanted. Returns the CPU time. */
double bench_block_on(async_future_t *future);

#endif
