/* SPDX-License-Identifier: MIT */
/* A server that holds 19,000 connections at once. Their other ends are in a child process, which
 * has descriptors of its own. */
#include "test.h"
#include <libasync/net.h>
#include <netinet/in.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A batch fits any backlog. The descriptors that are left over are for everything else. */
enum { CLIENTS = 19000, BATCH = 125, DESCRIPTORS = CLIENTS + 100 };

static atomic_int echoes, stopped, failures;

typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED;
    async_read_exact_t read;
    async_stopping_t stopping;
    async_any_t op;
    char byte;
} echo_t;

ASYNC_FN(echo_t) {
    ASYNC_BEGIN;
    for (;;) {
        self->read = async_read_exact(&self->conn.stream, &self->byte, 1);
        self->stopping = async_stopping();
        AWAIT_TRY(self->op,
                  async_select(async_futures2(&self->read.future, &self->stopping.future)));
        if (async_succeeded(&self->stopping)) break;
        echoes++;
        AWAIT_TRY(self->op, async_write_all(&self->conn.stream, &self->byte, 1));
    }
    stopped++;
    ASYNC_END;
}

static void count_failure(void *shared, void *client, int error) {
    (void)shared, (void)client, (void)error;
    failures++;
}

static void require(bool holds) {
    if (!holds) _exit(1);
}

static void exchange(const int *fds, int count) {
    for (int i = 0; i < count; i++) require(send(fds[i], &(char){(char)i}, 1, MSG_NOSIGNAL) == 1);
    for (int i = 0; i < count; i++) {
        char byte;
        require(read(fds[i], &byte, 1) == 1 && byte == (char)i);
    }
}

/* Linux is slow to find a free port once half are taken, so they come from several addresses. */
static int connect_from(unsigned host, uint16_t port) {
    struct sockaddr_in from = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK + host)}};
    struct sockaddr_in to = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    (void)setsockopt(fd, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, &(int){1}, sizeof(int));
    require(bind(fd, (struct sockaddr *)&from, sizeof from) == 0);
    require(connect(fd, (struct sockaddr *)&to, sizeof to) == 0);
    /* A reset at the exit leaves no port in TIME_WAIT. */
    require(!setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger)));
    return fd;
}

/* Hears the port, connects, speaks on each connection once all are made, asks for the stop, and
 * sees each one end. */
static void play_clients(int control) {
    static int fds[CLIENTS];
    uint16_t port;
    char byte;
    alarm(100);
    require(read(control, &port, sizeof port) == sizeof port);
    for (int first = 0; first < CLIENTS; first += BATCH) {
        for (int i = first; i < first + BATCH; i++) fds[i] = connect_from((unsigned)i % 8, port);
        exchange(fds + first + BATCH - 1, 1); /* so the whole batch has been accepted */
    }
    exchange(fds, CLIENTS);
    require(write(control, "", 1) == 1);
    for (int i = 0; i < CLIENTS; i++) require(read(fds[i], &byte, 1) == 0);
    _exit(0);
}

static void raise_descriptor_limit(void) {
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
    if (limit.rlim_max < DESCRIPTORS) {
        print_message("it needs %d descriptors, and the hard limit is %lu\n", DESCRIPTORS,
                      (unsigned long)limit.rlim_max);
        skip();
    }
    limit.rlim_cur = DESCRIPTORS;
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
}

static void hold_clients(size_t worker_count) {
    static echo_t slots[CLIENTS];
    static async_reactor_slot_t poll_slots[DESCRIPTORS];
    static async_pool_worker_t workers[2];
    static async_runtime_t runtime;
    async_runtime_options_t options = {
        .reactor = {.backend = getenv("ASYNC_TEST_BACKEND"),
                    .one_thread = !worker_count && getenv("ASYNC_TEST_ONE_THREAD"),
                    .poll_slots = poll_slots,
                    .poll_slot_count = DESCRIPTORS},
        .workers = worker_count ? workers : NULL,
        .worker_count = worker_count};
    raise_descriptor_limit();
    int ends[2], status;
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    pid_t child = fork();
    assert_true(child >= 0);
    close(ends[child == 0]);
    if (child == 0) play_clients(ends[0]);

    int error = async_runtime_init(&runtime, &options);
    if (error == ASYNC_EACCES || error == ASYNC_ENOTSUP) {
        print_message("the system refuses this back end: %s\n", async_strerror(error));
        exit(77); /* NOLINT(concurrency-mt-unsafe): Meson's code for a skip */
    }
    assert_int_equal(error, 0);
    async_tcp_listener_t listener;
    async_unix_t control;
    async_address_t address = async_address_loopback(ASYNC_IPV4, 0);
    assert_int_equal(async_tcp_listen(&listener, &runtime.reactor, address, NULL), 0);
    assert_int_equal(async_tcp_listener_address(&listener, &address), 0);
    assert_int_equal(write(ends[1], &address.port, sizeof address.port), sizeof(uint16_t));
    assert_int_equal(async_unix_adopt(&control, ends[1]), 0);

    char byte;
    echoes = stopped = failures = 0;
    async_read_exact_t until = async_read_exact(&control.stream, &byte, 1);
    async_serve_t serve = async_tcp_serve(&listener, echo_t, slots, CLIENTS, .until = &until.future,
                                          .idle_ns = ASYNC_SECONDS(100), .grace_ns = ASYNC_FOREVER,
                                          .on_error = count_failure);
    assert_int_equal(async_runtime_block_on(&runtime, &serve.future), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_int_equal(echoes, CLIENTS + CLIENTS / BATCH);
    assert_int_equal(stopped, CLIENTS);
    assert_int_equal(failures, 0);

    async_close_t closing = async_close(&control);
    assert_int_equal(async_runtime_block_on(&runtime, &closing.future), 0);
    assert_int_equal(async_runtime_close(&runtime, ASYNC_FOREVER), 0);
}

TEST(on_one_thread) { hold_clients(0); }

TEST(on_the_pool) { hold_clients(2); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_one_thread),
        cmocka_unit_test(on_the_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
