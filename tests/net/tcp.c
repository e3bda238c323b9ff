/* SPDX-License-Identifier: MIT */
/* TCP through the public API alone, so that it holds on every back end. */
#include "fixture.h"
#include <string.h>

static char buffer[64];

TEST(bytes_cross_both_ways_between_the_right_addresses) {
    async_address_t here, there;
    connect_pair(&client, &server);
    assert_int_equal(async_reactor_socket_count(hand->reactor), 1);
    send_text(&client, "ping");
    expect_text(&server, "ping");
    send_text(&server, "pong");
    expect_text(&client, "pong");

    assert_int_not_equal(listener_address.port, 0);
    assert_int_equal(async_tcp_peer_address(&client, &there), 0);
    assert_true(async_address_equal(there, listener_address));
    assert_int_equal(async_tcp_local_address(&client, &here), 0);
    assert_int_equal(async_tcp_peer_address(&server, &there), 0);
    assert_true(async_address_equal(here, there));
}

TEST(ipv6_works_too) {
    async_close_t close = async_tcp_listener_close(&listener);
    assert_int_equal(finish(close), 0);
    int error = async_tcp_listen(&listener, hand->reactor, async_address_loopback(ASYNC_IPV6, 0),
                                 &(async_socket_options_t){.ipv6_only = true});
    if (error == ASYNC_ENOTSUP || error == ASYNC_EADDRNOTAVAIL) {
        print_message("this machine has no IPv6 loopback\n");
        skip();
    }
    assert_int_equal(async_tcp_listener_address(&listener, &listener_address), 0);
    assert_int_equal(listener_address.family, ASYNC_IPV6);
    connect_pair(&client, &server);
    send_text(&client, "six");
    expect_text(&server, "six");
}

TEST(a_half_close_leaves_the_other_direction_open) {
    connect_pair(&client, &server);
    send_text(&client, "last");
    async_shutdown_t shutdown = async_shutdown(&client.stream);
    assert_int_equal(finish(shutdown), 0);
    expect_text(&server, "last");
    expect_end(&server);
    expect_end(&server);
    send_text(&server, "reply");
    expect_text(&client, "reply");
    async_write_t write = async_write(&client.stream, "x", 1);
    assert_int_equal(finish(write), ASYNC_EPIPE);
}

TEST(the_end_is_seen_when_it_arrives_with_the_last_bytes) {
    connect_pair(&client, &server);
    async_read_t read = async_read(&server.stream, buffer, sizeof buffer);
    assert_pending(read, hand);
    send_text(&client, "!");
    close_tcp(&client);
    assert_int_equal(finish(read), 0);
    assert_int_equal(read.out, 1);
    expect_end(&server);
}

TEST(listen_and_connect_report_what_went_wrong) {
    async_tcp_listener_t second;
    assert_int_equal(async_tcp_listen(&second, hand->reactor, listener_address, NULL),
                     ASYNC_EADDRINUSE);
    assert_int_equal(async_tcp_listen(&second, hand->reactor, (async_address_t){0}, NULL),
                     ASYNC_EINVAL);
    assert_int_equal(async_tcp_listen(&second, NULL, listener_address, NULL), ASYNC_ENOREACTOR);

    async_close_t close = async_tcp_listener_close(&listener);
    assert_int_equal(finish(close), 0);
    async_tcp_connect_t connect = async_tcp_connect(listener_address, NULL);
    assert_int_equal(finish(connect), ASYNC_ECONNREFUSED);
}

TEST(futures_name_a_missing_reactor) {
    async_context_t bare = async_context_noop();
    async_tcp_connect_t connect = async_tcp_connect(listener_address, NULL);
    async_tcp_accept_t accept = async_tcp_accept(&listener);
    assert_ready(connect, &bare, ASYNC_ENOREACTOR);
    assert_ready(accept, &bare, ASYNC_ENOREACTOR);
    connect_pair(&client, &server);
}

TEST(zeroed_and_closed_sockets_are_safe) {
    async_address_t address;
    client = (async_tcp_t){0};
    for (int pass = 0; pass < 2; pass++) {
        close_tcp(&client);
        close_tcp(&client);
        async_read_t read = async_read(&client.stream, buffer, 1);
        async_write_all_t write = async_write_all(&client.stream, "x", 1);
        async_shutdown_t shutdown = async_shutdown(&client.stream);
        assert_ready(read, hand, ASYNC_ECLOSED);
        assert_ready(write, hand, ASYNC_ECLOSED);
        assert_ready(shutdown, hand, ASYNC_ECLOSED);
        assert_int_equal(async_tcp_peer_address(&client, &address), ASYNC_ECLOSED);
        if (pass == 0) connect_pair(&client, &server);
    }
}

