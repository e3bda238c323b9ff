/* SPDX-License-Identifier: MIT */
/* What can go wrong with io_uring in particular. */
#include "crowd.h"
#include <errno.h>
#include <libasync/internal/backend.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static char buffer[64];
static const int submit_failures[] = {0, EAGAIN, EBUSY};

/* Returns how many bytes it took to leave no room. */
static size_t fill_up(const async_tcp_t *tcp) {
    static const char zeros[1 << 16];
    size_t total = 0;
    assert_int_equal(setsockopt(fd_of(tcp), SOL_SOCKET, SO_SNDBUF, &(int){4096}, sizeof(int)), 0);
    do {
        for (ssize_t count; (count = write(fd_of(tcp), zeros, sizeof zeros)) > 0;)
            total += (size_t)count;
    } while (poll(&(struct pollfd){.fd = fd_of(tcp), .events = POLLOUT}, 1, 60) == 1);
    return total;
}

static void expect_zeros(async_tcp_t *tcp, size_t total) {
    static char bytes[1 << 16];
    while (total > 0) {
        async_read_t read =
            async_read(&tcp->stream, bytes, total < sizeof bytes ? total : sizeof bytes);
        assert_int_equal(finish(read), 0);
        assert_true(read.out > 0);
        total -= read.out;
    }
}

static void resize_ring(uint16_t entries, uint16_t buffers) {
    reopen((async_reactor_options_t){
        .backend = "io_uring", .io_uring_entries = entries, .io_uring_buffers = buffers});
}

TEST(the_kernel_leaves_a_dropped_reads_buffer_alone) {
    char pattern[sizeof buffer];
    memset(pattern, 0x5a, sizeof pattern);
    connect_pair(&client, &server);
    for (size_t i = 0; i < COUNT_OF(submit_failures); i++) {
        async_read_t read = async_read(&server.stream, buffer, sizeof buffer);
        assert_pending(read, hand);
        submit_failure = submit_failures[i];
        turn();
        assert_int_equal(submit_failure, 0);
        assert_dropped(read, hand, ASYNC_ECANCELED);
        memcpy(buffer, pattern, sizeof buffer);
        send_text(&client, "after the drop");
        expect_text(&server, "after the drop");
        assert_memory_equal(buffer, pattern, sizeof buffer);
    }
}

TEST(a_dropped_send_keeps_its_buffer_until_its_own_completion) {
    connect_pair(&client, &server);
    size_t backlog = fill_up(&client);
    for (size_t i = 0; i < COUNT_OF(submit_failures); i++) {
        async_write_t write = async_write(&client.stream, "never", 5);
        assert_pending(write, hand);
        turn();
        assert_drop_pending(write, hand);
        submit_failure = submit_failures[i];
        if (submit_failure) {
            turn();
            assert_drop_pending(write, hand);
            assert_true(is_readable((int)runtime.reactor.fd_, 10000));
        }
        assert_int_equal(finish_dropping(&write.future), ASYNC_ECANCELED);
    }
    close_tcp(&client);
    expect_zeros(&server, backlog);
    expect_end(&server);
}

TEST(a_send_that_is_dropped_too_late_reports_its_bytes) {
    connect_pair(&client, &server);
    for (size_t i = 0; i < COUNT_OF(submit_failures); i++) {
        async_write_t write = async_write(&client.stream, "late", 4);
        assert_pending(write, hand);
        submit_failure = submit_failures[i];
        turn();
        if (submit_failures[i]) assert_drop_pending(write, hand);
        assert_int_equal(finish_dropping(&write.future), 0);
        assert_int_equal(write.out, 4);
        expect_text(&server, "late");
    }
}

TEST(a_send_that_is_dropped_unsubmitted_is_made_and_the_next_is_not_put_off) {
    connect_pair(&client, &server);
    async_write_t write = async_write(&client.stream, "one", 3);
    assert_pending(write, hand);
    assert_dropped(write, hand, 0);
    assert_int_equal(write.out, 3);
    write = async_write(&client.stream, "two", 3);
    assert_ready(write, hand, 0);
    expect_text(&server, "onetwo");
}

