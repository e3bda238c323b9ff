/* SPDX-License-Identifier: MIT */
/* Files, on every system. */
#include "file_fixture.h"
#include <libasync/internal/port.h>

#ifdef _WIN32
#define NULL_DEVICE "NUL"
#else
#define NULL_DEVICE "/dev/null"
#endif

TEST(the_stream_reads_and_writes_at_the_position) {
    open_file(path, READ | WRITE | CREATE);
    expect_out(6, async_write_all(&file.stream, "abcdef", 6));
    expect(0, async_flush(&file.stream));
    expect_out(2, async_file_seek(&file, -4, ASYNC_SEEK_END));
    expect_read("cd");
    expect_out(1, async_write(&file.stream, "E", 1));
    expect_out(3, async_file_seek(&file, -2, ASYNC_SEEK_CURRENT));
    expect(ASYNC_EINVAL, async_file_seek(&file, -1, ASYNC_SEEK_START));
    expect(ASYNC_EINVAL, async_file_seek(&file, 0, (async_seek_from_t)256));
    expect_read("dEf");
    expect_read("");
    expect(0, async_file_sync(&file));
    expect_contents("abcdEf");
}

TEST(offsets_and_truncation_leave_the_position) {
    char got[8] = "";
    put_contents("abcdef");
    open_file(path, READ | WRITE);
    expect_read("a");
    expect_out(3, async_file_write_at(&file, "XYZ", 3, 5));
    expect_out(4, async_file_read_at(&file, got, 7, 4));
    assert_string_equal(got, "eXYZ");
    expect_out(0, async_file_read_at(&file, got, 7, 100));
    expect(ASYNC_EINVAL, async_file_read_at(&file, got, 7, INT64_MAX));
    expect(ASYNC_EINVAL, async_file_write_at(&file, got, 1, UINT64_MAX));
    expect(ASYNC_EINVAL, async_file_truncate(&file, UINT64_MAX));
    expect(0, async_file_truncate(&file, 3));
    expect_out(3, async_file_size(&file));
    expect_read("bc");
}

TEST(flags_append_truncate_and_exclude) {
    open_file(path, WRITE | CREATE | ASYNC_FILE_EXCLUSIVE);
    expect_out(3, async_write(&file.stream, "abc", 3));
    expect(0, async_close(&file));
    expect(ASYNC_EEXIST, async_file_open(&file, path, WRITE | CREATE | ASYNC_FILE_EXCLUSIVE, 0666));
    open_file(path, READ | WRITE | CREATE | ASYNC_FILE_APPEND);
    expect_read("a");
    expect(0, async_file_truncate(&file, 2));
    expect_out(1, async_write(&file.stream, "d", 1));
    expect(ASYNC_EINVAL, async_file_write_at(&file, "x", 1, 0));
    expect(0, async_close(&file));
    expect_contents("abd");
    open_file(path, WRITE | ASYNC_FILE_TRUNCATE);
    expect_contents("");
}

TEST(a_failed_open_says_why_and_leaves_the_file_closed) {
    static const unsigned senseless[] = {0,
                                         CREATE,
                                         READ | ASYNC_FILE_TRUNCATE,
                                         READ | ASYNC_FILE_APPEND,
                                         WRITE | ASYNC_FILE_EXCLUSIVE,
                                         READ | 64};
    memset(&file, 0xA5, sizeof file);
    expect(ASYNC_ENOENT, async_file_open(&file, path, READ, 0));
    assert_int_equal(async_file_descriptor(&file), -1);
    expect(ASYNC_ECLOSED, async_file_size(&file));
    expect(ASYNC_ENOENT, async_file_open(&file, "", READ, 0));
    expect(ASYNC_ENOENT, async_file_open(&file, "no-such-folder/file", WRITE | CREATE, 0666));
    expect(ASYNC_EISDIR, async_file_open(&file, ".", READ, 0));
    expect(ASYNC_EISDIR, async_file_open(&file, ".", WRITE, 0));
    expect(ASYNC_EINVAL, async_file_open(&file, NULL, READ, 0));
    for (size_t i = 0; i < COUNT_OF(senseless); i++)
        expect(ASYNC_EINVAL, async_file_open(&file, path, senseless[i], 0666));
    assert_int_not_equal(async_file_adopt(&file, -1), 0);
}

TEST(a_name_is_utf8) {
    char name[80];
    (void)snprintf(name, sizeof name, "%s-\xC3\xA9\xE2\x82\xAC", path);
    open_file(name, WRITE | CREATE);
    expect(0, async_close(&file));
#ifdef _WIN32
    wchar_t wide[80];
    (void)_snwprintf(wide, COUNT_OF(wide), L"file-test-%d-\u00E9\u20AC", (int)getpid());
    assert_int_equal(_wremove(wide), 0);
#else
    assert_int_equal(remove(name), 0);
#endif
}

