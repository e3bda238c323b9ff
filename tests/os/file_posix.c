/* SPDX-License-Identifier: MIT */
/* Full disks, failed calls, and files that are not what they seem. */
#include "file_fixture.h"
#include <errno.h>
#include <sys/resource.h>
#include <sys/stat.h>

static void need(const char *name) {
    if (access(name, R_OK) == 0) return;
    print_message("this system has no %s\n", name);
    skip();
}

TEST(a_full_device_accepts_nothing) {
    need("/dev/full");
    open_file("/dev/full", WRITE);
    for (int i = 0; i < 2; i++) {
        expect(ASYNC_ENOSPC, async_write_all(&file.stream, "abc", 3));
        assert_int_equal(ASYNC_AS(op, async_write_all_t).out, 0);
        expect(0, async_flush(&file.stream));
    }
    expect(ASYNC_ENOTSUP, async_file_sync(&file));
}

/* SIGXFSZ keeps its default action, which would end the test. */
TEST(a_size_limit_gives_an_exact_count_and_the_error) {
    open_file(path, WRITE | CREATE);
    struct rlimit old;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &old), 0);
    async_write_all_t write = async_write_all(&file.stream, "abcdefgh", 8);
    async_file_write_at_t write_at = async_file_write_at(&file, "XYZ", 3, 3);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){5, old.rlim_max}), 0);
    (void)finish(write);
    (void)finish(write_at);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &old), 0);
    assert_int_equal(write.error, async_error_from_errno(EFBIG));
    assert_int_equal(write.out, 5);
    assert_int_equal(write_at.error, write.error);
    assert_int_equal(write_at.out, 2);
    for (int i = 0; i < 2; i++) expect(0, async_flush(&file.stream));
    expect(0, async_file_sync(&file));
    expect(0, async_close(&file));
    expect_contents("abcXY");
}

/* The descriptor is taken away for one sync, to make that fail. */
TEST(a_failed_sync_fails_each_later_one_and_the_close) {
    open_file(path, WRITE | CREATE);
    int fd = (int)async_file_descriptor(&file), copy = dup(fd);
    int error = async_error_from_errno(EBADF);
    close(fd);
    expect(error, async_file_sync(&file));
    assert_int_equal(dup2(copy, fd), fd);
    close(copy);
    expect(error, async_file_sync(&file));
    expect(error, async_close(&file));
}

TEST(a_close_reports_the_systems_error) {
    open_file(path, WRITE | CREATE);
    close((int)async_file_descriptor(&file));
    expect(async_error_from_errno(EBADF), async_close(&file));
}

static void expect_lines_unlike_its_size(const char *name) {
    need(name);
    open_file(name, READ);
    char piece[100], last = 0;
    uint64_t total = 0;
    for (size_t count = 1; count > 0; total += count) {
        expect(0, async_read(&file.stream, piece, sizeof piece));
        count = ASYNC_AS(op, async_read_t).out;
        if (count > 0) last = piece[count - 1];
    }
    assert_int_equal(last, '\n');
    expect(0, async_file_size(&file));
    assert_int_not_equal(ASYNC_AS(op, async_file_size_t).out, total);
}

TEST(a_proc_file_is_read_to_its_end) { expect_lines_unlike_its_size("/proc/self/status"); }

TEST(a_sys_file_is_read_to_its_end) { expect_lines_unlike_its_size("/sys/class/net/lo/mtu"); }

/* The pool stays stalled, so none of this can have used it. */
static void expect_no_thread_is_held(int peer) {
    disk_stall();
    char got;
    async_read_t read = async_read(&file.stream, &got, 1);
    async_timeout_t limit = async_timeout(ASYNC_MS(1), &read.future);
    assert_int_equal(finish(limit), ASYNC_ETIMEDOUT);
    assert_int_equal(write(peer, "ab\n", 3), 3);
    expect_read("ab\n");
    expect(ASYNC_ENOTSUP, async_file_seek(&file, 0, ASYNC_SEEK_START));
}

TEST(a_fifo_holds_no_thread) {
    assert_int_equal(mkfifo(path, 0600), 0);
    expect(ASYNC_EPIPE, async_file_open(&file, path, WRITE, 0));
    open_file(path, READ);
    int writer = open(path, O_WRONLY);
    expect_no_thread_is_held(writer);
    close(writer);
    expect_read("");
    expect(0, async_close(&file));
    expect(ASYNC_ECLOSED, async_file_size(&file));
    assert_int_equal(async_file_descriptor(&file), -1);
}

TEST(a_terminal_holds_no_thread) {
    int master = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0);
    open_file(ptsname(master), READ | WRITE); /* NOLINT(concurrency-mt-unsafe): one caller */
    expect_out(1, async_write(&file.stream, "?", 1));
    char got;
    assert_int_equal(read(master, &got, 1), 1);
    assert_int_equal(got, '?');
    expect_no_thread_is_held(master);
    expect(0, async_close(&file));
    close(master);
}

TEST(a_new_file_has_its_permissions_and_is_private) {
    expect(0, async_file_open(&file, path, WRITE | CREATE, 0600));
    int fd = (int)async_file_descriptor(&file);
    struct stat status;
    assert_int_equal(fstat(fd, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    assert_int_equal(fcntl(fd, F_GETFD), FD_CLOEXEC);
    assert_false(fcntl(fd, F_GETFL) & O_NONBLOCK);
}

TEST(permissions_of_zero_are_the_usual_ones) {
    mode_t mask = umask(027);
    expect(0, async_file_open(&file, path, WRITE | CREATE, 0));
    umask(mask);
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0640);
}

TEST(the_close_puts_a_dropped_read_back_for_those_who_share_the_position) {
    put_contents("abcd");
    int fd = open(path, O_RDONLY);
    assert_int_equal(async_file_adopt(&file, dup(fd)), 0);
    expect_read("a");
    char got[2];
    async_read_t read = async_read(&file.stream, got, 2);
    assert_pending(read, hand());
    disk_resume();
    assert_dropped(read, hand(), ASYNC_ECANCELED);
    expect(0, async_close(&file));
    assert_int_equal(lseek(fd, 0, SEEK_CUR), 1);
    close(fd);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FILE_TEST(a_full_device_accepts_nothing),
        FILE_TEST(a_size_limit_gives_an_exact_count_and_the_error),
        FILE_TEST(a_failed_sync_fails_each_later_one_and_the_close),
        FILE_TEST(a_close_reports_the_systems_error),
        FILE_TEST(a_proc_file_is_read_to_its_end),
        FILE_TEST(a_sys_file_is_read_to_its_end),
        FILE_TEST(a_fifo_holds_no_thread),
        FILE_TEST(a_terminal_holds_no_thread),
        FILE_TEST(a_new_file_has_its_permissions_and_is_private),
        FILE_TEST(permissions_of_zero_are_the_usual_ones),
        FILE_TEST(the_close_puts_a_dropped_read_back_for_those_who_share_the_position),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
