/* SPDX-License-Identifier: MIT */
/* Session tickets: none by default, and operations between the halves of a split one. */
#include "by_hand.h"

/* A socket that is closed with bytes unread sends a reset, which can overtake its data. */
TEST(a_client_that_only_writes_is_sent_no_ticket) {
    connect_wide();
    say(&client, "one");
    assert_hears(&server, "one");
    say(&client, "two");
    assert_int_equal(wires[CLIENT].in.length, 0);
    assert_at_once(async_close(&client), 0);
    assert_hears(&server, "two");
    assert_hears(&server, "");
    disconnect();
}

/* Has the server send a ticket of several records and then "after". Only the first record has
 * arrived, and the client has read it. */
static void receive_part_of_a_ticket(async_read_t *read) {
    SSL *ssl = async_tls_ssl(&server);
    lane_t *lane = &wires[CLIENT].in;
    SSL_clear_options(ssl, SSL_OP_NO_TICKET);
    assert_true(SSL_set_max_send_fragment(ssl, 512));
    assert_true(SSL_SESSION_set1_ticket_appdata(SSL_get_session(ssl), large, 2000));
    assert_true(SSL_new_session_ticket(ssl));
    say(&server, "after");
    assert_true(lane->length > 2000);
    lane->readable = SSL3_RT_HEADER_LENGTH + lane->bytes[3] * 256U + lane->bytes[4];
    *read = async_read(&client.stream, got, sizeof got);
    assert_pending(*read, &reader_spy.cx);
    assert_true(SSL_in_init(async_tls_ssl(&client)));
}

TEST(a_write_between_the_halves_of_a_ticket_waits_and_succeeds) {
    enum { ALONE, READER_FIRST, WRITER_FIRST, READER_LEAVES, ORDERS };
    for (int order = 0; order < ORDERS; order++) {
        async_read_t read;
        connect_wide();
        receive_part_of_a_ticket(&read);
        if (order == ALONE) assert_dropped(read, &reader_spy.cx, ASYNC_ECANCELED);
        async_write_t write = async_write(&client.stream, "between", 7);
        assert_pending(write, &writer_spy.cx);
        if (order == READER_LEAVES) assert_dropped(read, &reader_spy.cx, ASYNC_ECANCELED);

        lane_release(&wires[CLIENT].in, false);
        if (order == READER_FIRST) {
            assert_true(reader_spy.wakes);
            assert_ready(read, &reader_spy.cx, 0);
        }
        if (order != WRITER_FIRST) assert_true(writer_spy.wakes);
        assert_ready(write, &writer_spy.cx, 0);
        if (order == WRITER_FIRST) {
            assert_true(reader_spy.wakes);
            assert_ready(read, &reader_spy.cx, 0);
        }
        if (read.error) assert_hears(&client, "after");
        assert_memory_equal(got, "after", 5);
        assert_hears(&server, "between");
        disconnect();
    }
}

/* Whichever was polled last is put aside, and the other must be woken all the same. */
TEST(a_future_that_is_put_aside_keeps_the_rest_of_a_ticket_from_nobody) {
    for (int read_is_aside = 0; read_is_aside < 2; read_is_aside++) {
        async_read_t read;
        connect_wide();
        receive_part_of_a_ticket(&read);
        async_write_t write = async_write(&client.stream, "between", 7);
        assert_pending(write, &writer_spy.cx);
        assert_pending(read, &reader_spy.cx);
        if (!read_is_aside) assert_pending(write, &writer_spy.cx);

        reader_spy.wakes = writer_spy.wakes = 0;
        lane_release(&wires[CLIENT].in, false);
        assert_true(read_is_aside ? writer_spy.wakes : reader_spy.wakes);
        if (read_is_aside) assert_ready(write, &writer_spy.cx, 0);
        assert_ready(read, &reader_spy.cx, 0);
        if (!read_is_aside) assert_ready(write, &writer_spy.cx, 0);
        assert_hears(&server, "between");
        disconnect();
    }
}

/* The clone stands for a wake that another thread has yet to finish. */
TEST(a_close_waits_for_a_wake_that_is_meant_for_both_sides) {
    async_read_t read;
    connect_wide();
    receive_part_of_a_ticket(&read);
    async_write_t write = async_write(&client.stream, "between", 7);
    assert_pending(write, &writer_spy.cx);
    async_waker_t in_flight = async_waker_clone(async_waker(&client.relay_, 0));
    assert_dropped(write, &writer_spy.cx, ASYNC_ECANCELED);
    assert_dropped(read, &reader_spy.cx, ASYNC_ECANCELED);
    async_close_t close = async_close(&client);
    assert_pending(close, &spy.cx);
    spy.wakes = 0;
    async_waker_wake(in_flight);
    assert_true(spy.wakes);
    assert_ready(close, &spy.cx, 0);
    disconnect();
}

TEST(a_shutdown_between_the_halves_of_a_ticket_succeeds) {
    async_read_t read;
    connect_wide();
    receive_part_of_a_ticket(&read);
    async_shutdown_t shutdown = async_shutdown(&client.stream);
    bool waits = async_future_poll(&shutdown.future, &writer_spy.cx) == ASYNC_PENDING;
    lane_release(&wires[CLIENT].in, false);
    assert_ready(read, &reader_spy.cx, 0);
    if (waits) {
        assert_true(writer_spy.wakes);
        assert_ready(shutdown, &writer_spy.cx, 0);
    }
    assert_int_equal(shutdown.error, 0);
    assert_hears(&server, "");
    disconnect();
}

TEST(a_close_between_the_halves_of_a_ticket_waits_for_no_peer) {
    async_read_t read;
    connect_wide();
    receive_part_of_a_ticket(&read);
    assert_dropped(read, &reader_spy.cx, ASYNC_ECANCELED);
    async_close_t close = async_close(&client);
    assert_int_equal(async_future_poll(&close.future, &spy.cx), ASYNC_READY);
    disconnect();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_client_that_only_writes_is_sent_no_ticket),
        cmocka_unit_test(a_write_between_the_halves_of_a_ticket_waits_and_succeeds),
        cmocka_unit_test(a_future_that_is_put_aside_keeps_the_rest_of_a_ticket_from_nobody),
        cmocka_unit_test(a_close_waits_for_a_wake_that_is_meant_for_both_sides),
        cmocka_unit_test(a_shutdown_between_the_halves_of_a_ticket_succeeds),
        cmocka_unit_test(a_close_between_the_halves_of_a_ticket_waits_for_no_peer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
