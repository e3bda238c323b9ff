/* SPDX-License-Identifier: MIT */
#include "harness.h"

const bench_workload_t *const bench_families[] = {bench_tasks, bench_sync, bench_timers, bench_pool,
                                                  NULL};
