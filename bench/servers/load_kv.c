/* SPDX-License-Identifier: MIT */
/* The loads of redis-benchmark, whose 50 clients GET one key. It stops at an error but reads no
 * values, so a connection of our own checks them before and after. */
#include "load.h"
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEY "key:__rand_int__" /* the one that it asks for */
#define GET "*2\r\n$3\r\nGET\r\n$16\r\n" KEY "\r\n"
#define VALUE "$3\r\nxyz\r\n" /* of the size that it would set */

enum { WARM_UP_COUNT = 1600 };

static uint16_t server_port;

static void expect(const char *request, const char *reply) {
    char heard[64];
    size_t size = strlen(reply);
    int checker = bench_connect(server_port);
    BENCH_CHECK(send(checker, request, strlen(request), MSG_NOSIGNAL) == (ssize_t)strlen(request));
    BENCH_CHECK(size <= sizeof heard && recv(checker, heard, size, MSG_WAITALL) == (ssize_t)size);
    BENCH_CHECK(memcmp(heard, reply, size) == 0 && close(checker) == 0);
}

static void run_benchmark(size_t count, size_t pipeline) {
    char line[128];
    char *words[16] = {0};
    BENCH_CHECK(count % pipeline == 0); /* or it would send more than that */
    BENCH_CHECK(snprintf(line, sizeof line,
                         "redis-benchmark -h 127.0.0.1 -p %u -t get -c 50 -P %zu -n %zu -q",
                         server_port, pipeline, count) < (int)sizeof line);
    char *rest = line;
    for (size_t i = 0; rest; i++) words[i] = strsep(&rest, " ");

    /* Its errors are dropped too, since it always warns of a server that has no CONFIG. */
    posix_spawn_file_actions_t quiet;
    BENCH_CHECK(posix_spawn_file_actions_init(&quiet) == 0);
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        BENCH_CHECK(posix_spawn_file_actions_addopen(&quiet, fd, "/dev/null", O_WRONLY, 0) == 0);
    pid_t redis_benchmark;
    int status;
    BENCH_CHECK(posix_spawnp(&redis_benchmark, line, &quiet, NULL, words, environ) == 0);
    BENCH_CHECK(waitpid(redis_benchmark, &status, 0) == redis_benchmark && status == 0);
    posix_spawn_file_actions_destroy(&quiet);
    expect(GET GET, VALUE VALUE);
}

static void prepare(uint16_t port) {
    server_port = port;
    expect(GET "*3\r\n$3\r\nSET\r\n$16\r\n" KEY "\r\n" VALUE, "$-1\r\n+OK\r\n");
    run_benchmark(WARM_UP_COUNT, 16);
}

static void run_singly(size_t count) { run_benchmark(count, 1); }

static void run_pipelined(size_t count) { run_benchmark(count, 16); }

const bench_load_t bench_load_kv = {"kv", prepare, run_singly};
const bench_load_t bench_load_kv_pipeline = {"kv_pipeline", prepare, run_pipelined};
