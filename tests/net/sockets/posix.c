/* SPDX-License-Identifier: MIT */
/* Unix sockets, pipes, watches and adopted descriptors. SIGPIPE would end this program. */
#include "fixture.h"
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Where a future is dropped. */
enum { UNPOLLED, WAITING, WOKEN };

static char folder[] = "/tmp/libasync-XXXXXX";
static char path[sizeof folder + 8];
static char buffer[16], block[65536];

/* The teardown closes these. */
static async_unix_listener_t unix_listener;
static async_unix_t left, right;
static async_pipe_t reader, writer;
static async_watch_t watch;

static void closed(async_close_t close) { assert_int_equal(finish(close), 0); }

static int posix_teardown(void **state) {
    closed(async_unix_listener_close(&unix_listener));
    closed(async_unix_close(&left));
    closed(async_unix_close(&right));
    closed(async_pipe_close(&reader));
    closed(async_pipe_close(&writer));
    closed(async_watch_close(&watch));
    unlink(path);
    return net_teardown(state);
}

#define POSIX_TEST(name) cmocka_unit_test_setup_teardown(name, net_setup, posix_teardown)

static int write_byte(async_stream_t *stream) {
    async_write_t write = async_write(stream, "x", 1);
    return finish(write);
}

static size_t read_some(async_stream_t *stream) {
    async_read_t read = async_read(stream, block, sizeof block);
    assert_int_equal(finish(read), 0);
    return read.out;
}

static void expect_transfer(async_stream_t *from, async_stream_t *to) {
    static const async_slice_t slices[] = {{"ab", 2}, {"c", 1}};
    async_write_t write = async_write_vectored(from, slices, COUNT_OF(slices));
    assert_int_equal(finish(write), 0);
    assert_int_equal(read_some(to), 3);
    assert_memory_equal(block, "abc", 3);
}

/* Fills the stream behind the library's back, and leaves a write waiting. Returns what fitted. */
static size_t block_a_write(async_stream_t *stream, async_fd_t fd, async_write_t *pending) {
    static const async_slice_t slices[] = {{block, sizeof block / 2}, {block, sizeof block / 2}};
    size_t total = 0;
    for (ssize_t count; (count = write((int)fd, block, sizeof block)) > 0;) total += (size_t)count;
    assert_int_equal(errno, EAGAIN);
    *pending = async_write_vectored(stream, slices, COUNT_OF(slices));
    assert_pending(*pending, hand);
    return total;
}

static void assert_prepared(async_fd_t fd) {
    assert_true(fcntl((int)fd, F_GETFL) & O_NONBLOCK);
    assert_true(fcntl((int)fd, F_GETFD) & FD_CLOEXEC);
}

static int listen_at(const char *where, int backlog) {
    return async_unix_listen(&unix_listener, &runtime.reactor, where,
                             &(async_socket_options_t){.backlog = backlog, .no_delay = true});
}

static int connect_to(const char *where, async_unix_t *connection) {
    async_unix_connect_t connect = async_unix_connect(where);
    int error = finish(connect);
    *connection = async_unix_take(&connect.out);
    assert_int_equal(async_unix_descriptor(&connect.out), -1);
    assert_int_equal(async_unix_descriptor(connection) >= 0, error == 0);
    return error;
}

TEST(a_dropped_unix_accept_takes_no_connection) {
    assert_int_equal(listen_at(path, 0), 0);
    for (int point = UNPOLLED; point <= WOKEN; point++) {
        async_unix_accept_t accept = async_unix_accept(&unix_listener);
        if (point >= WAITING) assert_pending(accept, hand);
        int wakes = spy.wakes;
        assert_int_equal(connect_to(path, &left), 0);
        if (point == WOKEN) await_wake(wakes);
        assert_int_equal(finish_dropping(&accept.future), ASYNC_ECANCELED);
        assert_int_equal(async_unix_descriptor(&accept.out), -1);

        accept = async_unix_accept(&unix_listener);
        assert_int_equal(finish(accept), 0);
        right = async_unix_take(&accept.out);
        assert_prepared(async_unix_descriptor(&right));
        expect_transfer(&left.stream, &right.stream);
        closed(async_unix_close(&left));
        closed(async_unix_close(&right));
    }
}