TEST(the_null_device_takes_all_and_gives_nothing) {
    open_file(NULL_DEVICE, READ | WRITE | CREATE | ASYNC_FILE_TRUNCATE);
    expect_out(3, async_write(&file.stream, "abc", 3));
    expect_read("");
}

TEST(with_no_pool_only_the_close_works) {
    async_context_t bare = async_context(async_waker_noop());
    async_file_open_t opening = async_file_open(&file, path, WRITE | CREATE, 0666);
    assert_ready(opening, &bare, ASYNC_ENOPOOL);
    open_file(path, WRITE | CREATE);
    async_write_t write = async_write(&file.stream, "a", 1);
    assert_ready(write, &bare, ASYNC_ENOPOOL);
    async_close_t close = async_close(&file);
    assert_ready(close, &bare, 0);
    assert_int_equal(async_file_descriptor(&file), -1);
}

TEST(a_write_is_ready_only_when_the_system_has_it) {
    open_file(path, WRITE | CREATE);
    disk_stall();
    async_write_t write = async_write(&file.stream, "abc", 3);
    assert_pending(write, hand());
    assert_pending(write, hand());
    expect(ASYNC_EBUSY, async_write(&file.stream, "x", 1));
    expect_contents("");
    disk_resume();
    assert_ready(write, hand(), 0);
    expect_contents("abc");
}

TEST(a_close_waits_for_work_in_flight_even_if_dropped) {
    for (int dropped = 0; dropped < 2; dropped++) {
        open_file(path, WRITE | CREATE | ASYNC_FILE_TRUNCATE);
        disk_stall();
        async_write_t write = async_write(&file.stream, "abc", 3);
        async_file_write_at_t write_at = async_file_write_at(&file, "d", 1, 3);
        async_close_t close = async_close(&file);
        assert_pending(write, hand());
        assert_pending(write_at, hand());
        if (dropped)
            assert_drop_pending(close, hand());
        else
            assert_pending(close, hand());
        expect(ASYNC_ECLOSED, async_file_sync(&file));
        expect(ASYNC_EBUSY, async_close(&file));
        disk_resume();
        assert_ready(write, hand(), 0);
        assert_drop_pending(close, hand());
        assert_ready(write_at, hand(), 0);
        assert_drop_pending(close, hand());
        disk_resume();
        assert_dropped(close, hand(), 0);
        expect_contents("abcd");
        expect(ASYNC_ECLOSED, async_write(&file.stream, "x", 1));
    }
}

TEST(an_aborted_write_is_counted_or_never_made) {
    open_file(path, WRITE | CREATE);
    disk_stall();
    async_task_t task = {0};
    async_write_all_t write = async_write_all(&file.stream, "abc", 3);
    assert_int_equal(async_spawn(&runtime.executor, &task, &write.future), 0);
    expect(0, async_yield());
    async_task_abort(&task);
    assert_int_equal(async_runtime_run(&runtime), 0);
    assert_int_equal(write.error, ASYNC_ECANCELED);
    assert_int_equal(write.out, 0);
    disk_resume();
    expect_contents("");

    write = async_write_all(&file.stream, "abc", 3);
    assert_pending(write, hand());
    disk_resume();
    assert_dropped(write, hand(), 0);
    assert_int_equal(write.out, 3);
    expect_contents("abc");
}

static void await_running_job(void) {
    for (unsigned attempt = 0, running = 0; !running; async__backoff(attempt++)) {
        async__lock(&disk.pool.lock_);
        running = (unsigned)disk.pool.running_;
        async__unlock(&disk.pool.lock_);
    }
}

TEST(a_dropped_read_leaves_no_gap_and_no_repeat) {
    char got[2];
    put_contents("00112233");
    open_file(path, READ);

    disk_stall(); /* before its job */
    async_read_t read = async_read(&file.stream, got, 2);
    assert_pending(read, hand());
    assert_dropped(read, hand(), ASYNC_ECANCELED);
    disk_resume();
    expect_read("00");

    async__lock(&file.position_lock_); /* during it */
    read = async_read(&file.stream, got, 2);
    assert_pending(read, hand());
    await_running_job();
    assert_drop_pending(read, hand());
    async__unlock(&file.position_lock_);
    disk_resume();
    assert_dropped(read, hand(), ASYNC_ECANCELED);
    expect_read("11");

    for (int i = 0; i < 2; i++) { /* after it */
        read = async_read(&file.stream, got, 2);
        assert_pending(read, hand());
        disk_resume();
        assert_dropped(read, hand(), ASYNC_ECANCELED);
    }
    expect_out(4, async_file_seek(&file, 0, ASYNC_SEEK_CURRENT));
    expect_read("2233");
}

