/* SPDX-License-Identifier: MIT */
/* The addresses that sockets take and report, on the system's network and the simulated one. */
#include "fixture.h"

#ifdef __linux__
#include <errno.h>
#include <netinet/in.h>
#include <sys/socket.h>
#endif

static void closed(async_close_t close) { assert_int_equal(finish(close), 0); }

static async_address_t mapped_loopback(uint16_t port) {
    async_address_t address;
    assert_int_equal(async_address_parse(&address, "[::ffff:127.0.0.1]:0"), 0);
    address.port = port;
    return address;
}

static void skip_without_dual_stack(void) {
    async_udp_t udp;
    int error = async_udp_bind(&udp, hand->reactor, mapped_loopback(0), NULL);
    closed(async_udp_close(&udp));
    if (error == 0) return;
    print_message("no socket here takes both families: %s\n", async_strerror(error));
    skip();
}

TEST(a_server_restarts_on_its_port_but_takes_none_that_is_live) {
    async_tcp_listener_t rival;
    connect_pair(&client, &server);
    assert_int_equal(async_tcp_listen(&rival, hand->reactor, listener_address, NULL),
                     ASYNC_EADDRINUSE);
    close_tcp(&server);
    expect_end(&client);
    close_tcp(&client);
    closed(async_tcp_listener_close(&listener));
    assert_int_equal(async_tcp_listen(&listener, hand->reactor, listener_address, NULL), 0);
}

/* Returns the sender's address as the receiver has it. */
static async_address_t pass(async_udp_send_t send, async_udp_t *receiver) {
    char byte;
    async_udp_receive_t receive = async_udp_receive(receiver, &byte, 1);
    assert_int_equal(finish(send), 0);
    assert_int_equal(finish(receive), 0);
    return receive.from;
}

TEST(datagrams_pass_between_the_families_in_either_spelling) {
    async_udp_t four, six;
    async_address_t at_four = async_address_loopback(ASYNC_IPV4, 0), at_six;
    skip_without_dual_stack();
    assert_int_equal(async_udp_bind(&four, hand->reactor, at_four, NULL), 0);
    assert_int_equal(async_udp_bind(&six, hand->reactor, mapped_loopback(0), NULL), 0);
    assert_int_equal(async_udp_local_address(&four, &at_four), 0);
    assert_int_equal(async_udp_local_address(&six, &at_six), 0);

    async_address_t from = pass(async_udp_send_to(&six, "?", 1, at_four), &four);
    assert_true(from.family == ASYNC_IPV4 && async_address_equal(from, at_six));
    from = pass(async_udp_send_to(&four, "!", 1, at_six), &six);
    assert_true(from.family == ASYNC_IPV6 && async_address_equal(from, at_four));

    assert_int_equal(async_udp_connect(&four, at_six), 0);
    assert_int_equal(async_udp_connect(&six, at_four), 0);
    assert_true(async_address_equal(pass(async_udp_send(&six, "?", 1), &four), at_six));
    assert_true(async_address_equal(pass(async_udp_send(&four, "!", 1), &six), at_four));
    closed(async_udp_close(&four));
    closed(async_udp_close(&six));
}

static void expect_peer(async_tcp_t *tcp, async_tcp_t *other, async_family_t family) {
    async_address_t peer, local;
    assert_int_equal(async_tcp_peer_address(tcp, &peer), 0);
    assert_int_equal(async_tcp_local_address(other, &local), 0);
    assert_int_equal(peer.family, family);
    assert_true(async_address_equal(peer, local));
}

TEST(each_end_of_a_connection_reports_in_its_own_family) {
    skip_without_dual_stack();
    listener_address = mapped_loopback(listener_address.port);
    connect_pair(&client, &server);
    expect_peer(&client, &server, ASYNC_IPV6);
    expect_peer(&server, &client, ASYNC_IPV4);
}

#ifdef __linux__
static void skip_without_peer_name(int fd) {
    struct sockaddr_in peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERNAME, &peer, &(socklen_t){sizeof peer}) == 0 ||
        errno == ENOTCONN)
        return;
    print_message("this emulator of Linux has no SO_PEERNAME\n");
    skip();
}
#endif

TEST(the_peers_address_outlasts_a_reset) {
#ifdef __linux__
    async_address_t before, after;
    connect_pair(&client, &server);
    assert_int_equal(async_tcp_peer_address(&server, &before), 0);
    close_tcp(&client);
    expect_end(&server);
    async_write_t write;
    do {
        async_sleep_t pause = async_sleep(ASYNC_MS(1));
        write = async_write(&server.stream, "x", 1);
        assert_int_equal(finish(pause), 0);
    } while (finish(write) == 0);
    if (async_tcp_descriptor(&server) != -1)
        skip_without_peer_name((int)async_tcp_descriptor(&server));
    assert_int_equal(async_tcp_peer_address(&server, &after), 0);
    assert_true(async_address_equal(before, after));
#else
    print_message("only Linux is known to keep it\n");
    skip();
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(a_server_restarts_on_its_port_but_takes_none_that_is_live),
        NET_TEST(datagrams_pass_between_the_families_in_either_spelling),
        NET_TEST(each_end_of_a_connection_reports_in_its_own_family),
        NET_TEST(the_peers_address_outlasts_a_reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