TEST(a_second_reader_is_refused_and_a_writer_is_not) {
    connect_pair(&client, &server);
    async_read_t first = async_read(&server.stream, buffer, sizeof buffer);
    async_read_t second = async_read(&server.stream, buffer, sizeof buffer);
    assert_pending(first, hand);
    assert_ready(second, hand, ASYNC_EBUSY);
    send_text(&server, "out");
    send_text(&client, "i");
    assert_int_equal(finish(first), 0);
    assert_int_equal(buffer[0], 'i');
    expect_text(&client, "out");
}

TEST(only_the_latest_waker_is_woken) {
    spy_t earlier;
    spy_init(&earlier);
    earlier.cx.reactor = hand->reactor;
    connect_pair(&client, &server);
    async_read_t read = async_read(&server.stream, buffer, sizeof buffer);
    assert_pending(read, &earlier.cx);
    assert_pending(read, hand);
    send_text(&client, "x");
    assert_int_equal(finish(read), 0);
    assert_int_equal(earlier.wakes, 0);
    assert_int_equal(earlier.clones, 0);
}

TEST(a_close_fails_the_reader_and_waits_for_it_to_leave) {
    connect_pair(&client, &server);
    async_read_t read = async_read(&server.stream, buffer, sizeof buffer);
    async_close_t close = async_tcp_close(&server);
    async_close_t second = async_tcp_close(&server);
    assert_pending(read, hand);
    int wakes = spy.wakes;
    assert_pending(close, hand);
    assert_int_equal(spy.wakes, wakes + 1);
    assert_ready(second, hand, ASYNC_EBUSY);
    assert_int_equal(finish(read), ASYNC_ECLOSED);
    assert_true(spy.wakes > wakes + 1);
    assert_int_equal(finish_dropping(&close.future), 0);
    expect_end(&client);
}

TEST(a_dropped_close_still_closes) {
    connect_pair(&client, &server);
    async_close_t close = async_tcp_close(&server);
    assert_int_equal(finish_dropping(&close.future), 0);
    expect_end(&client);
}

TEST(a_dropped_read_consumes_nothing) {
    connect_pair(&client, &server);
    for (int point = 0; point < 3; point++) {
        async_read_t read = async_read(&server.stream, buffer, sizeof buffer);
        if (point > 0) assert_pending(read, hand);
        int wakes = spy.wakes;
        send_text(&client, "kept");
        if (point > 1) await_wake(wakes);
        assert_int_equal(finish_dropping(&read.future), ASYNC_ECANCELED);
        assert_int_equal(spy.clones, 0);
        expect_text(&server, "kept");
    }
}

TEST(a_dropped_accept_takes_no_connection) {
    for (int point = 0; point < 3; point++) {
        async_tcp_accept_t accept = async_tcp_accept(&listener);
        if (point > 0) assert_pending(accept, hand);
        int wakes = spy.wakes;
        async_tcp_connect_t connect = async_tcp_connect(listener_address, NULL);
        assert_int_equal(finish(connect), 0);
        if (point > 1) await_wake(wakes);
        assert_int_equal(finish_dropping(&accept.future), ASYNC_ECANCELED);
        assert_false(async_succeeded(&accept));

        accept = async_tcp_accept(&listener);
        assert_int_equal(finish(accept), 0);
        send_text(&connect.out, "here");
        expect_text(&accept.out, "here");
        close_tcp(&connect.out);
        close_tcp(&accept.out);
    }
}

/* With the backlog full, a connect stays Pending. The teardown counts what the drops left. */
TEST(a_dropped_connect_leaves_no_socket) {
    async_close_t close = async_tcp_listener_close(&listener);
    assert_int_equal(finish(close), 0);
    assert_int_equal(async_tcp_listen(&listener, hand->reactor, listener_address,
                                      &(async_socket_options_t){.backlog = 1}),
                     0);
    async_tcp_connect_t connects[6];
    int cancelled = 0;
    for (size_t i = 0; i < COUNT_OF(connects); i++) {
        connects[i] = async_tcp_connect(listener_address, NULL);
        if (i > 0) (void)async_future_poll(&connects[i].future, hand);
    }
    for (size_t i = 0; i < COUNT_OF(connects); i++) {
        int error = finish_dropping(&connects[i].future);
        if (error) assert_int_equal(error, ASYNC_ECANCELED);
        if (!error) close_tcp(&connects[i].out);
        cancelled += error != 0;
    }
    assert_true(cancelled >= 2);
    assert_int_equal(async_reactor_socket_count(hand->reactor), 0);
}

