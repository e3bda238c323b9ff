/* SPDX-License-Identifier: MIT */
/* Corners in which a back end could easily differ from the others. */
#include "fixture.h"
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

static char buffer[64];

static void turn(void) { assert_int_equal(async_park_wait(&runtime.reactor.park, 0), 0); }

static void await_readable(async_fd_t fd) {
    assert_int_equal(poll(&(struct pollfd){.fd = (int)fd, .events = POLLIN}, 1, 30000), 1);
}

static void leave_a_dropped_read(async_tcp_t *tcp) {
    async_read_t read = async_read(&tcp->stream, buffer, sizeof buffer);
    assert_pending(read, hand);
    turn();
    assert_dropped(read, hand, ASYNC_ECANCELED);
}

TEST(what_came_before_the_last_wait_is_read_in_the_first_poll) {
    connect_pair(&client, &server);
    for (int i = 0; i < 3; i++) {
        send_text(&client, "ping");
        await_readable(async_tcp_descriptor(&server));
        turn();
        if (i == 2) send_text(&server, "a write in between");
        async_read_t read = async_read(&server.stream, buffer, sizeof buffer);
        assert_ready(read, hand, 0);
        assert_int_equal(read.out, 4);
    }
}

TEST(a_waiting_client_is_accepted_in_the_first_poll) {
    async_tcp_connect_t connect = async_tcp_connect(listener_address, NULL);
    assert_int_equal(finish(connect), 0);
    client = async_tcp_take(&connect.out);
    await_readable(async_tcp_listener_descriptor(&listener));
    async_tcp_accept_t accept = async_tcp_accept(&listener);
    assert_ready(accept, hand, 0);
    server = async_tcp_take(&accept.out);
}

TEST(a_dropped_read_leaves_later_bytes_to_another_holder_of_the_descriptor) {
    connect_pair(&client, &server);
    leave_a_dropped_read(&server);
    turn();
    send_text(&client, "yours");
    turn();
    await_readable(async_tcp_descriptor(&server));
    assert_int_equal(read((int)async_tcp_descriptor(&server), buffer, sizeof buffer), 5);
}

/* With no wait in between, only a read that asks the system can find the second part. */
TEST(a_short_read_of_an_adopted_socket_is_not_taken_for_the_last) {
    async_tcp_t original;
    not_on("io_uring", "its request finds the rest, at the next wait");
    connect_pair(&client, &original);
    assert_int_equal(async_tcp_adopt(&server, dup((int)async_tcp_descriptor(&original))), 0);
    close_tcp(&original);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(write((int)async_tcp_descriptor(&client), "part", 4), 4);
        await_readable(async_tcp_descriptor(&server));
        async_read_t read = async_read(&server.stream, buffer, sizeof buffer);
        assert_ready(read, hand, 0);
    }
}

/* Nobody runs the reactor, so a future that is Pending must have woken itself. */
static int finish_elsewhere(async_future_t *future) {
    spy_t other;
    spy_init(&other);
    for (int wakes = 0; async_future_poll(future, &other.cx) == ASYNC_PENDING; wakes = other.wakes)
        assert_true(other.wakes > wakes);
    assert_int_equal(other.clones, 0);
    return future->error;
}

TEST(sockets_write_and_close_while_nobody_runs_their_reactor) {
    connect_pair(&client, &server);
    async_tcp_accept_t accept = async_tcp_accept(&listener);
    assert_pending(accept, hand);
    leave_a_dropped_read(&server);
    assert_dropped(accept, hand, ASYNC_ECANCELED);

    async_write_t write = async_write(&server.stream, "bye", 3);
    assert_int_equal(finish_elsewhere(&write.future), 0);
    async_close_t close = async_tcp_close(&server);
    assert_int_equal(finish_elsewhere(&close.future), 0);
    close = async_tcp_listener_close(&listener);
    assert_int_equal(finish_elsewhere(&close.future), 0);
    expect_text(&client, "bye");
    expect_end(&client);
}

TEST(a_close_from_elsewhere_does_not_swallow_an_unpark) {
    connect_pair(&client, &server);
    leave_a_dropped_read(&server);
    async_park_unpark(&runtime.reactor.park);
    async_close_t close = async_tcp_close(&server);
    assert_int_equal(finish_elsewhere(&close.future), 0);
    assert_int_equal(async_park_wait(&runtime.reactor.park, ASYNC_FOREVER), 0);
}

#ifdef __linux__
static void close_udp(async_udp_t *udp) {
    async_close_t close = async_udp_close(udp);
    assert_int_equal(finish(close), 0);
}

TEST(a_queue_of_errors_neither_spins_nor_hides_what_follows) {
    async_udp_t udp, other;
    async_address_t any_port = async_address_loopback(ASYNC_IPV4, 0), here, refusing;
    assert_int_equal(async_udp_bind(&udp, hand->reactor, any_port, NULL), 0);
    assert_int_equal(async_udp_bind(&other, hand->reactor, any_port, NULL), 0);
    assert_int_equal(async_udp_local_address(&udp, &here), 0);
    assert_int_equal(async_udp_local_address(&other, &refusing), 0);
    assert_int_equal(async_udp_connect(&other, refusing), 0); /* so it takes only its own */
    int fd = (int)async_udp_descriptor(&udp);
    assert_int_equal(setsockopt(fd, IPPROTO_IP, IP_RECVERR, &(int){1}, sizeof(int)), 0);

    async_udp_receive_t receive = async_udp_receive(&udp, buffer, sizeof buffer);
    for (int i = 0; i < 2; i++) {
        async_udp_send_t send = async_udp_send_to(&udp, "x", 1, refusing);
        assert_int_equal(finish(send), 0);
        assert_int_equal(finish(receive), ASYNC_ECONNREFUSED);

        receive = async_udp_receive(&udp, buffer, sizeof buffer);
        int wakes = spy.wakes;
        int64_t start_ns = async_host_now();
        for (int turns = 0; turns < 200; turns++) {
            assert_pending(receive, hand);
            turn();
        }
        assert_in_range(spy.wakes - wakes, 0, 4 + (async_host_now() - start_ns) / ASYNC_MS(5));
    }
    assert_int_equal(async_udp_connect(&other, here), 0);
    async_udp_send_t send = async_udp_send(&other, "data", 4);
    assert_int_equal(finish(send), 0);
    assert_int_equal(finish(receive), 0);
    assert_int_equal(receive.out, 4);
    assert_true(recv(fd, buffer, sizeof buffer, MSG_ERRQUEUE) >= 0);
    close_udp(&udp);
    close_udp(&other);
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(what_came_before_the_last_wait_is_read_in_the_first_poll),
        NET_TEST(a_waiting_client_is_accepted_in_the_first_poll),
        NET_TEST(a_dropped_read_leaves_later_bytes_to_another_holder_of_the_descriptor),
        NET_TEST(sockets_write_and_close_while_nobody_runs_their_reactor),
        NET_TEST(a_close_from_elsewhere_does_not_swallow_an_unpark),
        NET_TEST(a_short_read_of_an_adopted_socket_is_not_taken_for_the_last),
#ifdef __linux__
        NET_TEST(a_queue_of_errors_neither_spins_nor_hides_what_follows),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
