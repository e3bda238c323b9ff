/* SPDX-License-Identifier: MIT */
/* The library's code for macOS, against the quirks that the double stages. A SIGPIPE would end the
 * program. */
#include "pipes.h"
#include "system.h"
#include <errno.h>
#include <fcntl.h>
#include <libasync/internal/system_error.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/event.h>
#include <sys/resource.h>

static char buffer[16];

/* A socket that holds "last" from a peer that has closed. */
static int abandoned_socket(void) {
    int fds[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, fds), 0);
    assert_int_equal(write(fds[1], "last", 4), 4);
    assert_int_equal(close(fds[1]), 0);
    return fds[0];
}

static void expect_last_words(async_stream_t *stream) {
    async_read_t read = async_read(stream, buffer, sizeof buffer);
    assert_int_equal(finish(read), 0);
    assert_int_equal(read.out, 4);
    assert_memory_equal(buffer, "last", 4);
    async_write_t write = async_write(stream, "x", 1);
    assert_int_equal(finish(write), ASYNC_EPIPE);
}

static void close_unix(async_unix_t *local) {
    async_close_t closing = async_unix_close(local);
    assert_int_equal(finish(closing), 0);
}

/* Each test removes its file as soon as it can. */
static const char *fresh_path(void) {
    static char path[64];
    snprintf(path, sizeof path, "/tmp/libasync-macos-XXXXXX");
    assert_int_equal(close(mkstemp(path)), 0);
    assert_int_equal(unlink(path), 0);
    return path;
}

TEST(a_socket_whose_peer_has_closed_is_adopted_with_its_bytes) {
    async_unix_t local;
    async_pipe_t pipe;
    assert_int_equal(async_unix_adopt(&local, abandoned_socket()), 0);
    expect_last_words(&local.stream);
    close_unix(&local);
    assert_int_equal(async_pipe_adopt(&pipe, abandoned_socket()), 0);
    expect_last_words(&pipe.stream);
    close_pipe(&pipe);
}

TEST(a_client_that_has_closed_is_accepted_with_its_bytes) {
    async_unix_listener_t local;
    const char *path = fresh_path();
    assert_int_equal(async_unix_listen(&local, hand->reactor, path, NULL), 0);
    async_unix_connect_t connect = async_unix_connect(path);
    assert_int_equal(finish(connect), 0);
    assert_int_equal(unlink(path), 0);
    async_unix_t end = async_unix_take(&connect.out);
    assert_int_equal(write((int)async_unix_descriptor(&end), "last", 4), 4);
    close_unix(&end);

    async_unix_accept_t accept = async_unix_accept(&local);
    assert_ready(accept, hand, 0);
    end = async_unix_take(&accept.out);
    expect_last_words(&end.stream);
    close_unix(&end);
    async_close_t closing = async_unix_listener_close(&local);
    assert_int_equal(finish(closing), 0);
}

TEST(an_accept_with_no_free_descriptor_leaves_the_client_waiting) {
    struct rlimit limit;
    async_tcp_connect_t connect = async_tcp_connect(listener_address, NULL);
    assert_int_equal(finish(connect), 0);
    client = async_tcp_take(&connect.out);
    send_text(&client, "patient");

    int lowest_free = dup(STDERR_FILENO);
    assert_int_equal(close(lowest_free), 0);
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_int_equal(
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)lowest_free, limit.rlim_max}), 0);
    async_tcp_accept_t accept = async_tcp_accept(&listener);
    int error = finish(accept);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_int_equal(error, async__error_from_system(EMFILE));

    accept = async_tcp_accept(&listener);
    assert_int_equal(finish(accept), 0);
    server = async_tcp_take(&accept.out);
    expect_text(&server, "patient");
}

static void open_fifo(int *reader, int *writer) {
    const char *path = fresh_path();
    assert_int_equal(mkfifo(path, 0600), 0);
    *reader = open(path, O_RDONLY | O_NONBLOCK);
    *writer = open(path, O_WRONLY | O_NONBLOCK);
    assert_int_equal(unlink(path), 0);
    assert_true(*reader >= 0 && *writer >= 0);
}

TEST(a_fifos_reader_sees_the_end) {
    async_pipe_t pipe;
    int reader, writer;
    open_fifo(&reader, &writer);
    assert_int_equal(async_pipe_adopt(&pipe, reader), 0);
    async_read_t read = async_read(&pipe.stream, buffer, 1);
    assert_pending(read, hand);
    /* A check that finds the writer still there must not be the last. */
    assert_int_equal(async_park_wait(&net_timers->park, ASYNC_FOREVER), 0);
    assert_pending(read, hand);
    assert_int_equal(close(writer), 0);
    assert_int_equal(finish(read), 0);
    assert_int_equal(read.out, 0);
    close_pipe(&pipe);
}

TEST(a_fifos_blocked_writer_sees_the_reader_go) {
    async_pipe_t pipe;
    int reader, writer;
    open_fifo(&reader, &writer);
    assert_int_equal(async_pipe_adopt(&pipe, writer), 0);
    expect_blocked_write_to_fail(&pipe, reader);
}

TEST(a_watch_sees_the_end_of_a_fifo) {
    async_watch_t watch;
    int reader, writer;
    open_fifo(&reader, &writer);
    assert_int_equal(async_watch_init(&watch, reader), 0);
    async_watch_wait_t readable = async_watch_readable(&watch);
    assert_pending(readable, hand);
    assert_int_equal(close(writer), 0);
    assert_int_equal(finish(readable), 0);
    async_close_t closing = async_watch_close(&watch);
    assert_int_equal(finish(closing), 0);
    assert_int_equal(close(reader), 0);
}

/* How many filters a waiting read of `fd` has. A close must leave none. */
static int count_readers_filters(int fd) {
    async_pipe_t pipe;
    assert_int_equal(async_pipe_adopt(&pipe, fd), 0);
    async_read_t read = async_read(&pipe.stream, buffer, 1);
    assert_pending(read, hand);
    int count = kqueue_double_filter_count((int)runtime.reactor.fd_);
    assert_int_equal(finish_dropping(&read.future), ASYNC_ECANCELED);
    close_pipe(&pipe);
    assert_int_equal(kqueue_double_filter_count((int)runtime.reactor.fd_), 0);
    return count;
}

TEST(only_a_named_fifo_has_a_timer_and_a_close_removes_it) {
    int fds[2];
    only_on("kqueue", "it counts filters");
    assert_int_equal(pipe(fds), 0);
    assert_int_equal(count_readers_filters(fds[0]), 1);
    assert_int_equal(close(fds[1]), 0);
    open_fifo(&fds[0], &fds[1]);
    assert_int_equal(count_readers_filters(fds[0]), 2);
    assert_int_equal(close(fds[1]), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(a_socket_whose_peer_has_closed_is_adopted_with_its_bytes),
        NET_TEST(a_client_that_has_closed_is_accepted_with_its_bytes),
        NET_TEST(an_accept_with_no_free_descriptor_leaves_the_client_waiting),
        NET_TEST(a_fifos_reader_sees_the_end),
        NET_TEST(a_fifos_blocked_writer_sees_the_reader_go),
        NET_TEST(a_watch_sees_the_end_of_a_fifo),
        NET_TEST(only_a_named_fifo_has_a_timer_and_a_close_removes_it),
    };
    double_system = DOUBLE_MACOS;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
