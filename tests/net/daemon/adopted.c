/* SPDX-License-Identifier: MIT */
/* Each kind of descriptor that a shell, a terminal emulator or a supervisor hands over. */
#include "fixture.h"
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/eventfd.h>
#endif

static async_pipe_t in, out;
static char buffer[4096];

static void adopt(async_pipe_t *pipe, int fd) { assert_int_equal(async_pipe_adopt(pipe, fd), 0); }

static void close_pipe(async_pipe_t *pipe) {
    async_close_t closing = async_pipe_close(pipe);
    assert_int_equal(finish(closing), 0);
}

static size_t read_some(async_pipe_t *pipe) {
    async_read_t reading = async_read(&pipe->stream, buffer, sizeof buffer);
    assert_int_equal(finish(reading), 0);
    return reading.out;
}

static int write_some(async_pipe_t *pipe, size_t size) {
    async_write_all_t writing = async_write_all(&pipe->stream, buffer, size);
    return finish(writing);
}

static void expect_no_input(async_pipe_t *pipe) {
    async_read_t reading = async_read(&pipe->stream, buffer, sizeof buffer);
    assert_int_equal(async_future_poll(&reading.future, hand), ASYNC_PENDING);
    assert_int_equal(finish_dropping(&reading.future), ASYNC_ECANCELED);
}

static bool blocks(int fd) { return !(fcntl(fd, F_GETFL) & O_NONBLOCK); }

static void open_terminal(int *master, int *slave) {
    *master = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(*master >= 0 && grantpt(*master) == 0 && unlockpt(*master) == 0);
    *slave = open(ptsname(*master), O_RDWR | O_NOCTTY);
    assert_true(*slave >= 0);
}

static void expect_always_ready(int fd) {
    async_watch_t watch;
    assert_int_equal(async_watch_init(&watch, fd), 0);
    for (int i = 0; i < 4; i++) {
        async_watch_wait_t wait =
            i % 2 ? async_watch_readable(&watch) : async_watch_writable(&watch);
        assert_int_equal(finish(wait), 0);
    }
    async_close_t closing = async_watch_close(&watch);
    assert_int_equal(finish(closing), 0);
}

TEST(the_null_and_zero_devices_are_always_ready) {
    adopt(&in, open("/dev/zero", O_RDONLY));
    adopt(&out, open("/dev/null", O_RDWR));
    for (int i = 0; i < 2; i++) {
        assert_int_equal(read_some(&in), sizeof buffer);
        assert_int_equal(read_some(&out), 0);
        assert_int_equal(write_some(&out, 3), 0);
    }
    expect_always_ready((int)async_pipe_descriptor(&out));
    close_pipe(&in);
    close_pipe(&out);
}

TEST(a_file_is_written_and_read_to_its_end) {
    char path[] = "/tmp/libasync-file-XXXXXX";
    int fd = mkstemp(path);
    adopt(&out, fd);
    adopt(&in, open(path, O_RDONLY));
    assert_int_equal(unlink(path), 0);
    assert_true(blocks(fd));
    assert_int_equal(write_some(&out, 5), 0);
    assert_int_equal(read_some(&in), 5);
    assert_int_equal(read_some(&in), 0);
    expect_always_ready(fd);
    close_pipe(&in);
    close_pipe(&out);
}

TEST(a_socket_is_read_to_its_end) {
    int fds[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, fds), 0);
    adopt(&in, fds[0]);
    adopt(&out, fds[1]);
    expect_no_input(&in);
    assert_int_equal(write_some(&out, 5), 0);
    close_pipe(&out);
    assert_int_equal(read_some(&in), 5);
    assert_int_equal(read_some(&in), 0);
    assert_int_equal(write_some(&in, 1), ASYNC_EPIPE);
    close_pipe(&in);
}

