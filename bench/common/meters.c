/* SPDX-License-Identifier: MIT */
#include "bench.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void bench_fail(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
    abort();
}

double bench_clock_ns(clockid_t clock) {
    struct timespec now;
    BENCH_CHECK(clock_gettime(clock, &now) == 0);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

double bench_cpu_ns(void) { return bench_clock_ns(CLOCK_PROCESS_CPUTIME_ID); }

double bench_wall_ns(void) { return bench_clock_ns(CLOCK_MONOTONIC); }

void *bench_array(size_t count, size_t size) {
    void *array = calloc(count, size);
    BENCH_CHECK(array != NULL);
    explicit_bzero(array, count * size);
    return array;
}

double bench_resident_bytes(void) {
    static const char label[] = "Anonymous:";
    char line[256];
    FILE *rollup = fopen("/proc/self/smaps_rollup", "r");
    BENCH_CHECK(rollup != NULL);
    do BENCH_CHECK(fgets(line, sizeof line, rollup) != NULL);
    while (strncmp(line, label, strlen(label)) != 0);
    BENCH_CHECK(fclose(rollup) == 0);
    return strtod(line + strlen(label), NULL) * 1024;
}
