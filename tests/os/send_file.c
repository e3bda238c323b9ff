/* SPDX-License-Identifier: MIT */
/* Each test runs twice: to a bare socket, and through a layer, which makes it use the buffer. */
#include "../net/fixture.h"
#include "pooled.h"
#include <fcntl.h>
#include <libasync/send_file.h>
#include <stdio.h>
#include <string.h>
#ifdef __linux__
#include <sys/vfs.h>
#include <unistd.h>
#endif

enum { SIZE = (1 << 20) + 123, UNTOUCHED = 0xEE };

static async_file_t file;
static async_reader_t layer;
static async_stream_t *stream;
static async_send_file_t sending;
static uint8_t contents[SIZE], received[SIZE], buffer[32 << 10];
static char path[64];
static bool layered;

#define run(slot) net_block_on(&(slot).future)

static void close_file(void) {
    async_close_t closing = async_close(&file);
    assert_int_equal(run(closing), 0);
}

static void connect_stream(void) {
    static char held[16];
    connect_pair(&client, &server);
    layer = async_reader(&server.stream, held, sizeof held);
    stream = layered ? &layer.stream : &server.stream;
}

static int setup(void **state) {
    net_setup(state);
    lend_pool(&runtime);
    (void)snprintf(path, sizeof path, "send-file-%u.tmp", (unsigned)listener_address.port);
    for (size_t i = 0; i < SIZE; i++) contents[i] = numbered_byte(i);
    FILE *plain = fopen(path, "wb");
    assert_non_null(plain);
    assert_int_equal(fwrite(contents, 1, SIZE, plain), SIZE);
    assert_int_equal(fclose(plain), 0);
    async_file_open_t opening = async_file_open(&file, path, ASYNC_FILE_READ, 0);
    assert_int_equal(run(opening), 0);
    connect_stream();
    memset(buffer, UNTOUCHED, sizeof buffer);
    return 0;
}

static int teardown(void **state) {
    close_file();
    assert_int_equal(remove(path), 0);
    close_lent_pool();
    return net_teardown(state);
}

static async_send_file_t range(uint64_t offset, uint64_t size) {
    return async_send_file(stream, &file, offset, size, buffer, sizeof buffer);
}

/* Returns the send's error, once the peer has read `expected` bytes and then the end. */
static int transfer(size_t offset, uint64_t size, size_t expected) {
    static async_task_t task;
    static async_read_exact_t reading;
    task = (async_task_t){0};
    reading = async_read_exact(&client.stream, received, expected);
    assert_int_equal(async_spawn(net_executor, &task, &reading.future), 0);
    sending = range(offset, size);
    int error = run(sending);
    close_tcp(&server);
    assert_int_equal(net_run(), 0);
    assert_int_equal(sending.out, expected);
    assert_int_equal(reading.out, expected);
    assert_memory_equal(received, contents + offset, expected);
    expect_end(&client);
    return error;
}

static bool used_the_buffer(void) { return buffer[0] != UNTOUCHED || buffer[1] != UNTOUCHED; }

/* Other file systems may be unable to say what is in memory. */
static bool is_on_ext4(void) {
#ifdef __linux__
    struct statfs system;
    return statfs(path, &system) == 0 && system.f_type == 0xEF53;
#else
    return false;
#endif
}

TEST(a_range_arrives_and_the_position_stays) {
    assert_int_equal(transfer(7, SIZE - 20, SIZE - 20), 0);
    if (layered || is_on_ext4()) assert_int_equal(used_the_buffer(), layered);
    async_read_t reading = async_read(&file.stream, received, 4);
    assert_int_equal(run(reading), 0);
    assert_memory_equal(received, contents, 4);
}

/* Looking for a page makes the kernel read it, and a quick disk may have it there in time. So
 * read-ahead is turned off, which leaves each look a race of its own, and the send is repeated. */
TEST(what_is_not_cached_is_read_on_the_pool) {
    if (!is_on_ext4()) {
        print_message("this needs a file system whose cache can be emptied\n");
        skip();
    }
    for (int tries = 0; tries < 50 && !used_the_buffer(); tries++) {
#ifdef __linux__
        int fd = (int)async_file_descriptor(&file);
        assert_int_equal(fsync(fd), 0);
        assert_int_equal(posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM), 0);
        assert_int_equal(posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED), 0);
#endif
        assert_int_equal(transfer(0, SIZE, SIZE), 0);
        close_tcp(&client);
        connect_stream();
    }
    assert_true(used_the_buffer());
}

