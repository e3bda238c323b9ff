/* SPDX-License-Identifier: MIT */
/* What the workloads share: the executor, the meters and the checks. */
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#include <libasync/libasync.h>

/* `run` does `count` operations, checks their result, and returns the cost of one. */
typedef struct {
    const char *name;
    double (*run)(size_t count);
} bench_workload_t;

/* One array for each source file of workloads, ending in a zeroed entry. main.c lists them. */
extern const bench_workload_t bench_tasks[];

/* Ends the program unless `condition` holds, in every type of build. */
#define BENCH_CHECK(condition) ((condition) ? (void)0 : ASYNC_PANIC("failed: " #condition))

/* Runs `future`, which must succeed, on a new single-thread executor with timers. */
void bench_block_on(async_future_t *future);

/* The CPU time of the process, user and system. */
double bench_cpu_ns(void);

/* The resident memory of the process, files aside. */
double bench_resident_bytes(void);

#endif
