/* SPDX-License-Identifier: MIT */
/* Reads and writes of TLS: who is woken, and what reaches the peer. */
#include "by_hand.h"

static void plant_error(void) { ERR_raise(ERR_LIB_SSL, SSL_R_BAD_LENGTH); }

TEST(a_failed_handshake_leaves_no_error_for_another_connection) {
    static wire_t others[2];
    static const char request[] = "GET / HTTP/1.1\r\n\r\n";
    async_tls_t refused = {0};
    connect_wide();
    wires_init(others, wires[0].options);
    assert_at_once(async_write_all(&others[CLIENT].stream, request, sizeof request), 0);
    assert_at_once(handshake(&refused, &others[SERVER].stream, SERVER), ASYNC_ENOTTLS);
    assert_int_equal(ERR_peek_error(), 0);

    async_read_t read = async_read(&client.stream, got, sizeof got);
    assert_pending(read, &spy.cx);
    say(&server, "well");
    assert_ready(read, &spy.cx, 0);

    abandon(&refused);
    for (int i = 0; i < 2; i++) assert_at_once(async_close(&others[i]), 0);
    wires_finish(others);
    disconnect();
}

/* Polls them in turn, with an error in OpenSSL's queue each time. */
static void run_with_errors(async_future_t *a, async_future_t *b) {
    for (int i = 0; !async_future_is_done(a) || !async_future_is_done(b); i++) {
        async_future_t *next = i % 2 ? a : b;
        assert_true(i < 1000);
        plant_error();
        if (!async_future_is_done(next)) (void)async_future_poll(next, &spy.cx);
    }
    ERR_clear_error();
    assert_int_equal(a->error, 0);
    assert_int_equal(b->error, 0);
}

TEST(an_error_left_by_other_code_harms_no_call) {
    spy_init(&spy);
    wires_init(wires, (wire_options_t){.capacity = 10});
    async_tls_handshake_t connect = handshake(&client, &wires[CLIENT].stream, CLIENT);
    async_tls_handshake_t accept = handshake(&server, &wires[SERVER].stream, SERVER);
    run_with_errors(&connect.future, &accept.future);

    send_t send = ASYNC_NEW(send_t, .stream = &client.stream, .data = large, .size = 300);
    receive_t receive = ASYNC_NEW(receive_t, .stream = &server.stream, .into = got, .size = 400);
    run_with_errors(&send.future, &receive.future);
    assert_int_equal(receive.out, 300);
    disconnect();
}

TEST(after_a_dropped_write_the_peer_gets_exactly_what_was_reported) {
    connect_narrow();
    memset(large, 'a', sizeof large);
    size_t taken = fill_and_drop(&client);
    memset(large, '!', sizeof large);

    send_t send = ASYNC_NEW(send_t, .stream = &client.stream, .data = "xyz", .size = 3);
    receive_t receive =
        ASYNC_NEW(receive_t, .stream = &server.stream, .into = got, .size = sizeof got);
    assert_both(send, receive);
    assert_int_equal(receive.out, taken + 3);
    for (size_t i = 0; i < taken; i++) assert_int_equal(got[i], 'a');
    assert_memory_equal(got + taken, "xyz", 3);
    disconnect();
}

TEST(a_write_that_a_close_interrupts_reports_what_the_peer_gets) {
    connect_narrow();
    async_write_all_t write = async_write_all(&client.stream, large, sizeof large);
    async_close_t close = async_close(&client);
    assert_pending(write, &writer_spy.cx);
    assert_pending(close, &spy.cx);
    assert_true(writer_spy.wakes);
    assert_ready(write, &writer_spy.cx, ASYNC_ECLOSED);

    receive_t receive =
        ASYNC_NEW(receive_t, .stream = &server.stream, .into = got, .size = sizeof got);
    assert_both(close, receive);
    assert_int_equal(receive.out, write.out);
    disconnect();
}

TEST(a_close_that_loses_held_bytes_says_so) {
    for (int peer_goes = 0; peer_goes < 2; peer_goes++) {
        connect_narrow();
        assert_true(fill_and_drop(&client) > 0);
        async_close_t close = async_close(&client);
        assert_pending(close, &spy.cx);
        if (peer_goes) {
            abandon(&server);
            assert_ready(close, &spy.cx, ASYNC_EPIPE);
        } else {
            assert_dropped(close, &spy.cx, ASYNC_ECANCELED);
            assert_at_once(async_read(&server.stream, got, 1), ASYNC_EEOF);
        }
        disconnect();
    }
}

TEST(a_peer_that_has_gone_is_no_error_to_a_close) {
    connect_wide();
    say(&client, "sent");
    abandon(&server);
    assert_at_once(async_close(&client), 0);
    disconnect();
}

TEST(slices_share_a_record_until_it_is_full) {
    const async_slice_t slices[] = {{"ab", 2}, {NULL, 0}, {"c", 1}, {large, sizeof large}};
    connect_wide();
    memset(large, 'd', sizeof large);
    async_write_t write = async_write_vectored(&client.stream, slices, COUNT_OF(slices));
    assert_ready(write, &spy.cx, 0);
    assert_int_equal(write.out, SSL3_RT_MAX_PLAIN_LENGTH);
    async_read_t read = async_read(&server.stream, got, sizeof got);
    assert_ready(read, &spy.cx, 0);
    assert_int_equal(read.out, write.out);
    assert_memory_equal(got, "abc", 3);
    assert_memory_equal(got + 3, large, read.out - 3);
    disconnect();
}

