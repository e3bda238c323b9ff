/* SPDX-License-Identifier: MIT */
#include "harness.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void bench_block_on(async_future_t *future) { BENCH_CHECK(async_block_on(future) == 0); }

double bench_cpu_ns(void) {
    struct timespec now;
    BENCH_CHECK(clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now) == 0);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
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