TEST(a_dropped_unix_connect_leaves_nothing_open) {
    assert_int_equal(listen_at(path, 0), 0);
    async_unix_connect_t connect = async_unix_connect(path);
    assert_dropped(connect, hand, ASYNC_ECANCELED);
    async_context_t spent = *hand;
    spent.budget = 0;
    connect = async_unix_connect(path);
    assert_pending(connect, &spent);
    assert_int_equal(finish_dropping(&connect.future), ASYNC_ECANCELED);
    assert_int_equal(async_unix_descriptor(&connect.out), -1);
}

TEST(bad_paths_have_their_own_errors) {
    char long_path[300] = {0};
    memset(long_path, 'x', sizeof long_path - 1);
    assert_int_equal(listen_at(long_path, 0), ASYNC_EMSGSIZE);
    assert_int_equal(connect_to(long_path, &left), ASYNC_EMSGSIZE);
    assert_int_equal(listen_at("", 0), ASYNC_EINVAL);
    assert_int_equal(connect_to(NULL, &left), ASYNC_EINVAL);
    assert_int_equal(listen_at(path, -1), ASYNC_EINVAL);
    assert_int_equal(connect_to(path, &left), ASYNC_ENOTFOUND);

    assert_int_equal(listen_at(path, 0), 0);
    closed(async_unix_listener_close(&unix_listener));
    assert_int_equal(connect_to(path, &left), ASYNC_ECONNREFUSED);
    assert_int_equal(listen_at(path, 0), ASYNC_EADDRINUSE);
}

/* Clients that have left still fill the backlog. */
TEST(a_connect_waits_for_room_in_the_backlog) {
    async_context_t timeless = *hand;
    timeless.timers = NULL;
    async_unix_connect_t connect;
    assert_int_equal(listen_at(path, 1), 0);
    for (int i = 0; i < 16; i++) {
        connect = async_unix_connect(path);
        while (async_future_poll(&connect.future, &timeless) == ASYNC_PENDING)
            assert_int_equal(async_park_wait(&runtime.reactor.park, ASYNC_MS(1)), 0);
        if (connect.error) break;
        closed(async_unix_close(&connect.out));
    }
#ifdef __linux__
    assert_int_equal(connect.error, ASYNC_EAGAIN);
    for (int pauses = 0; pauses <= 3; pauses++) {
        connect = async_unix_connect(path);
        assert_pending(connect, hand);
        for (int i = 0; i < pauses; i++) {
            await_wake(spy.wakes);
            assert_pending(connect, hand);
        }
        assert_int_equal(async_unix_descriptor(&connect.out), -1);
        if (pauses < 3) assert_dropped(connect, hand, ASYNC_ECANCELED);
    }
    async_unix_accept_t accept = async_unix_accept(&unix_listener);
    assert_int_equal(finish(accept), 0);
    closed(async_unix_close(&accept.out));
    assert_int_equal(finish(connect), 0);
    left = async_unix_take(&connect.out);
    assert_int_equal(write_byte(&left.stream), 0);
#else
    assert_int_equal(connect.error, ASYNC_ECONNREFUSED);
#endif
}

TEST(a_unix_pair_half_closes_and_then_breaks) {
    assert_int_equal(async_unix_pair(&left, &right), 0);
    assert_prepared(async_unix_descriptor(&left));
    expect_transfer(&left.stream, &right.stream);
    async_shutdown_t shutdown = async_shutdown(&left.stream);
    assert_int_equal(finish(shutdown), 0);
    assert_int_equal(read_some(&right.stream), 0);
    expect_transfer(&right.stream, &left.stream);
    closed(async_unix_close(&left));
    assert_int_equal(write_byte(&right.stream), ASYNC_EPIPE);
}

