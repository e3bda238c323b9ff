/* SPDX-License-Identifier: MIT */
/* bench-client CONNECTIONS REQUESTS SERVER [ARGUMENT...]
 *
 * Starts a server that prints its port, and keeps one 64-byte request in flight on each connection.
 * After REQUESTS it prints the server's CPU time for each, in nanoseconds, and the latency at p50
 * and p99, in microseconds. It does that again for each line of its input. The server is expected
 * to end when its connections have.
 *
 * It is edge-triggered, so that it takes answers in the order in which they came. Level-triggered,
 * epoll would keep a connection's old place in its list, and some would wait a whole extra round.
 */
#include "start.h"
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { REQUEST_SIZE = 64, BATCH = 256, SPARE_DESCRIPTORS = 64 };

typedef struct {
    int fd;
    size_t received;
    double sent_ns;
    char request[REQUEST_SIZE];
} connection_t;

static void allow_descriptors(size_t count) {
    struct rlimit limit;
    BENCH_CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    BENCH_CHECK(limit.rlim_max >= count + SPARE_DESCRIPTORS);
    limit.rlim_cur = limit.rlim_max;
    BENCH_CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
}

static void open_connection(connection_t *connection, uint16_t port, int epoll) {
    struct epoll_event event = {.events = EPOLLIN | EPOLLET, .data.ptr = connection};
    int fd = connection->fd = bench_connect(port);
    BENCH_CHECK(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0);
    BENCH_CHECK(epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event) == 0);
}

static void ask(connection_t *connection, size_t number) {
    memcpy(connection->request, &number, sizeof number);
    connection->received = 0;
    connection->sent_ns = bench_wall_ns();
    BENCH_CHECK(send(connection->fd, connection->request, REQUEST_SIZE, 0) == REQUEST_SIZE);
}

/* Returns whether the whole answer is in. */
static bool hear(connection_t *connection) {
    char answer[REQUEST_SIZE];
    ssize_t size = recv(connection->fd, answer, REQUEST_SIZE - connection->received, MSG_DONTWAIT);
    if (size < 0 && errno == EAGAIN) return false;
    BENCH_CHECK(size > 0);
    BENCH_CHECK(memcmp(answer, connection->request + connection->received, (size_t)size) == 0);
    connection->received += (size_t)size;
    return connection->received == REQUEST_SIZE;
}

static void load(int epoll, connection_t *connections, size_t count, double *latencies,
                 size_t requests) {
    size_t asked = 0;
    for (; asked < count; asked++) ask(&connections[asked], asked);
    for (size_t answered = 0; answered < requests;) {
        struct epoll_event events[BATCH];
        int ready = epoll_wait(epoll, events, BATCH, BENCH_PATIENCE_S * 1000);
        BENCH_CHECK(ready > 0);
        for (int i = 0; i < ready; i++) {
            connection_t *connection = events[i].data.ptr;
            if (!hear(connection)) continue;
            latencies[answered++] = bench_wall_ns() - connection->sent_ns;
            if (asked < requests) ask(connection, asked++);
        }
    }
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
    BENCH_CHECK(argc > 3);
    size_t count = strtoul(argv[1], NULL, 10);
    size_t requests = strtoul(argv[2], NULL, 10);
    BENCH_CHECK(count > 0 && requests >= count);
    allow_descriptors(count);

    bench_process_t server = bench_start(argv + 3);
    int epoll = epoll_create1(0);
    BENCH_CHECK(epoll >= 0);
    connection_t *connections = bench_array(count, sizeof *connections);
    double *latencies = bench_array(requests, sizeof *latencies);
    for (size_t i = 0; i < count; i++) open_connection(&connections[i], server.port, epoll);
    load(epoll, connections, count, latencies, count); /* so that all have been accepted */

    /* The first request on each connection finds the server asleep and its caches cold. */
    size_t cold = requests > count ? count : 0;
    size_t warm = requests - cold;
    do {
        double start_ns = bench_clock_ns(server.clock);
        load(epoll, connections, count, latencies, requests);
        double cpu_ns = (bench_clock_ns(server.clock) - start_ns) / (double)requests;
        qsort(latencies + cold, warm, sizeof *latencies, ascending);
        printf("%.1f %.3f %.3f\n", cpu_ns, latencies[cold + warm / 2] / 1000,
               latencies[cold + warm * 99 / 100] / 1000);
        BENCH_CHECK(fflush(stdout) == 0);
    } while (getchar() == '\n');

    int status;
    for (size_t i = 0; i < count; i++) close(connections[i].fd);
    BENCH_CHECK(waitpid(server.pid, &status, 0) == server.pid && status == 0);
    BENCH_CHECK(fclose(server.output) == 0);
    free(connections);
    free(latencies);
    return 0;
}
