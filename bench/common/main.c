/* SPDX-License-Identifier: MIT */
/* The command line of each C and C++ program, which docs/performance.md describes. */
#include "bench.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, SMOKE_COUNT = 2500, MAX_COUNT = 1000000000 };

/* The workloads of every family in order, and then NULL. */
static const bench_workload_t *workload_at(size_t index) {
    for (size_t family = 0; bench_families[family]; family++)
        for (const bench_workload_t *workload = bench_families[family]; workload->name; workload++)
            if (index-- == 0) return workload;
    return NULL;
}

static int list(void) {
    for (size_t i = 0; workload_at(i); i++) puts(workload_at(i)->name);
    return EXIT_SUCCESS;
}

/* Runs every workload briefly, for its checks alone. */
static int smoke(void) {
    for (size_t i = 0; workload_at(i); i++) {
        workload_at(i)->run(SMOKE_COUNT);
        printf("%s: ok\n", workload_at(i)->name);
    }
    return EXIT_SUCCESS;
}

static int run(const char *name, const char *count_text) {
    char *end = NULL;
    long long count = strtoll(count_text, &end, 10);
    if (*end || count < 1 || count > MAX_COUNT) {
        fprintf(stderr, "the count '%s' is not a number from 1 to %d\n", count_text, MAX_COUNT);
        return EXIT_USAGE;
    }
    if (strcmp(name, "--echo") == 0) {
        bench_echo((size_t)count);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; workload_at(i); i++) {
        if (strcmp(workload_at(i)->name, name) != 0) continue;
        printf("%.3f\n", workload_at(i)->run((size_t)count));
        return EXIT_SUCCESS;
    }
    fprintf(stderr, "no workload is named '%s': try --list\n", name);
    return EXIT_USAGE;
}

static void *idle(void *unused) {
    pause();
    return unused;
}

int main(int argc, char **argv) {
    pthread_t thread;
    if (getenv("BENCH_IDLE_THREAD")) BENCH_CHECK(pthread_create(&thread, NULL, idle, NULL) == 0);
    if (argc == 3) return run(argv[1], argv[2]);
    if (argc == 2 && strcmp(argv[1], "--list") == 0) return list();
    if (argc == 2 && strcmp(argv[1], "--smoke") == 0) return smoke();
    fputs("arguments: WORKLOAD COUNT | --echo CONNECTIONS | --list | --smoke\n", stderr);
    return EXIT_USAGE;
}
