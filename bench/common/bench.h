/* SPDX-License-Identifier: MIT */
/* What the C and C++ programs share: the list of workloads, the meters and the checks. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `run` does `count` operations, checks their result, and returns the cost of one. */
typedef struct {
    const char *name;
    double (*run)(size_t count);
} bench_workload_t;

/* Each program defines this: arrays that end in a zeroed entry, and then NULL. */
extern const bench_workload_t *const bench_families[];

/* And this: announces a port on the loopback address, and echoes on that many connections until
 * they have ended. */
void bench_echo(size_t connections);

enum { BENCH_BUFFER_SIZE = 4096 };

void bench_announce(unsigned port);

/* A listening socket that has been announced, and whose connections send small writes at once. */
int bench_listen(void);

__attribute__((noreturn)) void bench_fail(const char *file, int line, const char *condition);

/* Ends the program unless `condition` holds, in every type of build. */
#define BENCH_CHECK(condition) ((condition) ? (void)0 : bench_fail(__FILE__, __LINE__, #condition))

double bench_clock_ns(clockid_t clock);

/* The CPU time of the process, user and system. */
double bench_cpu_ns(void);

/* Elapsed time, for workloads on several threads. */
double bench_wall_ns(void);

/* The resident memory of the process, files aside. */
double bench_resident_bytes(void);

/* A zeroed array whose pages have been touched, so that their faults are not measured. */
void *bench_array(size_t count, size_t size);

/* A number below `bound`, from the sequence that every runtime's program uses. */
static inline uint32_t bench_random(uint64_t *seed, uint32_t bound) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(((*seed >> 32) * bound) >> 32);
}

/* The timer workloads' durations, in microseconds. */
static inline uint32_t bench_long_us(uint64_t *seed) {
    return 60000000 + bench_random(seed, 60000000);
}
static inline uint32_t bench_short_us(uint64_t *seed) { return 1 + bench_random(seed, 500000); }

/* The timer workloads let their loop turn after this many operations. */
enum { BENCH_TURN = 1000 };

#ifdef __cplusplus
}
#endif

#endif