TEST(a_read_that_a_write_has_followed_succeeds_late) {
    char got[3] = "";
    put_contents("001122");
    open_file(path, READ | WRITE);
    async_read_t read = async_read(&file.stream, got, 2);
    assert_pending(read, hand());
    expect_out(2, async_write(&file.stream, "xx", 2));
    assert_dropped(read, hand(), 0);
    assert_int_equal(read.out, 2);
    assert_string_equal(got, "00");
    expect_read("22");
}

TEST(a_late_open_is_in_the_callers_struct) {
    put_contents("abc");
    async_file_open_t opening = async_file_open(&file, path, READ, 0);
    assert_pending(opening, hand());
    disk_resume();
    assert_dropped(opening, hand(), 0);
    expect_read("abc");
}

TEST(two_thousand_slices_are_written_in_order) {
    static async_slice_t slices[2000];
    static unsigned char bytes[COUNT_OF(slices)], got[sizeof bytes + 1];
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (unsigned char)(i % 251);
        slices[i] = (async_slice_t){&bytes[i], 1};
    }
    open_file(path, READ | WRITE | CREATE);
    for (size_t done = 0; done < sizeof bytes; done += ASYNC_AS(op, async_write_t).out)
        expect(0, async_write_vectored(&file.stream, slices + done, sizeof bytes - done));
    expect_out(sizeof bytes, async_file_read_at(&file, got, sizeof got, 0));
    assert_memory_equal(got, bytes, sizeof bytes);
}

/* NTFS would fill the gap, so Windows only seeks there. */
TEST(offsets_pass_four_gibibytes) {
    const uint64_t far_off = UINT64_C(5) << 30;
    char got = 0;
    put_contents("a");
    open_file(path, READ | WRITE);
    expect_out(far_off, async_file_seek(&file, (int64_t)far_off, ASYNC_SEEK_START));
    expect_out(0, async_file_read_at(&file, &got, 1, UINT64_C(4) << 30));
#ifndef _WIN32
    expect_out(1, async_file_write_at(&file, "z", 1, far_off));
    expect_out(far_off + 1, async_file_size(&file));
    expect_out(1, async_file_read_at(&file, &got, 1, far_off));
    assert_int_equal(got, 'z');
    expect_read("z");
#endif
}

TEST(a_slow_disk_delays_no_socket_or_timer) {
    open_file(path, WRITE | CREATE);
    disk_stall();
    async_task_t task = {0};
    async_write_t write = async_write(&file.stream, "abc", 3);
    assert_int_equal(async_spawn(&runtime.executor, &task, &write.future), 0);

    static async_tcp_listener_t listener;
    async_address_t address = async_address_loopback(ASYNC_IPV4, 0);
    assert_int_equal(async_tcp_listen(&listener, &runtime.reactor, address, NULL), 0);
    assert_int_equal(async_tcp_listener_address(&listener, &address), 0);
    async_tcp_connect_t client = async_tcp_connect(address, NULL);
    async_tcp_accept_t server = async_tcp_accept(&listener);
    assert_int_equal(finish(client), 0);
    assert_int_equal(finish(server), 0);
    char got[5] = "";
    expect(0, async_write_all(&client.out.stream, "ping", 4));
    expect(0, async_read_exact(&server.out.stream, got, 4));
    assert_string_equal(got, "ping");
    expect(0, async_sleep(ASYNC_MS(1)));
    async_file_sync_t syncing = async_file_sync(&file);
    async_timeout_t limit = async_timeout(ASYNC_MS(1), &syncing.future);
    assert_int_equal(finish(limit), ASYNC_ETIMEDOUT);
    expect(0, async_close(&client.out));
    expect(0, async_close(&server.out));
    expect(0, async_close(&listener));

    assert_false(async_future_is_done(&write.future));
    disk_resume();
    assert_int_equal(async_runtime_run(&runtime), 0);
    expect_contents("abc");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FILE_TEST(the_stream_reads_and_writes_at_the_position),
        FILE_TEST(offsets_and_truncation_leave_the_position),
        FILE_TEST(flags_append_truncate_and_exclude),
        FILE_TEST(a_failed_open_says_why_and_leaves_the_file_closed),
        FILE_TEST(a_name_is_utf8),
        FILE_TEST(the_null_device_takes_all_and_gives_nothing),
        FILE_TEST(with_no_pool_only_the_close_works),
        FILE_TEST(a_write_is_ready_only_when_the_system_has_it),
        FILE_TEST(a_close_waits_for_work_in_flight_even_if_dropped),
        FILE_TEST(an_aborted_write_is_counted_or_never_made),
        FILE_TEST(a_dropped_read_leaves_no_gap_and_no_repeat),
        FILE_TEST(a_read_that_a_write_has_followed_succeeds_late),
        FILE_TEST(a_late_open_is_in_the_callers_struct),
        FILE_TEST(two_thousand_slices_are_written_in_order),
        FILE_TEST(offsets_pass_four_gibibytes),
        FILE_TEST(a_slow_disk_delays_no_socket_or_timer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
