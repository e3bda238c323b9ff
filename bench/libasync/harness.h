/* SPDX-License-Identifier: MIT */
/* What libasync's workloads share. */
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#include "../common/bench.h"
#include <libasync/libasync.h>

/* One array for each source file of workloads. */
extern const bench_workload_t bench_tasks[], bench_sync[], bench_timers[], bench_pool[];

/* Runs `future`, which must succeed, on a new single-thread executor with timers. */
static inline void bench_block_on(async_future_t *future) {
    BENCH_CHECK(async_block_on(future) == 0);
}

#endif