TEST(a_ring_of_8_serves_1000_sockets_at_once) {
    resize_ring(8, 1024);
    gather(CROWD);
    for (int i = 0; i < CROWD; i++) start_read(&crowd[i]);
    turn();
    for (int i = 0; i < CROWD; i++) put(&crowd[i].far, &i, sizeof i);
    for (int i = 0; i < CROWD; i++) {
        await_member(&crowd[i]);
        assert_ready(crowd[i].read, &crowd[i].spy.cx, 0);
        assert_int_equal(crowd[i].number, i);
    }

    /* Now all of them give up and close at once, which takes 1,000 cancels. */
    static async_close_t closes[CROWD];
    for (int i = 0; i < CROWD; i++) start_read(&crowd[i]);
    turn();
    for (int i = 0; i < CROWD; i++) {
        assert_dropped(crowd[i].read, &crowd[i].spy.cx, ASYNC_ECANCELED);
        closes[i] = async_tcp_close(&crowd[i].near);
        assert_pending(closes[i], hand);
    }
    submit_failure = EBUSY;
    for (int i = 0; i < CROWD; i++) assert_int_equal(finish(closes[i]), 0);
    for (int i = 0; i < CROWD; i++) expect_end(&crowd[i].far);
    disperse(CROWD);
}

TEST(reads_go_on_when_the_buffers_run_out) {
    resize_ring(0, 2);
    gather(2);
    for (int i = 0; i < 2; i++) {
        start_read(&crowd[i]);
        put(&crowd[i].far, "hoard", 5);
        assert_int_equal(finish(crowd[i].read), 0);
    }
    connect_pair(&client, &server);
    async_read_t read = async_read(&server.stream, buffer, sizeof buffer);
    for (int i = 0; i < 3; i++) {
        assert_pending(read, hand);
        turn();
    }
    int wakes = spy.wakes;
    turn();
    assert_int_equal(spy.wakes, wakes);
    put(&client, "one", 3);
    assert_int_equal(finish(read), 0);
    assert_memory_equal(buffer, "one", 3);

    /* Closing gives both buffers back, so two reads need no plain call. */
    disperse(2);
    gather(2);
    for (int i = 0; i < 2; i++) {
        start_read(&crowd[i]);
        put(&crowd[i].far, &i, sizeof i);
    }
    for (int i = 0; i < 2; i++) await_member(&crowd[i]);
    system_calls = 0;
    for (int i = 0; i < 2; i++) assert_ready(crowd[i].read, &crowd[i].spy.cx, 0);
    assert_int_equal(system_calls, 0);
    disperse(2);
}

TEST(a_close_ends_the_requests_in_the_kernel) {
    connect_pair(&client, &server);
    size_t backlog = fill_up(&server);
    async_read_t read = async_read(&server.stream, buffer, sizeof buffer);
    async_write_t write = async_write(&server.stream, "never", 5);
    async_close_t close = async_tcp_close(&server);
    assert_pending(read, hand);
    assert_pending(write, hand);
    turn();
    assert_pending(close, hand);
    assert_int_equal(finish(read), ASYNC_ECLOSED);
    assert_int_equal(finish(write), ASYNC_ECLOSED);
    assert_int_equal(finish(close), 0);
    expect_zeros(&client, backlog);
    expect_end(&client);
}

TEST(a_listener_outlives_a_shortage_of_descriptors) {
    struct rlimit limit;
    async_tcp_connect_t connect = async_tcp_connect(listener_address, NULL);
    assert_int_equal(finish(connect), 0);
    client = async_tcp_take(&connect.out);
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max}), 0);
    async_tcp_accept_t accept = async_tcp_accept(&listener);
    int error = finish(accept);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_int_equal(error, ASYNC_EMFILE);
    accept = async_tcp_accept(&listener);
    assert_int_equal(finish(accept), 0);
    server = async_tcp_take(&accept.out);
}