TEST(a_hang_up_ends_either_side_of_a_terminal) {
    for (int side = 0; side < 2; side++) {
        int fds[2], error = 0;
        open_terminal(&fds[0], &fds[1]);
        adopt(&in, fds[side]);
        assert_int_equal(write(fds[!side], "hi\n", 3), 3);
        assert_true(read_some(&in) >= 2);
        assert_int_equal(close(fds[!side]), 0);
        while (read_some(&in) > 0) {
        }
        for (size_t i = 0; i < sizeof buffer; i++) buffer[i] = '\n';
        for (int i = 0; i < 1000 && !error; i++) error = write_some(&in, sizeof buffer);
        assert_int_equal(error, ASYNC_EPIPE);
        close_pipe(&in);
    }
}

TEST(pipes_that_share_a_terminal_close_in_any_order) {
    int master, shell;
    open_terminal(&master, &shell);
    for (size_t order = 0; order < 6; order++) {
        async_pipe_t pipes[3];
        size_t first = order / 2, step = 1 + order % 2;
        for (size_t i = 0; i < 3; i++) adopt(&pipes[i], dup(shell));
        for (size_t i = 0; i < 3; i++) {
            async_pipe_t *pipe = &pipes[(first + i * step) % 3];
            expect_no_input(pipe);
            assert_false(blocks(shell));
            close_pipe(pipe);
        }
        assert_true(blocks(shell));
    }
    assert_int_equal(fcntl(shell, F_SETFL, O_NONBLOCK), 0);
    adopt(&in, dup(shell));
    close_pipe(&in);
    assert_false(blocks(shell));
    assert_int_equal(close(shell) | close(master), 0);
}

TEST(only_a_standard_descriptor_outlives_an_exec) {
    int fds[2], saved = dup(STDIN_FILENO);
    async_unix_t local;
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, fds), 0);
    adopt(&in, dup2(fds[0], STDIN_FILENO));
    adopt(&out, fds[0]);
    assert_int_equal(async_unix_adopt(&local, fds[1]), 0);
    assert_int_equal(fcntl(STDIN_FILENO, F_GETFD), 0);
    assert_int_equal(fcntl(fds[0], F_GETFD), FD_CLOEXEC);
    assert_int_equal(fcntl(fds[1], F_GETFD), FD_CLOEXEC);
    close_pipe(&in);
    close_pipe(&out);
    async_close_t closing = async_unix_close(&local);
    assert_int_equal(finish(closing), 0);
    assert_int_equal(dup2(saved, STDIN_FILENO) | close(saved), 0);
}

#ifdef __linux__
TEST(a_fifo_waits_for_its_first_writer) {
    char path[] = "/tmp/libasync-fifo-XXXXXX";
    assert_int_equal(close(mkstemp(path)) | unlink(path), 0);
    for (size_t size = 0; size < 2; size++) {
        assert_int_equal(mkfifo(path, 0600), 0);
        adopt(&in, open(path, O_RDONLY | O_NONBLOCK));
        async_read_t reading = async_read(&in.stream, buffer, sizeof buffer);
        assert_int_equal(async_future_poll(&reading.future, hand), ASYNC_PENDING);
        int writer = open(path, O_WRONLY);
        assert_int_equal(write(writer, "x", size), size);
        assert_int_equal(close(writer) | unlink(path), 0);
        assert_int_equal(finish(reading), 0);
        assert_int_equal(reading.out, size);
        assert_int_equal(read_some(&in), 0);
        close_pipe(&in);
    }
}

TEST(an_event_descriptor_gives_its_count) {
    int fd = eventfd(0, 0);
    adopt(&in, fd);
    for (int i = 0; i < 2; i++) {
        expect_no_input(&in);
        assert_int_equal(eventfd_write(fd, 7), 0);
        assert_int_equal(read_some(&in), sizeof(eventfd_t));
    }
    close_pipe(&in);
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(the_null_and_zero_devices_are_always_ready),
        NET_TEST(a_file_is_written_and_read_to_its_end),
        NET_TEST(a_socket_is_read_to_its_end),
        NET_TEST(a_hang_up_ends_either_side_of_a_terminal),
        NET_TEST(pipes_that_share_a_terminal_close_in_any_order),
        NET_TEST(only_a_standard_descriptor_outlives_an_exec),
#ifdef __linux__
        NET_TEST(a_fifo_waits_for_its_first_writer),
        NET_TEST(an_event_descriptor_gives_its_count),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
