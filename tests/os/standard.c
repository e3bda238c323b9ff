/* SPDX-License-Identifier: MIT */
/* Each kind of standard stream, put in place as descriptor 0, which the test runner does not use.
 */
#include "../net/fixture.h"
#include "pooled.h"
#include <errno.h>
#include <fcntl.h>
#include <libasync/standard.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static async_standard_t standard;
static char buffer[1 << 16];
static int flags_before;

static void expect_as_found(void) {
    assert_int_equal(fcntl(0, F_GETFL), flags_before);
    assert_int_equal(fcntl(0, F_GETFD), 0);
}

static void open_on(int fd) {
    assert_int_equal(dup2(fd, 0), 0);
    close(fd);
    flags_before = fcntl(0, F_GETFL);
    assert_int_equal(async_standard_open(&standard, 0), 0);
    expect_as_found();
}

static void close_standard(void) {
    expect_as_found();
    async_close_t closing = async_close(&standard);
    assert_int_equal(net_block_on(&closing.future), 0);
    expect_as_found();
}

static void expect_input(const char *text) {
    async_read_t reading = async_read(&standard.stream, buffer, *text ? strlen(text) : 1);
    assert_int_equal(net_block_on(&reading.future), 0);
    assert_int_equal(reading.out, strlen(text));
    assert_memory_equal(buffer, text, reading.out);
}

static int put(const char *text) {
    async_write_all_t writing = async_write_all(&standard.stream, text, strlen(text));
    return net_block_on(&writing.future);
}

static void expect_plainly(int fd, const char *text) {
    assert_int_equal(read(fd, buffer, sizeof buffer), strlen(text));
    assert_memory_equal(buffer, text, strlen(text));
}

/* Each of these gives our end, and the peer's. */
typedef void pair_t(int fds[2]);

static void a_pipe(int fds[2]) { assert_int_equal(pipe(fds), 0); }

static void a_pipe_backwards(int fds[2]) {
    int made[2];
    a_pipe(made);
    fds[0] = made[1], fds[1] = made[0];
}

static void a_socket(int fds[2]) { assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, fds), 0); }

static void a_terminal(int fds[2]) {
    fds[1] = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(fds[1] >= 0 && grantpt(fds[1]) == 0 && unlockpt(fds[1]) == 0);
    fds[0] = open(ptsname(fds[1]), O_RDWR | O_NOCTTY);
    assert_true(fds[0] >= 0);
}

/* No system can open this side again, so it takes the way of another user's pipe. */
static void a_master(int fds[2]) {
    int made[2];
    a_terminal(made);
    fds[0] = made[1], fds[1] = made[0];
}

static int open_pair(pair_t *make) {
    int fds[2];
    make(fds);
    open_on(fds[0]);
    return fds[1];
}

TEST(a_read_that_timed_out_holds_no_thread_and_eats_no_key) {
    pair_t *const kinds[] = {a_pipe, a_terminal, a_socket, a_master};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        int fds[2];
        kinds[i](fds);
        assert_int_equal(net_setup(NULL), 0);
        open_on(dup(fds[0]));
        const char *key = kinds[i] == a_terminal ? "k\n" : "k";
        async_read_t reading = async_read(&standard.stream, buffer, sizeof buffer);
        async_timeout_t timeout = async_timeout(ASYNC_MS(1), &reading.future);
        assert_int_equal(net_block_on(&timeout.future), ASYNC_ETIMEDOUT);
        close_standard();
        assert_int_equal(net_teardown(NULL), 0);
        assert_int_equal(write(fds[1], key, strlen(key)), strlen(key));
        expect_plainly(0, key);
        close(fds[0]);
        close(fds[1]);
    }
}

TEST(a_waiting_read_gets_what_comes_and_then_the_end) {
    pair_t *const kinds[] = {a_pipe, a_terminal, a_socket};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        int peer = open_pair(kinds[i]);
        async_read_t reading = async_read(&standard.stream, buffer, sizeof buffer);
        assert_int_equal(async_future_poll(&reading.future, hand), ASYNC_PENDING);
        expect_as_found();
        assert_int_equal(write(peer, "one\n", 4), 4);
        assert_int_equal(finish(reading), 0);
        assert_int_equal(reading.out, 4);
        close(peer);
        expect_input("");
        close_standard();
    }
}

