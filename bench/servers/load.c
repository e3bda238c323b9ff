/* SPDX-License-Identifier: MIT */
/* bench-load LOAD COUNT SERVER [ARGUMENT...]
 *
 * Starts a server, does COUNT operations on it, and prints its CPU time for each, in nanoseconds.
 * It does that again for each line of its input.
 */
#include "load.h"
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { EXIT_USAGE = 2 };

static const bench_load_t *const loads[] = {
    &bench_load_churn,       &bench_load_file, &bench_load_kv,
    &bench_load_kv_pipeline, &bench_load_udp,  &bench_load_udp_gso,
};

enum { LOAD_COUNT = sizeof loads / sizeof(const bench_load_t *) };

static void stop_server(pid_t server) {
    int status;
    BENCH_CHECK(waitpid(server, &status, WNOHANG) == 0);
    BENCH_CHECK(kill(server, SIGTERM) == 0 && waitpid(server, &status, 0) == server);
    BENCH_CHECK(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM));
}

static void measure(const bench_load_t *load, size_t count, char **command) {
    bench_process_t server = bench_start(command);
    load->prepare(server.port);
    do {
        double start_ns = bench_clock_ns(server.clock);
        load->run(count);
        printf("%.1f\n", (bench_clock_ns(server.clock) - start_ns) / (double)count);
        BENCH_CHECK(fflush(stdout) == 0);
    } while (getchar() == '\n');
    stop_server(server.pid);
    BENCH_CHECK(fclose(server.output) == 0);
}

int main(int argc, char **argv) {
    char *end = NULL;
    long count = argc > 3 ? strtol(argv[2], &end, 10) : 0;
    for (size_t i = 0; count > 0 && !*end && i < LOAD_COUNT; i++) {
        if (strcmp(argv[1], loads[i]->name) != 0) continue;
        measure(loads[i], (size_t)count, argv + 3);
        return EXIT_SUCCESS;
    }
    fputs("arguments: LOAD COUNT SERVER [ARGUMENT...], where LOAD is one of:", stderr);
    for (size_t i = 0; i < LOAD_COUNT; i++) fprintf(stderr, " %s", loads[i]->name);
    fputc('\n', stderr);
    return EXIT_USAGE;
}
