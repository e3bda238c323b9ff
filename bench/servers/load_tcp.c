/* SPDX-License-Identifier: MIT */
/* The loads that keep one request in flight on each of several connections. */
#include "load.h"
#include "server.h"
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { REQUEST_SIZE = 64, MAX_CONNECTIONS = 50, WARM_UP_ROUNDS = 4 };

typedef struct {
    int fd;
    size_t received;
    char request[REQUEST_SIZE];
} connection_t;

typedef struct {
    size_t connections;
    size_t request_size, answer_size;
    const char *answer; /* NULL for the request itself */
    /* Each request has a connection of its own, which the server ends. So TIME_WAIT falls to the
     * server, where a new connection may replace it, and the client never runs out of ports. */
    bool reconnects;
} pattern_t;

static pattern_t pattern;
static uint16_t server_port;
static int epoll;
static connection_t connections[MAX_CONNECTIONS];

static void open_connection(connection_t *connection) {
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = connection};
    connection->fd = bench_connect(server_port);
    BENCH_CHECK(epoll_ctl(epoll, EPOLL_CTL_ADD, connection->fd, &event) == 0);
}

static void ask(connection_t *connection, size_t number) {
    memcpy(connection->request, &number, sizeof number);
    connection->received = 0;
    if (pattern.reconnects) open_connection(connection);
    ssize_t size = send(connection->fd, connection->request, pattern.request_size, MSG_NOSIGNAL);
    BENCH_CHECK(size == (ssize_t)pattern.request_size);
}

/* Returns whether the exchange is over. */
static bool hear(connection_t *connection) {
    static char bytes[BENCH_FILE_SIZE];
    const char *answer = pattern.answer ? pattern.answer : connection->request;
    ssize_t size = recv(connection->fd, bytes, sizeof bytes, 0);
    BENCH_CHECK(size >= 0 && (size_t)size <= pattern.answer_size - connection->received);
    BENCH_CHECK(memcmp(bytes, answer + connection->received, (size_t)size) == 0);
    connection->received += (size_t)size;
    bool whole = connection->received == pattern.answer_size;
    if (size > 0) return whole && !pattern.reconnects;
    BENCH_CHECK(whole && pattern.reconnects && close(connection->fd) == 0);
    return true;
}

static void run(size_t count) {
    size_t asked = 0;
    for (; asked < pattern.connections && asked < count; asked++) ask(&connections[asked], asked);
    for (size_t answered = 0; answered < count;) {
        struct epoll_event events[MAX_CONNECTIONS];
        int ready = epoll_wait(epoll, events, MAX_CONNECTIONS, BENCH_PATIENCE_S * 1000);
        BENCH_CHECK(ready > 0);
        for (int i = 0; i < ready; i++) {
            if (!hear(events[i].data.ptr)) continue;
            answered++;
            if (asked < count) ask(events[i].data.ptr, asked++);
        }
    }
}

static void prepare(uint16_t port, pattern_t chosen) {
    pattern = chosen;
    server_port = port;
    epoll = epoll_create1(EPOLL_CLOEXEC);
    BENCH_CHECK(epoll >= 0);
    if (!pattern.reconnects)
        for (size_t i = 0; i < pattern.connections; i++) open_connection(&connections[i]);
    run(WARM_UP_ROUNDS * pattern.connections);
}

static void prepare_churn(uint16_t port) {
    prepare(port, (pattern_t){.connections = MAX_CONNECTIONS,
                              .request_size = REQUEST_SIZE,
                              .answer_size = REQUEST_SIZE,
                              .reconnects = true});
}

static void prepare_file(uint16_t port) {
    prepare(port, (pattern_t){.connections = 10,
                              .request_size = 1,
                              .answer_size = BENCH_FILE_SIZE,
                              .answer = bench_file_bytes()});
}

const bench_load_t bench_load_churn = {"churn", prepare_churn, run};
const bench_load_t bench_load_file = {"file", prepare_file, run};