TEST(a_write_all_resumes_exactly_where_it_was_dropped) {
    static uint8_t sent[16 << 20], received[1 << 16];
    for (size_t i = 0; i < sizeof sent; i++) sent[i] = numbered_byte(i);
    connect_pair(&client, &server);

    size_t written = 0;
    int drops = 0;
    for (size_t seen = 0; seen < sizeof sent;) {
        async_write_all_t write =
            async_write_all(&client.stream, sent + written, sizeof sent - written);
        if (async_future_poll(&write.future, hand) == ASYNC_PENDING) drops++;
        assert_int_equal(async_park_wait(&net_timers->park, 0), 0);
        int error = finish_dropping(&write.future);
        written += write.out;
        assert_int_equal(error, written == sizeof sent ? 0 : ASYNC_ECANCELED);
        while (seen < written) {
            async_read_t read = async_read(&server.stream, received, sizeof received);
            assert_int_equal(finish(read), 0);
            assert_int_equal(memcmp(received, sent + seen, read.out), 0);
            seen += read.out;
        }
        assert_int_equal(seen, written);
    }
    assert_true(drops > 0);
}

TEST(a_reset_wakes_both_the_reader_and_the_writer) {
    static char flood[16 << 20];
    connect_pair(&client, &server);
    async_write_all_t write = async_write_all(&server.stream, flood, sizeof flood);
    async_read_t read = async_read(&server.stream, buffer, sizeof buffer);
    assert_pending(write, hand);
    assert_pending(read, hand);
    assert_int_equal(async_park_wait(&net_timers->park, 0), 0);
    close_tcp(&client); /* with bytes unread, which resets */

    int error = finish(write);
    assert_true(error == ASYNC_ECONNRESET || error == ASYNC_EPIPE);
    assert_true(write.out < sizeof flood);
    error = finish(read);
    assert_true(error == ASYNC_ECONNRESET || (error == 0 && read.out == 0));
}

TEST(an_always_ready_socket_yields_when_the_budget_is_spent) {
    connect_pair(&client, &server);
    send_text(&client, "abcde");
    expect_text(&server, "a");
    hand->budget = 2;
    expect_text(&server, "b");
    expect_text(&server, "c");
    int wakes = spy.wakes;
    async_read_t read = async_read(&server.stream, buffer, 1);
    assert_pending(read, hand);
    assert_int_equal(spy.wakes, wakes + 1);
    hand->budget = UINT32_MAX;
    assert_int_equal(finish(read), 0);
    assert_int_equal(buffer[0], 'd');
}

static void run_drivers(void) { assert_int_equal(async_park_wait(&net_timers->park, 0), 0); }

/* The stream repeats `noise`. Its period is a prime, so no likely gap or repeat can hide. */
enum { PERIOD = 65521, LONGEST = 20000 };
static uint8_t noise[PERIOD + LONGEST];

typedef struct {
    async_read_t read;
    async_write_t write;
    bool reading, writing; /* its last poll was Pending */
    size_t received, sent;
    int cancelled_reads, cancelled_writes;
    uint8_t bytes[LONGEST];
} traffic_t;

/* Starts a read of `size` bytes, or polls or drops the one in progress. */
static void step_reader(traffic_t *traffic, size_t size, bool drop) {
    async_read_t *read = &traffic->read;
    if (!traffic->reading) *read = async_read(&server.stream, traffic->bytes, size);
    if (traffic->reading && drop) {
        assert_int_equal(finish_dropping(&read->future), ASYNC_ECANCELED);
        traffic->cancelled_reads++;
        traffic->reading = false;
        return;
    }
    traffic->reading = async_future_poll(&read->future, hand) == ASYNC_PENDING;
    if (traffic->reading) return;
    assert_int_equal(read->error, 0);
    assert_in_range(read->out, 1, read->size);
    assert_int_equal(memcmp(traffic->bytes, noise + traffic->received % PERIOD, read->out), 0);
    traffic->received += read->out;
}

