/* SPDX-License-Identifier: MIT */
#include "start.h"
#include <arpa/inet.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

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

/* Returns the port once the server listens. */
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

bench_process_t bench_start(char **command) {
    int ends[2];
    uint16_t given = fill_in_port(command);
    BENCH_CHECK(pipe(ends) == 0);
    pid_t server = fork();
    BENCH_CHECK(server >= 0);
    if (server == 0) {
        BENCH_CHECK(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && dup2(ends[1], STDOUT_FILENO) >= 0);
        execvp(command[0], command);
        bench_fail(__FILE__, __LINE__, "the server can be run");
    }
    close(ends[1]);
    bench_process_t started = {.pid = server, .output = fdopen(ends[0], "r")};
    BENCH_CHECK(started.output != NULL && clock_getcpuclockid(server, &started.clock) == 0);
    started.port = await_port(started.output, given);
    return started;
}
