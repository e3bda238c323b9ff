/* SPDX-License-Identifier: MIT */
#include "fixture.h"
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void turn(void) { assert_int_equal(async_park_wait(&runtime.reactor.park, 0), 0); }

static void put(async_stream_t *stream, const char *text) {
    async_write_all_t write = async_write_all(stream, text, strlen(text));
    assert_int_equal(finish(write), 0);
}

static void take(async_stream_t *stream, const char *text) {
    char got[16];
    async_read_exact_t read = async_read_exact(stream, got, strlen(text));
    assert_int_equal(finish(read), 0);
    assert_memory_equal(got, text, strlen(text));
}

static void close_stream(async_stream_t *stream) {
    async_close_t close = async_close(stream);
    assert_int_equal(finish(close), 0);
}

/* It stays Pending, and is soon left in peace. Where poll must look again now and then, a slow run
 * may be woken a few times more. */
static void expect_quiet(async_hangup_t *hangup) {
    int before = spy.wakes;
    for (int i = 0; i < 200; i++) {
        assert_pending(*hangup, hand);
        turn();
    }
    assert_in_range(spy.wakes - before, 0, 50);
    assert_pending(*hangup, hand);
}

/* It must be woken, with no poll to help it. */
static void expect_hangup(async_hangup_t *hangup, int wakes) {
    await_wake(wakes);
    assert_int_equal(finish(*hangup), 0);
}

static void leave_behind_bytes(async_stream_t *near, async_stream_t *far, bool half) {
    async_hangup_t hangup = async_hangup(near);
    expect_quiet(&hangup);
    put(far, "unread");
    expect_quiet(&hangup);
    int wakes = spy.wakes;
    async_shutdown_t shutdown = async_shutdown(far);
    if (half) assert_int_equal(finish(shutdown), 0);
    if (!half) close_stream(far);
    expect_hangup(&hangup, wakes);
    take(near, "unread");
    close_stream(near);
    close_stream(far);
}

TEST(it_is_seen_behind_unread_bytes) {
    for (int half = 0; half < 2; half++) {
        async_unix_t a, b;
        connect_pair(&client, &server);
        leave_behind_bytes(&server.stream, &client.stream, half);
        assert_int_equal(async_unix_pair(&a, &b), 0);
        leave_behind_bytes(&a.stream, &b.stream, half);
    }
    async_pipe_t reader, writer;
    assert_int_equal(async_pipe_pair(&reader, &writer), 0);
    leave_behind_bytes(&reader.stream, &writer.stream, false);
}

TEST(a_pipes_writer_sees_its_reader_go) {
    async_pipe_t reader, writer;
    assert_int_equal(async_pipe_pair(&reader, &writer), 0);
    async_hangup_t hangup = async_hangup(&writer.stream);
    expect_quiet(&hangup);
    int wakes = spy.wakes;
    close_stream(&reader.stream);
    expect_hangup(&hangup, wakes);
    close_stream(&writer.stream);
}

TEST(a_reset_is_left_for_the_next_read) {
    char byte;
    struct linger now = {.l_onoff = 1};
    connect_pair(&client, &server);
    async_hangup_t hangup = async_hangup(&server.stream);
    expect_quiet(&hangup);
    int wakes = spy.wakes, fd = (int)async_tcp_descriptor(&client);
    assert_int_equal(setsockopt(fd, SOL_SOCKET, SO_LINGER, &now, sizeof now), 0);
    close_tcp(&client);
    expect_hangup(&hangup, wakes);
    async_read_t read = async_read(&server.stream, &byte, 1);
    assert_int_equal(finish(read), ASYNC_ECONNRESET);
}

TEST(it_is_the_reader_until_a_close_and_ignores_our_own_half_close) {
    char byte;
    connect_pair(&client, &server);
    async_hangup_t hangup = async_hangup(&server.stream);
    async_read_t read = async_read(&server.stream, &byte, 1);
    async_shutdown_t shutdown = async_shutdown(&server.stream);
    assert_pending(hangup, hand);
    assert_ready(read, hand, ASYNC_EBUSY);
    assert_int_equal(finish(shutdown), 0);
    expect_quiet(&hangup);
    async_close_t close = async_close(&server.stream);
    assert_pending(close, hand);
    assert_int_equal(finish(hangup), ASYNC_ECLOSED);
    assert_int_equal(finish(close), 0);
}

/* On io_uring those bytes are in one of the reactor's buffers. */
TEST(bytes_that_a_dropped_read_took_stay_in_order) {
    char byte;
    connect_pair(&client, &server);
    async_read_t read = async_read(&server.stream, &byte, 1);
    assert_pending(read, hand);
    turn();
    int wakes = spy.wakes;
    put(&client.stream, "one");
    await_wake(wakes);
    assert_int_equal(finish_dropping(&read.future), ASYNC_ECANCELED);
    put(&client.stream, "two");
    for (const char *next = "onetwo"; *next; next++) {
        async_hangup_t hangup = async_hangup(&server.stream);
        expect_quiet(&hangup);
        assert_int_equal(finish_dropping(&hangup.future), ASYNC_ECANCELED);
        take(&server.stream, (char[]){*next, 0});
    }
    leave_behind_bytes(&server.stream, &client.stream, true);
}

TEST(a_file_has_no_peer) {
    FILE *file = tmpfile();
    assert_non_null(file);
    int fds[] = {dup(fileno(file)), open("/dev/null", O_RDONLY)};
    for (size_t i = 0; i < COUNT_OF(fds); i++) {
        async_pipe_t pipe;
        assert_int_equal(async_pipe_adopt(&pipe, fds[i]), 0);
        async_hangup_t hangup = async_hangup(&pipe.stream);
        assert_int_equal(finish(hangup), ASYNC_ENOTSUP);
        close_stream(&pipe.stream);
    }
    assert_int_equal(fclose(file), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(it_is_seen_behind_unread_bytes),
        NET_TEST(a_pipes_writer_sees_its_reader_go),
        NET_TEST(a_reset_is_left_for_the_next_read),
        NET_TEST(it_is_the_reader_until_a_close_and_ignores_our_own_half_close),
        NET_TEST(bytes_that_a_dropped_read_took_stay_in_order),
        NET_TEST(a_file_has_no_peer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
