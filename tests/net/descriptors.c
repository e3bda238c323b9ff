/* SPDX-License-Identifier: MIT */
/* What only shows with real descriptors and threads, or with a system call made to fail. */
#include "fixture.h"
#include <errno.h>
#include <libasync/internal/backend.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* These stand in front of libc's. Each fails once with the error that the test has set. */
static int accept_failure, epoll_ctl_failure;
static _Atomic int accepts, epoll_ctls; /* how often they were called */
static void (*after_blocked_recv)(void);

static bool fails(int *failure) {
    if (!*failure) return false;
    errno = *failure;
    *failure = 0;
    return true;
}

#ifdef __GLIBC__
typedef __SOCKADDR_ARG address_argument_t; /* a union of pointers */
#else
typedef struct sockaddr *address_argument_t;
#endif

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
int accept4(int fd, address_argument_t address, socklen_t *size, int flags) {
    accepts++;
    return fails(&accept_failure) ? -1 : (int)syscall(SYS_accept4, fd, address, size, flags);
}

int epoll_ctl(int epoll, int operation, int fd, struct epoll_event *event) {
    epoll_ctls++;
    return fails(&epoll_ctl_failure) ? -1
                                     : (int)syscall(SYS_epoll_ctl, epoll, operation, fd, event);
}

ssize_t recv(int fd, void *buffer, size_t size, int flags) {
    ssize_t count = recvfrom(fd, buffer, size, flags, NULL, NULL);
    void (*hook)(void) = after_blocked_recv;
    if (count < 0 && errno == EAGAIN && hook) {
        after_blocked_recv = NULL;
        hook();
        errno = EAGAIN;
    }
    return count;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static char buffer[16];

static int fd_of(const async_tcp_t *tcp) { return (int)tcp->socket_.fd; }

static void await_readable(int fd) {
    assert_int_equal(poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, -1), 1);
}

TEST(accept_passes_over_an_aborted_client) {
    accept_failure = ECONNABORTED;
    connect_pair(&client, &server);
    assert_int_equal(accept_failure, 0);
}

TEST(a_listener_outlives_a_shortage_of_descriptors) {
    async_tcp_connect_t connect = async_tcp_connect(listener_address, NULL);
    assert_int_equal(finish(connect), 0);
    client = async_tcp_take(&connect.out);
    accept_failure = EMFILE;
    async_tcp_accept_t accept = async_tcp_accept(&listener);
    assert_int_equal(finish(accept), ASYNC_EMFILE);
    accept = async_tcp_accept(&listener);
    assert_int_equal(finish(accept), 0);
    server = async_tcp_take(&accept.out);
}

TEST(a_failed_registration_can_be_tried_again) {
    only_on("epoll", "it fails epoll_ctl");
    connect_pair(&client, &server);
    epoll_ctl_failure = ENOSPC;
    async_read_t read = async_read(&server.stream, buffer, 1);
    assert_ready(read, hand, ASYNC_EOS(ENOSPC));
    read = async_read(&server.stream, buffer, 1);
    assert_pending(read, hand);
    send_text(&client, "x");
    assert_int_equal(finish(read), 0);
    assert_int_equal(read.out, 1);
}

TEST(a_connection_that_never_waits_is_never_registered) {
    only_on("epoll", "it counts epoll_ctl");
    connect_pair(&client, &server);
    epoll_ctls = 0;
    send_text(&client, "ping");
    await_readable(fd_of(&server));
    expect_text(&server, "ping");
    send_text(&server, "pong");
    close_tcp(&server);
    assert_int_equal(epoll_ctls, 0);
}

TEST(what_comes_between_a_short_read_and_the_first_wait_is_seen) {
    connect_pair(&client, &server);
    send_text(&client, "a");
    await_readable(fd_of(&server));
    async_read_t read = async_read(&server.stream, buffer, sizeof buffer);
    assert_int_equal(finish(read), 0);
    assert_int_equal(read.out, 1);
    send_text(&client, "b");
    await_readable(fd_of(&server));
    expect_text(&server, "b");
}

/* It is how a server knows that it need not linger. A socket that has waited reads by a shorter
 * path. */
TEST(the_end_of_the_stream_is_noted_whether_or_not_a_read_waited) {
    for (int waits = 0; waits < 2; waits++) {
        connect_pair(&client, &server);
        async_read_t read = async_read(&server.stream, buffer, 1);
        if (waits) assert_pending(read, hand);
        send_text(&client, "x");
        assert_int_equal(finish(read), 0);
        assert_false(server.socket_.ended);
        close_tcp(&client);
        await_readable(fd_of(&server));
        expect_end(&server);
        assert_true(server.socket_.ended);
        close_tcp(&server);
    }
}

