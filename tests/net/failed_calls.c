/* SPDX-License-Identifier: MIT */
/* Fails each system call that opening something makes, in turn. The caller must learn the cause,
 * and no descriptor may be left open. */
#include "fixture.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static _Atomic int countdown, failure;

static bool fails(void) {
    if (countdown == 0 || --countdown > 0) return false;
    errno = failure;
    return true;
}

#define CALL(name, ...) (fails() ? -1 : (int)syscall(SYS_##name, __VA_ARGS__))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
int socket(int family, int type, int protocol) { return CALL(socket, family, type, protocol); }
int listen(int fd, int backlog) { return CALL(listen, fd, backlog); }
int pipe2(int fds[2], int flags) { return CALL(pipe2, fds, flags); }
int eventfd(unsigned count, int flags) { return CALL(eventfd2, count, flags); }
int epoll_create1(int flags) { return CALL(epoll_create1, flags); }

int epoll_ctl(int epoll, int operation, int fd, struct epoll_event *event) {
    return CALL(epoll_ctl, epoll, operation, fd, event);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static int open_descriptors(void) {
    int count = 0;
    for (int fd = 0; fd < 256; fd++) count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

/* `attempt` opens something, and closes it if that worked. */
static void fail_each_call(int (*attempt)(void), int number, int expected) {
    int before = open_descriptors();
    failure = number;
    for (int call = 1;; call++) {
        countdown = call;
        int error = attempt();
        bool failed = countdown == 0;
        countdown = 0;
        assert_int_equal(error, failed ? expected : 0);
        assert_int_equal(open_descriptors(), before);
        assert_true(failed || call > 1);
        if (!failed) return;
    }
}

static int open_runtime(void) {
    static async_runtime_t other;
    async_runtime_options_t options = {.reactor.backend = async_reactor_backend(&runtime.reactor)};
    int error = async_runtime_init(&other, &options);
    return error ? error : async_runtime_close(&other, ASYNC_FOREVER);
}

static int open_pooled_runtime(void) {
    static async_runtime_t other;
    static async_pool_worker_t workers[2];
    async_runtime_options_t options = {.reactor.backend = async_reactor_backend(&runtime.reactor),
                                       .workers = workers,
                                       .worker_count = COUNT_OF(workers)};
    int error = async_runtime_init(&other, &options);
    if (error) return error;
    assert_int_equal(async_runtime_counters(&other).polls, 0);
    return async_runtime_close(&other, ASYNC_FOREVER);
}

static int open_listener(void) {
    async_tcp_listener_t other;
    int error =
        async_tcp_listen(&other, &runtime.reactor, async_address_loopback(ASYNC_IPV4, 0), NULL);
    if (error) return error;
    async_close_t closing = async_tcp_listener_close(&other);
    return finish(closing);
}

static int open_udp(void) {
    async_udp_t udp;
    int error = async_udp_bind(&udp, &runtime.reactor, async_address_loopback(ASYNC_IPV4, 0), NULL);
    if (error) return error;
    async_close_t closing = async_udp_close(&udp);
    return finish(closing);
}

static int open_pipe(void) {
    async_pipe_t reader, writer;
    int error = async_pipe_pair(&reader, &writer);
    if (error) return error;
    async_close_t closing = async_pipe_close(&reader);
    assert_int_equal(finish(closing), 0);
    closing = async_pipe_close(&writer);
    return finish(closing);
}

static int open_signal(void) {
    async_signal_t subscription;
    int error = async_signal_init(&subscription, SIGUSR1);
    if (error) return error;
    async_signal_close_t closing = async_signal_close(&subscription);
    return finish(closing);
}

TEST(a_runtime) {
    not_on("io_uring", "its set-up goes through liburing");
    fail_each_call(open_runtime, ENFILE, ASYNC_EMFILE);
    fail_each_call(open_pooled_runtime, EMFILE, ASYNC_EMFILE);
}

TEST(a_listener) {
    fail_each_call(open_listener, ENOBUFS, ASYNC_ENOMEM);
    fail_each_call(open_listener, ETIMEDOUT, ASYNC_ETIMEDOUT);
}

TEST(a_udp_socket) { fail_each_call(open_udp, EADDRNOTAVAIL, ASYNC_EADDRNOTAVAIL); }
TEST(a_pipe) { fail_each_call(open_pipe, EMFILE, ASYNC_EMFILE); }
TEST(a_subscription) { fail_each_call(open_signal, EMFILE, ASYNC_EMFILE); }

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(a_runtime), NET_TEST(a_listener),     NET_TEST(a_udp_socket),
        NET_TEST(a_pipe),    NET_TEST(a_subscription),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