TEST(a_short_file_is_sent_and_then_reported) {
    assert_int_equal(transfer(5, UINT64_MAX, SIZE - 5), ASYNC_EEOF);
}

TEST(a_range_past_the_end_or_empty_sends_nothing) {
    sending = range((uint64_t)1 << 32, 1);
    assert_int_equal(run(sending), ASYNC_EEOF);
    sending = range(0, 0);
    assert_int_equal(run(sending), 0);
    assert_int_equal(transfer(SIZE - 1, 1, 1), 0);
}

TEST(a_peer_that_has_left_is_an_error_and_no_signal) {
    close_tcp(&client);
    int error = 0;
    for (int i = 0; i < 64 && !error; i++) sending = range(0, SIZE), error = run(sending);
    assert_true(error == ASYNC_EPIPE || error == ASYNC_ECONNRESET);
    assert_true(sending.out < SIZE);
    sending = range(0, SIZE);
    assert_int_not_equal(run(sending), 0);
    assert_int_equal(sending.out, 0);
}

TEST(closing_the_file_ends_a_send_that_waits) {
    do {
        hand->budget = 64;
        sending = range(0, SIZE);
    } while (async_future_poll(&sending.future, hand) == ASYNC_READY && !sending.error);
    static async_task_t task;
    static async_close_t closing;
    task = (async_task_t){0};
    closing = async_close(&file);
    assert_int_equal(async_spawn(net_executor, &task, &closing.future), 0);
    int64_t idle_ns;
    assert_int_equal(async_runtime_step(&runtime, &idle_ns), 0);
    async_read_t reading = async_read(&client.stream, received, SIZE);
    while (async_future_poll(&sending.future, hand) == ASYNC_PENDING) {
        async_timeout_t timeout = async_timeout(ASYNC_MS(1), &reading.future);
        (void)run(timeout);
        reading = async_read(&client.stream, received, SIZE);
        hand->budget = 64;
    }
    assert_int_equal(sending.error, ASYNC_ECLOSED);
    assert_int_equal(net_run(), 0);
}

typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED;
    async_send_file_t send;
} download_t;

ASYNC_FN(download_t) {
    ASYNC_BEGIN;
    stream = &self->conn.stream;
    if (layered) layer = async_reader(stream, self->shared, 16), stream = &layer.stream;
    AWAIT_TRY(self->send, range(0, SIZE));
    ASYNC_END;
}

TEST(a_served_connection_is_sent_to_as_a_socket_is) {
    static download_t slots[1];
    static char held[16];
    close_tcp(&client);
    async_tcp_connect_t connecting = async_tcp_connect(listener_address, NULL);
    assert_int_equal(run(connecting), 0);
    client = async_tcp_take(&connecting.out);
    async_read_exact_t reading = async_read_exact(&client.stream, received, SIZE);
    async_serve_t serving = async_tcp_serve(
        &listener, download_t, slots, 1, .until = &reading.future, .linger_ns = -1, .shared = held);
    assert_int_equal(run(serving), 0);
    assert_int_equal(reading.out, SIZE);
    assert_memory_equal(received, contents, SIZE);
    if (layered || is_on_ext4()) assert_int_equal(used_the_buffer(), layered);
}

TEST(bad_arguments_are_refused) {
    sending = async_send_file(stream, &file, 0, 1, buffer, 0);
    assert_int_equal(run(sending), ASYNC_EINVAL);
    sending = range(UINT64_MAX, 1);
    assert_int_equal(run(sending), ASYNC_EINVAL);
    close_tcp(&server);
    sending = range(0, 1);
    assert_int_equal(run(sending), ASYNC_ECLOSED);
    close_file();
    stream = &client.stream;
    sending = range(0, 1);
    assert_int_equal(run(sending), ASYNC_ECLOSED);
}

#define SEND_TEST(name) cmocka_unit_test_setup_teardown(name, setup, teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        SEND_TEST(a_range_arrives_and_the_position_stays),
        SEND_TEST(what_is_not_cached_is_read_on_the_pool),
        SEND_TEST(a_short_file_is_sent_and_then_reported),
        SEND_TEST(a_range_past_the_end_or_empty_sends_nothing),
        SEND_TEST(a_peer_that_has_left_is_an_error_and_no_signal),
        SEND_TEST(closing_the_file_ends_a_send_that_waits),
        SEND_TEST(a_served_connection_is_sent_to_as_a_socket_is),
        SEND_TEST(bad_arguments_are_refused),
    };
    int failed = cmocka_run_group_tests_name("bare", tests, NULL, NULL);
    layered = true;
    return failed + cmocka_run_group_tests_name("layered", tests, NULL, NULL);
}