static char bulk[1 << 16];

static void block_a_write(async_write_t *write) {
    for (int i = 0; i < 10000; i++) {
        *write = async_write(&server.stream, bulk, sizeof bulk);
        if (async_future_poll(&write->future, hand) == ASYNC_PENDING) return;
        assert_int_equal(write->error, 0);
    }
    fail_msg("no write had to wait");
}

static void wake_both_sides(bool reader_first) {
    only_on("epoll", "it registers each side when that first waits");
    connect_pair(&client, &server);
    async_write_t write;
    async_read_t read = async_read(&server.stream, buffer, 1);
    if (reader_first) assert_pending(read, hand);
    block_a_write(&write);
    if (!reader_first) assert_pending(read, hand);
    send_text(&client, "x");
    assert_int_equal(finish(read), 0);
    while (recv(fd_of(&client), bulk, sizeof bulk, 0) > 0) continue;
    assert_int_equal(finish(write), 0);
}

TEST(a_writer_waits_after_a_reader) { wake_both_sides(true); }
TEST(a_reader_waits_after_a_writer) { wake_both_sides(false); }

TEST(an_empty_listener_is_not_asked_to_accept) {
    not_on("io_uring", "the kernel accepts for it");
    connect_pair(&client, &server);
    accepts = 0;
    async_tcp_accept_t accept = async_tcp_accept(&listener);
    assert_pending(accept, hand);
    assert_int_equal(finish_dropping(&accept.future), ASYNC_ECANCELED);
    assert_int_equal(accepts, 0);
}

static int event_count;

static void deliver_events(void) {
    assert_int_equal(write(fd_of(&client), "x", 1), 1);
    await_readable(fd_of(&server));
    assert_int_equal(async_park_wait(&runtime.reactor.park, 0), 0);
    for (int i = 1; i < event_count; i++) async__socket_signal(&server.socket_, ASYNC__EVENT_READ);
}

TEST(events_between_eagain_and_the_wait_are_kept) {
    static const int counts[] = {1, 256, 65536};
    only_on("epoll", "it stages an edge inside recv");
    connect_pair(&client, &server);
    async_read_t first = async_read(&server.stream, buffer, 1);
    assert_pending(first, hand); /* registers it */
    send_text(&client, "x");
    assert_int_equal(finish(first), 0);
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        event_count = counts[i];
        after_blocked_recv = deliver_events;
        async_read_t read = async_read(&server.stream, buffer, 1);
        assert_ready(read, hand, 0);
        assert_int_equal(read.out, 1);
    }
}

TEST(urgent_data_does_not_hide_what_follows_it) {
    connect_pair(&client, &server);
    async_read_t read = async_read(&server.stream, buffer, sizeof buffer);
    assert_pending(read, hand);
    int wakes = spy.wakes;
    assert_int_equal(send(fd_of(&client), "ab!", 3, MSG_OOB), 3);
    assert_int_equal(send(fd_of(&client), "cd", 2, 0), 2);
    await_wake(wakes);
    assert_int_equal(finish(read), 0);
    assert_in_range(read.out, 2, 4); /* what was read ahead does not stop at the mark */
    assert_memory_equal(buffer, "abcd", read.out);
    expect_text(&server, &"abcd"[read.out]);
}

TEST(a_duplicate_brings_no_events_for_a_freed_socket) {
    async_tcp_t *doomed = malloc(sizeof *doomed);
    connect_pair(&client, doomed);
    int number = fd_of(doomed);
    int duplicate = dup(number);
    async_read_t first = async_read(&doomed->stream, buffer, 1);
    assert_pending(first, hand);
    send_text(&client, "a");
    assert_int_equal(finish(first), 0);
    send_text(&client, "undelivered");
    close_tcp(doomed);
    free(doomed);

    /* The number is reused, and the old socket stays readable. */
    async_tcp_connect_t connect = async_tcp_connect(listener_address, NULL);
    assert_int_equal(finish(connect), 0);
    server = async_tcp_take(&connect.out);
    assert_int_equal(fd_of(&server), number);
    async_read_t read = async_read(&server.stream, buffer, 1);
    assert_pending(read, hand);
    send_text(&client, "more");
    int wakes = spy.wakes;
    assert_int_equal(async_park_wait(&runtime.reactor.park, 0), 0);
    assert_int_equal(spy.wakes, wakes);
    assert_int_equal(finish_dropping(&read.future), ASYNC_ECANCELED);
    close(duplicate);
}

