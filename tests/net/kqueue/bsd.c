/* SPDX-License-Identifier: MIT */
/* The library against the quirks of NetBSD and OpenBSD that the double stages. */
#include "pipes.h"
#include "system.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/event.h>

static async_udp_t ours, theirs;
static async_address_t our_address, their_address;

static void need_ipv6(void) {
    async_udp_t udp;
    double_system = DOUBLE_GENERIC;
    if (async_udp_bind(&udp, hand->reactor, async_address_loopback(ASYNC_IPV6, 0), NULL)) {
        print_message("this machine has no IPv6 loopback address\n");
        skip();
    }
    async_close_t closing = async_udp_close(&udp);
    assert_int_equal(finish(closing), 0);
}

static void bind_both(async_address_t address) {
    assert_int_equal(async_udp_bind(&ours, hand->reactor, address, NULL), 0);
    assert_int_equal(async_udp_bind(&theirs, hand->reactor, address, NULL), 0);
    assert_int_equal(async_udp_local_address(&ours, &our_address), 0);
    assert_int_equal(async_udp_local_address(&theirs, &their_address), 0);
}

static void close_both(void) {
    async_close_t first = async_udp_close(&ours), second = async_udp_close(&theirs);
    assert_int_equal(finish(first), 0);
    assert_int_equal(finish(second), 0);
}

static int send_to(async_address_t to, size_t size) {
    async_udp_send_t sending = async_udp_send_to(&ours, "abc", size, to);
    return finish(sending);
}

/* Returns the read end. */
static int open_writer(async_pipe_t *writer) {
    int fds[2];
    double_system = DOUBLE_NETBSD;
    assert_int_equal(pipe2(fds, O_NONBLOCK), 0);
    assert_int_equal(async_pipe_adopt(writer, fds[1]), 0);
    return fds[0];
}

TEST(a_blocked_pipe_writer_wakes_when_the_reader_closes) {
    async_pipe_t writer;
    int reader = open_writer(&writer);
    expect_blocked_write_to_fail(&writer, reader);
}

TEST(a_pipe_writer_fails_without_the_filter_that_would_wake_it) {
    async_pipe_t writer;
    int reader = open_writer(&writer);
    kqueue_double_fail(EVFILT_READ, ENOMEM);
    async_write_t write = async_write(&writer.stream, "x", 1);
    assert_ready(write, hand, ASYNC_ENOMEM);
    assert_int_equal(kqueue_double_filter_count((int)runtime.reactor.fd_), 0);
    expect_blocked_write_to_fail(&writer, reader);
}

TEST(a_write_to_a_pipe_that_never_had_a_reader_is_epipe) {
    async_pipe_t writer;
    assert_int_equal(close(open_writer(&writer)), 0);
    async_write_t write = async_write(&writer.stream, "x", 1);
    assert_ready(write, hand, ASYNC_EPIPE);
    close_pipe(&writer);
}

static void send_while_connected(async_address_t loopback) {
    char bytes[8];
    double_system = DOUBLE_NETBSD;
    bind_both(loopback);
    assert_int_equal(async_udp_connect(&ours, their_address), 0);
    assert_int_equal(send_to(our_address, 1), ASYNC_ENOTSUP);
    assert_int_equal(send_to(their_address, 3), 0);
    async_udp_receive_t receive = async_udp_receive(&theirs, bytes, sizeof bytes);
    assert_int_equal(finish(receive), 0);
    assert_int_equal(receive.out, 3);
    close_both();
}

TEST(a_connected_socket_sends_to_its_peer_by_address_and_to_no_other) {
    send_while_connected(async_address_loopback(ASYNC_IPV4, 0));
}

TEST(a_connected_ipv6_socket_does_the_same) {
    need_ipv6();
    send_while_connected(async_address_loopback(ASYNC_IPV6, 0));
}

TEST(a_receive_with_no_room_waits_for_a_datagram_and_takes_it) {
    double_system = DOUBLE_NETBSD;
    bind_both(async_address_loopback(ASYNC_IPV4, 0));
    for (size_t size = 0; size <= 3; size++) {
        async_udp_receive_t receive = async_udp_receive(&theirs, NULL, 0);
        assert_pending(receive, hand);
        assert_int_equal(send_to(their_address, size), 0);
        assert_int_equal(finish(receive), 0);
        assert_int_equal(receive.out, 0);
        assert_int_equal(receive.truncated, size > 0);
        assert_int_equal(receive.from.port, our_address.port);
    }
    close_both();
}

TEST(ipv6_works_where_it_cannot_take_ipv4) {
    need_ipv6();
    double_system = DOUBLE_OPENBSD;
    bind_both(async_address_loopback(ASYNC_IPV6, 0));
    assert_int_equal(send_to(their_address, 3), 0);
    close_both();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(a_blocked_pipe_writer_wakes_when_the_reader_closes),
        NET_TEST(a_pipe_writer_fails_without_the_filter_that_would_wake_it),
        NET_TEST(a_write_to_a_pipe_that_never_had_a_reader_is_epipe),
        NET_TEST(a_connected_socket_sends_to_its_peer_by_address_and_to_no_other),
        NET_TEST(a_connected_ipv6_socket_does_the_same),
        NET_TEST(a_receive_with_no_room_waits_for_a_datagram_and_takes_it),
        NET_TEST(ipv6_works_where_it_cannot_take_ipv4),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