TEST(a_writer_to_a_half_closed_peer_does_not_spin) {
    connect_pair(&client, &server);
    size_t backlog = fill_up(&client);
    assert_int_equal(shutdown(fd_of(&server), SHUT_WR), 0);
    expect_end(&client);
    async_slice_t slices[] = {{"a", 1}, {"b", 1}};
    async_write_t write = async_write_vectored(&client.stream, slices, 2);
    int wakes = spy.wakes;
    for (int i = 0; i < 20; i++) {
        assert_pending(write, hand);
        turn();
    }
    assert_in_range(spy.wakes - wakes, 0, 2);
    expect_zeros(&server, backlog);
    assert_int_equal(finish(write), 0);
    expect_text(&server, "ab");
}

static void *turn_and_exit(void *unused) {
    (void)unused;
    resize_ring(0, 0); /* so that the interruption is this thread's request too */
    gather(1);
    start_read(&crowd[0]);
    turn();
    return NULL;
}

TEST(requests_outlive_the_thread_that_submitted_them) {
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, turn_and_exit, NULL), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    for (int i = 0; i < 3; i++) {
        async_park_unpark(&runtime.reactor.park);
        assert_int_equal(async_park_wait(&runtime.reactor.park, ASYNC_FOREVER), 0);
    }
    put(&crowd[0].far, &(int){42}, sizeof(int));
    assert_int_equal(finish(crowd[0].read), 0);
    assert_int_equal(crowd[0].number, 42);
    disperse(1);
}

static _Atomic int stuck; /* 1 while the thread is, and 2 to free it */

static void *turn_and_stick(void *unused) {
    (void)unused;
    turn();
    for (stuck = 1; stuck == 1;) continue;
    return NULL;
}

TEST(requests_complete_while_their_thread_is_stuck) {
    pthread_t thread;
    gather(1);
    start_read(&crowd[0]);
    assert_int_equal(pthread_create(&thread, NULL, turn_and_stick, NULL), 0);
    while (!stuck) sched_yield();
    put(&crowd[0].far, &(int){42}, sizeof(int));
    await_member(&crowd[0]);
    stuck = 2;
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_ready(crowd[0].read, hand, 0);
    disperse(1);
}

/* Turns the reactor as another loop would: only while its descriptor is readable. */
static void turn_until_quiet(void) {
    for (int turns = 0; is_readable((int)runtime.reactor.fd_, 0); turns++) {
        assert_true(turns < 10);
        turn();
    }
}

TEST(the_descriptor_is_readable_while_there_is_work) {
    resize_ring(0, 0);
    gather(1);
    for (int round = 0; round < 3; round++) {
        start_read(&crowd[0]);
        turn_until_quiet();
        put(&crowd[0].far, &round, sizeof round);
        assert_true(is_readable((int)runtime.reactor.fd_, 10000));
        turn();
        assert_ready(crowd[0].read, hand, 0);
        if (round == 1) turn_until_quiet();
    }
    disperse(1);
    async_close_t close = async_tcp_listener_close(&listener);
    assert_int_equal(finish(close), 0);
    turn_until_quiet();
}

TEST(opening_leaves_no_request_with_its_thread_and_an_unpark_still_shows) {
    async_reactor_t reactor;
    assert_int_equal(
        async_reactor_init(&reactor, &(async_reactor_options_t){.backend = "io_uring"}), 0);
    assert_false(is_readable((int)reactor.fd_, 0));
    assert_int_equal(eventfd_write((int)reactor.interrupt_fd_, 1), 0);
    assert_false(is_readable((int)reactor.fd_, 0));
    async_park_unpark(&reactor.park);
    assert_true(is_readable((int)reactor.fd_, 10000));
    assert_int_equal(async_park_wait(&reactor.park, ASYNC_FOREVER), 0);
    assert_false(is_readable((int)reactor.fd_, 0));
    assert_int_equal(async_reactor_close(&reactor), 0);
}