TEST(only_a_stream_socket_is_adopted) {
    int fds[2], datagrams = socket(AF_UNIX, SOCK_DGRAM, 0);
    async_tcp_listener_t adopted;
    assert_int_equal(async_unix_adopt(&left, datagrams), ASYNC_EINVAL);
    assert_int_equal(async_tcp_listener_adopt(&adopted, datagrams), ASYNC_EINVAL);
    assert_int_equal(write_byte(&left.stream), ASYNC_ECLOSED);
    assert_int_equal(close(datagrams), 0);
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, fds), 0);
    assert_int_equal(async_unix_adopt(&left, fds[0]), 0);
    assert_int_equal(async_unix_adopt(&right, fds[1]), 0);
    assert_int_equal(async_unix_descriptor(&left), fds[0]);
    assert_true(fcntl(fds[0], F_GETFL) & O_NONBLOCK);
    expect_transfer(&left.stream, &right.stream);
}

TEST(an_adopted_listener_accepts_connections_that_have_descriptors) {
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    assert_int_equal(bind(fd, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(fd, 4), 0);
    closed(async_tcp_listener_close(&listener));
    assert_int_equal(async_tcp_listener_adopt(&listener, fd), 0);
    assert_true(fcntl(fd, F_GETFL) & O_NONBLOCK);
    assert_int_equal(async_tcp_listener_address(&listener, &listener_address), 0);

    connect_pair(&client, &server);
    fd = (int)async_tcp_descriptor(&client);
    assert_prepared(fd);
    assert_int_equal(getpeername(fd, (struct sockaddr *)&address, &size), 0);
    assert_int_equal(ntohs(address.sin_port), listener_address.port);
    close_tcp(&client);
    assert_int_equal(async_tcp_descriptor(&client), -1);
}

TEST(a_udp_socket_and_a_unix_listener_are_adopted) {
    async_udp_t udp, adopted;
    async_address_t address = async_address_loopback(ASYNC_IPV4, 0);
    assert_int_equal(async_udp_bind(&udp, hand->reactor, address, NULL), 0);
    assert_int_equal(async_udp_adopt(&adopted, async_tcp_listener_descriptor(&listener)),
                     ASYNC_EINVAL);
    assert_int_equal(async_udp_adopt(&adopted, dup((int)async_udp_descriptor(&udp))), 0);
    closed(async_udp_close(&udp));
    assert_int_equal(async_udp_descriptor(&udp), -1);
    assert_int_equal(async_udp_local_address(&adopted, &address), 0);
    async_udp_send_t send = async_udp_send_to(&adopted, "hi", 2, address);
    async_udp_receive_t receive = async_udp_receive(&adopted, buffer, sizeof buffer);
    assert_int_equal(finish_future(&send.future), 0);
    assert_int_equal(finish_future(&receive.future), 0);
    assert_int_equal(receive.out, 2);
    closed(async_udp_close(&adopted));

    async_unix_listener_t first, second;
    assert_int_equal(async_unix_listen(&first, hand->reactor, path, NULL), 0);
    assert_int_equal(
        async_unix_listener_adopt(&second, dup((int)async_unix_listener_descriptor(&first))), 0);
    closed(async_unix_listener_close(&first));
    async_unix_connect_t connect = async_unix_connect(path);
    async_unix_accept_t accept = async_unix_accept(&second);
    assert_int_equal(finish_future(&connect.future), 0);
    assert_int_equal(finish_future(&accept.future), 0);
    left = async_unix_take(&connect.out);
    right = async_unix_take(&accept.out);
    expect_transfer(&left.stream, &right.stream);
    closed(async_unix_listener_close(&second));
    assert_int_equal(unlink(path), 0);
}

TEST(a_dropped_pipe_read_consumes_nothing_and_the_end_follows) {
    assert_int_equal(async_pipe_pair(&reader, &writer), 0);
    assert_prepared((int)async_pipe_descriptor(&reader));
    expect_transfer(&writer.stream, &reader.stream);
    for (int point = UNPOLLED; point <= WOKEN; point++) {
        async_read_t read = async_read(&reader.stream, buffer, sizeof buffer);
        if (point >= WAITING) assert_pending(read, hand);
        int wakes = spy.wakes;
        assert_int_equal(write_byte(&writer.stream), 0);
        if (point == WOKEN) await_wake(wakes);
        assert_int_equal(finish_dropping(&read.future), ASYNC_ECANCELED);
        assert_int_equal(read_some(&reader.stream), 1);
    }
    async_shutdown_t shutdown = async_shutdown(&writer.stream);
    assert_int_equal(finish(shutdown), ASYNC_ENOTSUP);

    async_read_t read = async_read(&reader.stream, buffer, sizeof buffer);
    assert_pending(read, hand);
    closed(async_pipe_close(&writer));
    assert_int_equal(finish(read), 0);
    assert_int_equal(read.out, 0);
}

/* Returns the writer's descriptor. */
static int adopt_a_pipe(void) {
    int fds[2];
    assert_int_equal(pipe(fds), 0);
    assert_int_equal(async_pipe_adopt(&reader, fds[0]), 0);
    assert_int_equal(async_pipe_adopt(&writer, fds[1]), 0);
    return fds[1];
}

TEST(a_dropped_vectored_write_reports_what_it_wrote) {
    int fd = adopt_a_pipe();
    for (int point = WAITING; point <= WOKEN; point++) {
        async_write_t write;
        size_t unread = block_a_write(&writer.stream, fd, &write);
        int wakes = spy.wakes;
        while (point == WOKEN && unread > 0) unread -= read_some(&reader.stream);
        if (point == WOKEN) await_wake(wakes);
        if (finish_dropping(&write.future) == 0)
            unread += write.out;
        else
            assert_int_equal(write.error, ASYNC_ECANCELED);
        while (unread > 0) unread -= read_some(&reader.stream);
        expect_transfer(&writer.stream, &reader.stream);
    }
}

TEST(closing_a_full_pipes_reader_wakes_its_writer) {
    async_write_t write;
    block_a_write(&writer.stream, adopt_a_pipe(), &write);
    int wakes = spy.wakes;
    closed(async_pipe_close(&reader));
    await_wake(wakes);
    assert_int_equal(finish(write), ASYNC_EPIPE);
}

TEST(a_broken_pipe_leaves_the_programs_own_sigpipe_as_it_was) {
    sigset_t sigpipe, seen;
    sigemptyset(&sigpipe);
    sigaddset(&sigpipe, SIGPIPE);
    assert_int_equal(async_pipe_pair(&reader, &writer), 0);
    closed(async_pipe_close(&reader));
    assert_int_equal(write_byte(&writer.stream), ASYNC_EPIPE);
    assert_int_equal(pthread_sigmask(SIG_BLOCK, &sigpipe, &seen), 0);
    assert_false(sigismember(&seen, SIGPIPE));
    for (int raised = 0; raised <= 1; raised++) {
        if (raised) assert_int_equal(raise(SIGPIPE), 0);
        assert_int_equal(write_byte(&writer.stream), ASYNC_EPIPE);
        assert_int_equal(sigpending(&seen), 0);
        assert_int_equal(sigismember(&seen, SIGPIPE), raised);
    }
    assert_int_equal(sigwait(&sigpipe, &(int){0}), 0);
    assert_int_equal(pthread_sigmask(SIG_UNBLOCK, &sigpipe, NULL), 0);
}

TEST(a_vanished_peer_wakes_the_reader_and_the_writer) {
    assert_int_equal(async_unix_pair(&left, &right), 0);
    spy_t other;
    spy_init(&other);
    async_write_t write;
    block_a_write(&left.stream, async_unix_descriptor(&left), &write);
    async_read_t read = async_read(&left.stream, buffer, 1);
    assert_pending(read, &other.cx);
    int wakes = spy.wakes;
    closed(async_unix_close(&right));
    await_wake(wakes);
    assert_true(finish(write) == ASYNC_EPIPE || write.error == ASYNC_ECONNRESET);
    assert_int_equal(async_park_wait(&runtime.reactor.park, 0), 0);
    assert_true(other.wakes > 0);
    assert_true(finish(read) == ASYNC_ECONNRESET || (read.error == 0 && read.out == 0));
}

TEST(a_folder_is_no_pipe) {
    int fd = open(folder, O_RDONLY);
    assert_int_equal(async_pipe_adopt(&reader, fd), ASYNC_EINVAL);
    assert_int_equal(write_byte(&reader.stream), ASYNC_ECLOSED);
    assert_int_equal(close(fd), 0);
    assert_int_equal(async_pipe_adopt(&reader, -1), ASYNC_EOS(EBADF));
}

TEST(a_watch_is_level_triggered_and_changes_nothing) {
    int fds[2];
    assert_int_equal(pipe(fds), 0);
    assert_int_equal(async_watch_init(&watch, -1), ASYNC_EOS(EBADF));
    assert_int_equal(async_watch_init(&watch, fds[0]), 0);
    for (int point = UNPOLLED; point <= WOKEN; point++) {
        async_watch_wait_t wait = async_watch_readable(&watch);
        if (point >= WAITING) assert_pending(wait, hand);
        int wakes = spy.wakes;
        assert_int_equal(write(fds[1], "xy", 2), 2);
        if (point == WOKEN) await_wake(wakes);
        assert_int_equal(finish_dropping(&wait.future), ASYNC_ECANCELED);
        for (int i = 0; i < 2; i++) {
            wait = async_watch_readable(&watch);
            assert_int_equal(finish(wait), 0);
            assert_int_equal(read(fds[0], buffer, 1), 1);
        }
    }
    async_watch_wait_t wait = async_watch_readable(&watch), second = wait;
    assert_pending(wait, hand);
    assert_ready(second, hand, ASYNC_EBUSY);
    assert_int_equal(close(fds[1]), 0);
    assert_int_equal(finish(wait), 0);
    closed(async_watch_close(&watch));
    assert_false(fcntl(fds[0], F_GETFL) & O_NONBLOCK);
    assert_int_equal(close(fds[0]), 0);
}

TEST(a_watch_waits_for_room_and_outlives_the_owners_descriptor) {
    assert_int_equal(async_unix_pair(&left, &right), 0);
    assert_int_equal(async_watch_init(&watch, async_unix_descriptor(&left)), 0);
    async_write_t write;
    size_t unread = block_a_write(&left.stream, async_unix_descriptor(&left), &write);
    assert_int_equal(finish_dropping(&write.future), ASYNC_ECANCELED);
    closed(async_unix_close(&left));

    async_watch_wait_t writable = async_watch_writable(&watch);
    async_watch_wait_t readable = async_watch_readable(&watch);
    assert_pending(writable, hand);
    assert_pending(readable, hand);
    while (unread > 0) unread -= read_some(&right.stream);
    assert_int_equal(finish(writable), 0);

    async_read_t read = async_read(&right.stream, buffer, 1);
    assert_pending(read, hand);
    async_close_t close = async_watch_close(&watch);
    assert_pending(close, hand);
    assert_int_equal(finish(readable), ASYNC_ECLOSED);
    assert_int_equal(finish(close), 0);
    assert_int_equal(finish(read), 0);
    assert_int_equal(read.out, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        POSIX_TEST(a_dropped_unix_accept_takes_no_connection),
        POSIX_TEST(a_dropped_unix_connect_leaves_nothing_open),
        POSIX_TEST(bad_paths_have_their_own_errors),
        POSIX_TEST(a_connect_waits_for_room_in_the_backlog),
        POSIX_TEST(a_unix_pair_half_closes_and_then_breaks),
        POSIX_TEST(only_a_stream_socket_is_adopted),
        POSIX_TEST(an_adopted_listener_accepts_connections_that_have_descriptors),
        POSIX_TEST(a_udp_socket_and_a_unix_listener_are_adopted),
        POSIX_TEST(a_dropped_pipe_read_consumes_nothing_and_the_end_follows),
        POSIX_TEST(a_dropped_vectored_write_reports_what_it_wrote),
        POSIX_TEST(closing_a_full_pipes_reader_wakes_its_writer),
        POSIX_TEST(a_broken_pipe_leaves_the_programs_own_sigpipe_as_it_was),
        POSIX_TEST(a_vanished_peer_wakes_the_reader_and_the_writer),
        POSIX_TEST(a_folder_is_no_pipe),
        POSIX_TEST(a_watch_is_level_triggered_and_changes_nothing),
        POSIX_TEST(a_watch_waits_for_room_and_outlives_the_owners_descriptor),
    };
    if (signal(SIGPIPE, SIG_DFL) == SIG_ERR || !mkdtemp(folder)) return 1;
    (void)snprintf(path, sizeof path, "%s/socket", folder);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return rmdir(folder) ? 1 : failures;
}