static int flag_of(const async_tcp_t *tcp, int level, int name) {
    int value = -1;
    socklen_t size = sizeof value;
    assert_int_equal(getsockopt(fd_of(tcp), level, name, &value, &size), 0);
    return value;
}

TEST(options_reach_the_system_and_accepted_sockets) {
    async_socket_options_t shared = {.reuse_port = true, .reuse_address = true, .keep_alive = true};
    async_tcp_listener_t twin;
    async_close_t close = async_tcp_listener_close(&listener);
    assert_int_equal(finish(close), 0);
    assert_int_equal(async_tcp_listen(&listener, &runtime.reactor, listener_address, &shared), 0);
    assert_int_equal(async_tcp_listen(&twin, &runtime.reactor, listener_address, &shared), 0);
    close = async_tcp_listener_close(&twin);
    assert_int_equal(finish(close), 0);

    connect_pair(&client, &server);
    assert_true(flag_of(&client, IPPROTO_TCP, TCP_NODELAY));
    assert_false(flag_of(&client, SOL_SOCKET, SO_KEEPALIVE));
    assert_true(flag_of(&server, SOL_SOCKET, SO_KEEPALIVE));
    assert_true(flag_of(&server, SOL_SOCKET, SO_REUSEADDR));
}

TEST(an_adopted_descriptor_stops_blocking) {
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons(listener_address.port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    assert_int_equal(connect(fd, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(async_tcp_adopt(&client, -1), ASYNC_EOS(EBADF));
    assert_int_equal(async_tcp_adopt(&client, fd), 0);
    async_read_t read = async_read(&client.stream, buffer, 1);
    assert_pending(read, hand);
    assert_int_equal(finish_dropping(&read.future), ASYNC_ECANCELED);
}

static async_waker_slot_t finished;

static int await_finished(void *data, async_context_t *cx) {
    (void)data;
    return async_waker_slot_register(&finished, cx->waker) ? 0 : ASYNC_EINPROGRESS;
}

/* Closes and frees sockets that have events, while the reactor waits on another thread. */
static void *close_from_outside(void *sockets) {
    for (async_tcp_t **tcp = sockets; *tcp; tcp++) {
        async_close_t close = async_tcp_close(*tcp);
        if (async_block_on(&close.future) != 0) abort();
        free(*tcp);
    }
    async_waker_slot_wake(&finished);
    return NULL;
}

TEST(another_thread_closes_sockets_and_ends_the_wait) {
    async_tcp_t *sockets[201] = {0};
    for (size_t i = 0; i + 1 < COUNT_OF(sockets); i += 2) {
        sockets[i] = malloc(sizeof(async_tcp_t));
        sockets[i + 1] = malloc(sizeof(async_tcp_t));
        connect_pair(sockets[i], sockets[i + 1]);
        send_text(sockets[i], "x");
        send_text(sockets[i + 1], "y");
    }
    pthread_t thread;
    async_poll_fn_t wait = async_poll_fn(await_finished, NULL, NULL);
    assert_int_equal(pthread_create(&thread, NULL, close_from_outside, sockets), 0);
    assert_int_equal(async_runtime_block_on(&runtime, &wait.future), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_int_equal(async_reactor_socket_count(&runtime.reactor), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(accept_passes_over_an_aborted_client),
        NET_TEST(a_listener_outlives_a_shortage_of_descriptors),
        NET_TEST(a_failed_registration_can_be_tried_again),
        NET_TEST(a_connection_that_never_waits_is_never_registered),
        NET_TEST(what_comes_between_a_short_read_and_the_first_wait_is_seen),
        NET_TEST(the_end_of_the_stream_is_noted_whether_or_not_a_read_waited),
        NET_TEST(a_writer_waits_after_a_reader),
        NET_TEST(a_reader_waits_after_a_writer),
        NET_TEST(an_empty_listener_is_not_asked_to_accept),
        NET_TEST(events_between_eagain_and_the_wait_are_kept),
        NET_TEST(urgent_data_does_not_hide_what_follows_it),
        NET_TEST(a_duplicate_brings_no_events_for_a_freed_socket),
        NET_TEST(options_reach_the_system_and_accepted_sockets),
        NET_TEST(an_adopted_descriptor_stops_blocking),
        NET_TEST(another_thread_closes_sockets_and_ends_the_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