TEST(a_second_reader_or_writer_is_busy_and_the_first_goes_on) {
    connect_narrow();
    async_write_t write;
    async_read_t read = async_read(&client.stream, got, 1);
    assert_pending(read, &reader_spy.cx);
    fill(&client, &write);
    assert_at_once(async_read(&client.stream, got, 1), ASYNC_EBUSY);
    assert_at_once(async_write(&client.stream, "x", 1), ASYNC_EBUSY);
    assert_at_once(async_flush(&client.stream), ASYNC_EBUSY);
    assert_at_once(async_shutdown(&client.stream), ASYNC_EBUSY);

    reader_spy.wakes = 0;
    say(&server, "x");
    assert_true(reader_spy.wakes);
    assert_ready(read, &reader_spy.cx, 0);
    assert_int_equal(async_future_drop(&write.future, &writer_spy.cx), ASYNC_READY);
    disconnect();
}

/* Makes room on the client's wire. What it takes is lost. */
static void make_room(void) {
    writer_spy.wakes = reader_spy.wakes = 0;
    assert_at_once(async_read(&wires[SERVER].stream, got, sizeof got), 0);
}

TEST(a_read_that_answers_a_key_update_leaves_the_writer_its_wake) {
    connect_narrow();
    async_write_t write;
    fill(&client, &write);
    assert_true(SSL_key_update(async_tls_ssl(&server), SSL_KEY_UPDATE_REQUESTED));
    say(&server, "new");
    assert_hears(&client, "new");
    async_read_t read = async_read(&client.stream, got, 1);
    assert_pending(read, &reader_spy.cx);
    assert_dropped(read, &reader_spy.cx, ASYNC_ECANCELED);
    if (writer_spy.wakes) assert_pending(write, &writer_spy.cx);

    make_room();
    assert_true(writer_spy.wakes);
    assert_int_equal(async_future_drop(&write.future, &writer_spy.cx), ASYNC_READY);
    disconnect();
}

TEST(a_waiting_reader_sends_what_a_dropped_write_left) {
    connect_narrow();
    async_read_t read = async_read(&client.stream, got, 1);
    assert_pending(read, &reader_spy.cx);
    size_t taken = fill_and_drop(&client);

    async_read_exact_t request = async_read_exact(&server.stream, large, taken);
    while (async_future_poll(&request.future, &spy.cx) == ASYNC_PENDING) {
        assert_true(reader_spy.wakes);
        reader_spy.wakes = 0;
        assert_pending(read, &reader_spy.cx);
    }
    assert_int_equal(request.error, 0);
    assert_dropped(read, &reader_spy.cx, ASYNC_ECANCELED);
    disconnect();
}

/* As on io_uring, where a drop waits for the kernel and wakes only whoever polled it last. */
TEST(a_writer_that_takes_over_a_slow_drop_wakes_the_reader) {
    for (int has_data = 0; has_data < 2; has_data++) {
        connect_narrow();
        fill_and_drop(&client);
        async_read_t read = async_read(&client.stream, got, 1);
        assert_pending(read, &reader_spy.cx);
        wires[CLIENT].stalls_drops = true;
        if (has_data) say(&server, "x");
        async_poll_t (*advance)(async_future_t *, async_context_t *) =
            has_data ? async_future_poll : async_future_drop;
        assert_int_equal(advance(&read.future, &reader_spy.cx), ASYNC_PENDING);

        reader_spy.wakes = 0;
        async_flush_t flush = async_flush(&client.stream);
        assert_pending(flush, &writer_spy.cx);
        wires[CLIENT].stalls_drops = false;
        async_waker_slot_wake(&wires[SERVER].in.writer);
        assert_pending(flush, &writer_spy.cx);
        assert_true(reader_spy.wakes);
        assert_int_equal(advance(&read.future, &reader_spy.cx), ASYNC_READY);
        assert_int_equal(read.error, has_data ? 0 : ASYNC_ECANCELED);
        assert_dropped(flush, &writer_spy.cx, ASYNC_ECANCELED);
        disconnect();
    }
}

TEST(a_stream_with_no_buffer_carries_a_handshake_and_data) {
    connect_over((wire_options_t){.capacity = 0});
    send_t send = ASYNC_NEW(send_t, .stream = &client.stream, .data = large, .size = sizeof large);
    receive_t receive =
        ASYNC_NEW(receive_t, .stream = &server.stream, .into = got, .size = sizeof got);
    assert_both(send, receive);
    assert_int_equal(receive.out, sizeof large);
    disconnect();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_handshake_leaves_no_error_for_another_connection),
        cmocka_unit_test(an_error_left_by_other_code_harms_no_call),
        cmocka_unit_test(after_a_dropped_write_the_peer_gets_exactly_what_was_reported),
        cmocka_unit_test(a_write_that_a_close_interrupts_reports_what_the_peer_gets),
        cmocka_unit_test(a_close_that_loses_held_bytes_says_so),
        cmocka_unit_test(a_peer_that_has_gone_is_no_error_to_a_close),
        cmocka_unit_test(slices_share_a_record_until_it_is_full),
        cmocka_unit_test(a_second_reader_or_writer_is_busy_and_the_first_goes_on),
        cmocka_unit_test(a_read_that_answers_a_key_update_leaves_the_writer_its_wake),
        cmocka_unit_test(a_waiting_reader_sends_what_a_dropped_write_left),
        cmocka_unit_test(a_writer_that_takes_over_a_slow_drop_wakes_the_reader),
        cmocka_unit_test(a_stream_with_no_buffer_carries_a_handshake_and_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