TEST(a_full_output_waits_and_stays_blocking_for_others) {
    pair_t *const kinds[] = {a_pipe_backwards, a_terminal, a_socket};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        int peer = open_pair(kinds[i]);
#ifdef __linux__
        int own_flags = fcntl((int)async_pipe_descriptor(&standard.pipe_), F_GETFL);
        assert_int_equal((own_flags & O_NONBLOCK) != 0, kinds[i] != a_socket); /* it was reopened */
#endif
        assert_int_equal(put("hello"), 0);
        expect_plainly(peer, "hello");
        async_write_t writing;
        do {
            hand->budget = 1;
            writing = async_write(&standard.stream, buffer, sizeof buffer);
        } while (async_future_poll(&writing.future, hand) == ASYNC_READY && !writing.error);
        expect_as_found();
        assert_int_equal(finish_dropping(&writing.future), ASYNC_ECANCELED);
        close(peer);
        int error = put("nobody");
        assert_true(error == ASYNC_EPIPE || error == ASYNC_ECONNRESET);
        close_standard();
    }
}

TEST(a_fifo_whose_writer_has_left_ends) {
    char path[64];
    (void)snprintf(path, sizeof path, "standard-%ld.fifo", (long)getpid());
    assert_int_equal(mkfifo(path, 0600), 0);
    int reader = open(path, O_RDONLY | O_NONBLOCK), writer = open(path, O_WRONLY);
    unlink(path);
    assert_int_equal(write(writer, "last", 4), 4);
    close(writer);
    open_on(reader);
    expect_input("last");
    expect_input("");
    close_standard();
}

static int file_with(const char *text) {
    char path[] = "standard-XXXXXX";
    int fd = mkstemp(path);
    unlink(path);
    assert_int_equal(write(fd, text, strlen(text)), strlen(text));
    return fd;
}

TEST(a_file_is_read_from_its_offset_and_no_further_than_asked) {
    lend_pool(&runtime);
    open_on(file_with("one two three"));
    assert_int_equal(lseek(0, 4, SEEK_SET), 4);
    expect_input("two ");
    close_standard();
    expect_plainly(0, "three");
    close_lent_pool();
}

TEST(a_file_takes_turns_with_plain_writes) {
    lend_pool(&runtime);
    open_on(file_with("a"));
    assert_int_equal(put("b"), 0);
    assert_int_equal(write(0, "c", 1), 1);
    assert_int_equal(put("d"), 0);
    close_standard();
    assert_int_equal(lseek(0, 0, SEEK_CUR), 4);
    assert_int_equal(lseek(0, 0, SEEK_SET), 0);
    expect_plainly(0, "abcd");
    close_lent_pool();
}

TEST(the_null_device_is_empty_and_takes_everything) {
    open_on(open("/dev/null", O_RDWR));
    expect_input("");
    assert_int_equal(put("gone"), 0);
    close_standard();
}

TEST(output_and_error_open_and_the_rest_is_refused) {
    for (int number = 1; number <= 2; number++) {
        int flags = fcntl(number, F_GETFL);
        assert_int_equal(async_standard_open(&standard, number), 0);
        close_standard();
        assert_int_equal(fcntl(number, F_GETFL), flags);
    }
    assert_int_equal(async_standard_open(&standard, 3), ASYNC_EINVAL);
    assert_int_equal(async_standard_open(&standard, -1), ASYNC_EINVAL);
    close(0);
    assert_int_equal(async_standard_open(&standard, 0), ASYNC_EOS(EBADF));
    assert_int_equal(open(".", O_RDONLY), 0);
    assert_int_equal(async_standard_open(&standard, 0), ASYNC_EISDIR);
    assert_int_equal(put("closed"), ASYNC_ECLOSED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_read_that_timed_out_holds_no_thread_and_eats_no_key),
        NET_TEST(a_waiting_read_gets_what_comes_and_then_the_end),
        NET_TEST(a_full_output_waits_and_stays_blocking_for_others),
        NET_TEST(a_fifo_whose_writer_has_left_ends),
        NET_TEST(a_file_is_read_from_its_offset_and_no_further_than_asked),
        NET_TEST(a_file_takes_turns_with_plain_writes),
        NET_TEST(the_null_device_is_empty_and_takes_everything),
        NET_TEST(output_and_error_open_and_the_rest_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
