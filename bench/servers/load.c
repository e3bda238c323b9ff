/* SPDX-License-Identifier: MIT */
/* bench-load LOAD COUNT SERVER [ARGUMENT...]
 *
 * Starts a server, does COUNT operations on it, and prints its CPU time for each, in nanoseconds.
 * The server's first line ends with its port. Redis cannot choose one, so an ARGUMENT of FREE_PORT
 * is replaced with one, and then the server must say when it is "Ready to accept".
 */
#include "load.h"
#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_USAGE = 2 };

static const bench_load_t *const loads[] = {
    &bench_load_echo, &bench_load_churn, &bench_load_file, &bench_load_kv, &bench_load_kv_pipeline,
};

enum { LOAD_COUNT = sizeof loads / sizeof(const bench_load_t *) };

static struct sockaddr_in loopback(uint16_t port) {
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

int bench_connect(uint16_t port) {
    struct sockaddr_in address = loopback(port);
    struct timeval patience = {.tv_sec = BENCH_PATIENCE_S};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    BENCH_CHECK(fd >= 0);
    BENCH_CHECK(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0);
    BENCH_CHECK(connect(fd, (struct sockaddr *)&address, sizeof address) == 0);
    return fd;
}

/* The socket stays bound and never listens, so the system gives its port to nobody who does not
 * ask for it by number. */
static uint16_t reserve_port(void) {
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    BENCH_CHECK(fd >= 0 && bind(fd, (struct sockaddr *)&address, size) == 0);
    BENCH_CHECK(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0);
    BENCH_CHECK(getsockname(fd, (struct sockaddr *)&address, &size) == 0);
    return ntohs(address.sin_port);
}

/* Returns the port that FREE_PORT now stands for, or 0 if the command has none. */
static uint16_t fill_in_port(char **command) {
    static char text[8];
    for (; *command; command++) {
        if (strcmp(*command, "FREE_PORT") != 0) continue;
        uint16_t port = reserve_port();
        BENCH_CHECK(snprintf(text, sizeof text, "%u", port) > 0);
        *command = text;
        return port;
    }
    return 0;
}

/* Returns the port once the server listens. `output` stays open, for it may have more to say. */
static uint16_t await_port(FILE *output, uint16_t given) {
    char line[512];
    do BENCH_CHECK(fgets(line, sizeof line, output) != NULL);
    while (given && !strstr(line, "Ready to accept"));
    if (given) return given;
    const char *colon = strrchr(line, ':');
    unsigned long port = strtoul(colon ? colon + 1 : line, NULL, 10);
    BENCH_CHECK(port > 0 && port <= UINT16_MAX);
    return (uint16_t)port;
}

static pid_t start_server(char **command, FILE **output) {
    int ends[2];
    BENCH_CHECK(pipe(ends) == 0);
    pid_t server = fork();
    BENCH_CHECK(server >= 0);
    if (server == 0) {
        BENCH_CHECK(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && dup2(ends[1], STDOUT_FILENO) >= 0);
        execvp(command[0], command);
        bench_fail(__FILE__, __LINE__, "the server can be run");
    }
    close(ends[1]);
    *output = fdopen(ends[0], "r");
    BENCH_CHECK(*output != NULL);
    return server;
}

static void stop_server(pid_t server) {
    int status;
    BENCH_CHECK(waitpid(server, &status, WNOHANG) == 0);
    BENCH_CHECK(kill(server, SIGTERM) == 0 && waitpid(server, &status, 0) == server);
    BENCH_CHECK(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM));
}

static double measure(const bench_load_t *load, size_t count, char **command) {
    FILE *output;
    clockid_t clock;
    uint16_t given = fill_in_port(command);
    pid_t server = start_server(command, &output);
    BENCH_CHECK(clock_getcpuclockid(server, &clock) == 0);
    load->prepare(await_port(output, given));

    double start_ns = bench_clock_ns(clock);
    load->run(count);
    double cpu_ns = bench_clock_ns(clock) - start_ns;

    stop_server(server);
    BENCH_CHECK(fclose(output) == 0);
    return cpu_ns / (double)count;
}

int main(int argc, char **argv) {
    char *end = NULL;
    long count = argc > 3 ? strtol(argv[2], &end, 10) : 0;
    for (size_t i = 0; count > 0 && !*end && i < LOAD_COUNT; i++) {
        if (strcmp(argv[1], loads[i]->name) != 0) continue;
        printf("%.1f\n", measure(loads[i], (size_t)count, argv + 3));
        return EXIT_SUCCESS;
    }
    fputs("arguments: LOAD COUNT SERVER [ARGUMENT...], where LOAD is one of:", stderr);
    for (size_t i = 0; i < LOAD_COUNT; i++) fprintf(stderr, " %s", loads[i]->name);
    fputc('\n', stderr);
    return EXIT_USAGE;
}