static void step_writer(traffic_t *traffic, size_t size, bool drop) {
    async_write_t *write = &traffic->write;
    if (!traffic->writing)
        *write = async_write(&client.stream, noise + traffic->sent % PERIOD, size);
    if (traffic->writing && drop) {
        traffic->writing = false;
        if (finish_dropping(&write->future) == ASYNC_ECANCELED) {
            traffic->cancelled_writes++;
            return;
        }
    } else {
        traffic->writing = async_future_poll(&write->future, hand) == ASYNC_PENDING;
        if (traffic->writing) return;
    }
    assert_int_equal(write->error, 0);
    traffic->sent += write->out;
}

/* Writes wait only on a full connection and reads on an empty one, so the tide turns. */
TEST(a_stream_survives_100000_random_cancellations) {
    static traffic_t traffic;
    uint64_t seed = 4;
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = i < PERIOD ? (uint8_t)test_random(&seed) : noise[i - PERIOD];
    connect_pair(&client, &server);

    for (int cancelled = 0; cancelled < 100000;) {
        bool flooding = cancelled / 25000 % 2;
        size_t size = 1 + test_random(&seed) % (test_random(&seed) % 8 ? 100 : LONGEST);
        bool drop = test_random(&seed) % 4;
        uint32_t choice = test_random(&seed) % 32;
        if (choice < 2)
            run_drivers();
        else if ((choice < 4) == flooding)
            step_reader(&traffic, size, drop);
        else
            step_writer(&traffic, size, drop);
        cancelled = traffic.cancelled_reads + traffic.cancelled_writes;
    }
    assert_true(traffic.cancelled_reads > 10000 && traffic.cancelled_writes > 10000);

    if (traffic.writing) step_writer(&traffic, 1, true);
    while (traffic.received < traffic.sent) {
        int wakes = spy.wakes;
        step_reader(&traffic, LONGEST, false);
        if (traffic.reading) await_wake(wakes);
    }
    if (traffic.reading) step_reader(&traffic, 1, true);
    assert_int_equal(traffic.received, traffic.sent);
    close_tcp(&client);
    expect_end(&server);
}

/* Clients arrive before and after the accept reaches the system. The teardown counts descriptors.
 */
TEST(no_connection_is_lost_to_10000_cancelled_accepts) {
    uint64_t seed = 7;
    for (int round = 0; round < 10000; round++) {
        async_tcp_accept_t accept = async_tcp_accept(&listener);
        async_tcp_connect_t connect = async_tcp_connect(listener_address, NULL);
        bool arrives = test_random(&seed) % 4 == 0;
        assert_pending(accept, hand);
        if (test_random(&seed) % 2) run_drivers();
        if (arrives) assert_int_equal(finish(connect), 0);
        if (test_random(&seed) % 2) run_drivers();
        assert_int_equal(finish_dropping(&accept.future), ASYNC_ECANCELED);
        if (!arrives) continue;

        async_address_t here, there;
        accept = async_tcp_accept(&listener);
        assert_int_equal(finish(accept), 0);
        assert_int_equal(async_tcp_local_address(&connect.out, &here), 0);
        assert_int_equal(async_tcp_peer_address(&accept.out, &there), 0);
        assert_true(async_address_equal(here, there));
        close_tcp(&accept.out);
        close_tcp(&connect.out);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(bytes_cross_both_ways_between_the_right_addresses),
        NET_TEST(ipv6_works_too),
        NET_TEST(a_half_close_leaves_the_other_direction_open),
        NET_TEST(the_end_is_seen_when_it_arrives_with_the_last_bytes),
        NET_TEST(listen_and_connect_report_what_went_wrong),
        NET_TEST(futures_name_a_missing_reactor),
        NET_TEST(zeroed_and_closed_sockets_are_safe),
        NET_TEST(a_second_reader_is_refused_and_a_writer_is_not),
        NET_TEST(only_the_latest_waker_is_woken),
        NET_TEST(a_close_fails_the_reader_and_waits_for_it_to_leave),
        NET_TEST(a_dropped_close_still_closes),
        NET_TEST(a_dropped_read_consumes_nothing),
        NET_TEST(a_dropped_accept_takes_no_connection),
        NET_TEST(a_dropped_connect_leaves_no_socket),
        NET_TEST(a_write_all_resumes_exactly_where_it_was_dropped),
        NET_TEST(a_reset_wakes_both_the_reader_and_the_writer),
        NET_TEST(an_always_ready_socket_yields_when_the_budget_is_spent),
        NET_TEST(a_stream_survives_100000_random_cancellations),
        NET_TEST(no_connection_is_lost_to_10000_cancelled_accepts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