TEST(a_forked_child_closes_only_its_own_share) {
    gather(1);
    start_read(&crowd[0]);
    turn();
    pid_t child = fork();
    if (child == 0) {
        runtime.reactor.backend_->close(&runtime.reactor);
        _exit(0);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    put(&crowd[0].far, &(int){42}, sizeof(int));
    assert_int_equal(finish(crowd[0].read), 0);
    assert_int_equal(crowd[0].number, 42);
    disperse(1);
}

TEST(a_hundred_echoes_share_a_few_system_calls) {
    gather(100);
    for (int round = 0; round <= 10; round++) {
        if (round == 1) system_calls = 0; /* a socket's first read is a plain call */
        for (int i = 0; i < 100; i++) start_read(&crowd[i]);
        for (int i = 0; i < 100; i++) put(&crowd[i].far, &i, sizeof i);
        for (struct member *member = crowd; member < crowd + 100; member++) {
            await_member(member);
            assert_ready(member->read, &member->spy.cx, 0);
            member->write = async_write(&member->near.stream, &member->number, member->read.out);
            assert_pending(member->write, &member->spy.cx);
        }
        for (int i = 0, echoed; i < 100; i++) {
            await_member(&crowd[i]);
            assert_ready(crowd[i].write, &crowd[i].spy.cx, 0);
            assert_true(is_readable(fd_of(&crowd[i].far), 10000));
            assert_int_equal(read(fd_of(&crowd[i].far), &echoed, sizeof echoed), sizeof echoed);
            assert_int_equal(echoed, i);
        }
    }
    assert_in_range(system_calls, 20, 100);
    disperse(100);
}

#if WITH_EPOLL_AND_POLL
static void expect_choice(const char *backend) {
    async_reactor_t reactor;
    assert_int_equal(async_reactor_init(&reactor, NULL), 0);
    assert_string_equal(async_reactor_backend(&reactor), backend);
    assert_int_equal(async_reactor_close(&reactor), 0);
}
#endif

TEST(a_refusal_fails_a_named_back_end_and_auto_moves_on) {
    static const int refusals[][2] = {{EPERM, ASYNC_EACCES},
                                      {ENOSYS, ASYNC_ENOTSUP},
                                      {EINVAL, ASYNC_ENOTSUP},
                                      {ENOMEM, ASYNC_ENOMEM}};
    async_reactor_t reactor;
    async_reactor_options_t options = {.backend = "io_uring", .io_uring_buffers = 3};
    assert_int_equal(async_reactor_init(&reactor, &options), ASYNC_EINVAL);
    options.io_uring_buffers = 0;
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        setup_failure = refusals[i][0];
        assert_int_equal(async_reactor_init(&reactor, &options), refusals[i][1]);
#if WITH_EPOLL_AND_POLL
        setup_failure = refusals[i][0];
        expect_choice("epoll");
        epoll_failure = refusals[i][0];
        expect_choice("poll");
        epoll_failure = refusals[i][0];
        expect_choice("io_uring");
#endif
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(the_kernel_leaves_a_dropped_reads_buffer_alone),
        NET_TEST(a_dropped_send_keeps_its_buffer_until_its_own_completion),
        NET_TEST(a_send_that_is_dropped_too_late_reports_its_bytes),
        NET_TEST(a_send_that_is_dropped_unsubmitted_is_made_and_the_next_is_not_put_off),
        NET_TEST(a_ring_of_8_serves_1000_sockets_at_once),
        NET_TEST(reads_go_on_when_the_buffers_run_out),
        NET_TEST(a_close_ends_the_requests_in_the_kernel),
        NET_TEST(a_listener_outlives_a_shortage_of_descriptors),
        NET_TEST(a_writer_to_a_half_closed_peer_does_not_spin),
        NET_TEST(requests_outlive_the_thread_that_submitted_them),
        NET_TEST(requests_complete_while_their_thread_is_stuck),
        NET_TEST(the_descriptor_is_readable_while_there_is_work),
        NET_TEST(opening_leaves_no_request_with_its_thread_and_an_unpark_still_shows),
        NET_TEST(a_forked_child_closes_only_its_own_share),
        NET_TEST(a_hundred_echoes_share_a_few_system_calls),
        NET_TEST(a_refusal_fails_a_named_back_end_and_auto_moves_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
