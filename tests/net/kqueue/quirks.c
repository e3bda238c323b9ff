/* SPDX-License-Identifier: MIT */
/* The kqueue back end against the quirks that the double stages. */
#include "pipes.h"
#include <errno.h>
#include <fcntl.h>
#include <libasync/internal/backend.h>
#include <poll.h>
#include <sys/event.h>
#include <sys/wait.h>

static char buffer[16];

static int queue_fd(void) { return (int)runtime.reactor.fd_; }
static int filter_count(void) { return kqueue_double_filter_count(queue_fd()); }

static bool queue_is_readable(void) {
    return poll(&(struct pollfd){.fd = queue_fd(), .events = POLLIN}, 1, 0) == 1;
}

TEST(registering_after_the_peer_has_closed_counts_as_ready) {
    connect_pair(&client, &server);
    close_tcp(&client);
    expect_end(&server);

    async_pipe_t reader, writer;
    assert_int_equal(async_pipe_pair(&reader, &writer), 0);
    close_pipe(&reader);
    int before = filter_count();
    async_write_t write = async_write(&writer.stream, "x", 1);
    assert_ready(write, hand, ASYNC_EPIPE);
    assert_int_equal(filter_count(), before);
    close_pipe(&writer);
}

TEST(a_pipe_has_one_filter_and_closes_without_the_other) {
    async_pipe_t reader, writer;
    assert_int_equal(async_pipe_pair(&reader, &writer), 0);
    async_read_t read = async_read(&reader.stream, buffer, 1);
    assert_pending(read, hand);
    assert_int_equal(filter_count(), 1);
    async_write_t write = async_write(&writer.stream, "x", 1);
    assert_ready(write, hand, 0);
    assert_int_equal(filter_count(), 2);
    assert_int_equal(finish(read), 0);
    close_pipe(&reader);
    close_pipe(&writer);
    assert_int_equal(filter_count(), 0);
}

TEST(an_end_of_file_event_loses_no_buffered_byte) {
    connect_pair(&client, &server);
    async_read_t read = async_read(&server.stream, buffer, 1);
    assert_pending(read, hand);
    send_text(&client, "abcdef");
    close_tcp(&client);
    assert_int_equal(finish(read), 0);
    expect_text(&server, "bcdef");
    expect_end(&server);
}

TEST(half_a_registration_is_undone_and_can_be_tried_again) {
    static const short filters[] = {EVFILT_READ, EVFILT_WRITE};
    connect_pair(&client, &server);
    send_text(&client, "x");
    int before = filter_count();
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        kqueue_double_fail(filters[i], ENOMEM);
        async_read_t read = async_read(&server.stream, buffer, 1);
        assert_ready(read, hand, ASYNC_ENOMEM);
        assert_int_equal(filter_count(), before);
    }
    expect_text(&server, "x");
}

/* The attach has the first try. */
TEST(a_filter_that_cannot_be_enabled_fails_the_operation_and_can_be_tried_again) {
    connect_pair(&client, &server);
    kqueue_double_fail_enabling(2);
    async_read_t read = async_read(&server.stream, buffer, 1);
    assert_ready(read, hand, ASYNC_ENOMEM);
    read = async_read(&server.stream, buffer, 1);
    assert_pending(read, hand);
    send_text(&client, "x");
    assert_int_equal(finish(read), 0);
    assert_int_equal(read.out, 1);
}

/* The teardown counts descriptors. */
TEST(a_refused_user_event_leaves_no_queue) {
    async_reactor_t reactor;
    kqueue_double_fail(EVFILT_USER, ENOMEM);
    assert_int_equal(async_reactor_init(&reactor, &(async_reactor_options_t){.backend = "kqueue"}),
                     ASYNC_ENOMEM);
}

TEST(an_interruption_survives_changes_and_ends_one_wait_of_any_length) {
    static const int64_t timeouts_ns[] = {0, ASYNC_SECONDS(30 * 24 * 60 * 60), ASYNC_FOREVER - 1,
                                          ASYNC_FOREVER};
    for (size_t i = 0; i < COUNT_OF(timeouts_ns); i++) {
        runtime.reactor.park.ops->unpark(&runtime.reactor.park);
        async_pipe_t reader, writer;
        assert_int_equal(async_pipe_pair(&reader, &writer), 0);
        async_write_t write = async_write(&writer.stream, "x", 1);
        assert_ready(write, hand, 0);
        close_pipe(&writer);
        close_pipe(&reader);
        assert_true(queue_is_readable());
        assert_int_equal(async_park_wait(&runtime.reactor.park, timeouts_ns[i]), 0);
        assert_false(queue_is_readable());
    }
}

TEST(an_idle_socket_reports_once) {
    connect_pair(&client, &server);
    send_text(&client, "unread");
    assert_true(queue_is_readable());
    assert_int_equal(async_park_wait(&runtime.reactor.park, 0), 0);
    assert_false(queue_is_readable());
}

TEST(a_forked_child_keeps_what_took_the_queues_number) {
    int status = -1;
    assert_int_equal(fcntl(queue_fd(), F_GETFD), FD_CLOEXEC);
    pid_t child = fork();
    if (child == 0) {
        if (fcntl(STDERR_FILENO, F_DUPFD, queue_fd()) != queue_fd()) _exit(1);
        (runtime.reactor.backend_->close)(&runtime.reactor);
        _exit(fcntl(queue_fd(), F_GETFD) < 0 ? 2 : 0);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    connect_pair(&client, &server);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(registering_after_the_peer_has_closed_counts_as_ready),
        NET_TEST(a_pipe_has_one_filter_and_closes_without_the_other),
        NET_TEST(an_end_of_file_event_loses_no_buffered_byte),
        NET_TEST(half_a_registration_is_undone_and_can_be_tried_again),
        NET_TEST(a_filter_that_cannot_be_enabled_fails_the_operation_and_can_be_tried_again),
        NET_TEST(a_refused_user_event_leaves_no_queue),
        NET_TEST(an_interruption_survives_changes_and_ends_one_wait_of_any_length),
        NET_TEST(an_idle_socket_reports_once),
        NET_TEST(a_forked_child_keeps_what_took_the_queues_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
