/* SPDX-License-Identifier: MIT */
/* TLS as a stream, polled by hand over wires: who is woken, and what reaches the peer. */
#include "connection.h"
#include "wire.h"

static wire_t wires[2];
static async_tls_t client, server;
static spy_t spy, reader_spy, writer_spy;
static char got[WIRE_WIDE], large[40000];

/* Runs both to their ends, polling each only after a wake. */
static void run_both(async_future_t *a, async_future_t *b) {
    async_future_t *futures[] = {a, b};
    spy_t spies[2];
    for (int i = 0; i < 2; i++) spy_init(&spies[i]), spies[i].wakes = 1;
    while (!async_future_is_done(a) || !async_future_is_done(b)) {
        assert_true(spies[0].wakes || spies[1].wakes);
        for (int i = 0; i < 2; i++) {
            if (!spies[i].wakes) continue;
            spies[i].wakes = 0;
            if (!async_future_is_done(futures[i]))
                (void)async_future_poll(futures[i], &spies[i].cx);
        }
    }
    assert_int_equal(spies[0].clones + spies[1].clones, 0);
}

#define assert_both(a, b)                   \
    do {                                    \
        run_both(&(a).future, &(b).future); \
        assert_int_equal((a).error, 0);     \
        assert_int_equal((b).error, 0);     \
    } while (0)

static void connect_over(wire_options_t options) {
    spy_init(&spy), spy_init(&reader_spy), spy_init(&writer_spy);
    wires_init(wires, options);
    client = server = (async_tls_t){0};
    async_tls_handshake_t connect = handshake(&client, &wires[CLIENT].stream, CLIENT);
    async_tls_handshake_t accept = handshake(&server, &wires[SERVER].stream, SERVER);
    assert_both(connect, accept);
}

static void connect_wide(void) { connect_over((wire_options_t){.capacity = WIRE_WIDE}); }
static void connect_narrow(void) { connect_over((wire_options_t){.capacity = 100}); }

static void abandon(async_tls_t *tls) {
    async_close_t close = async_close(tls);
    assert_int_equal(async_future_drop(&close.future, &spy.cx), ASYNC_READY);
}

static void disconnect(void) {
    abandon(&client);
    abandon(&server);
    wires_finish(wires);
    assert_int_equal(spy.clones + reader_spy.clones + writer_spy.clones, 0);
}

static void say(async_tls_t *tls, const char *text) {
    assert_at_once(async_write_all(&tls->stream, text, strlen(text)), 0);
    assert_at_once(async_flush(&tls->stream), 0);
}

static void assert_hears(async_tls_t *tls, const char *text) {
    async_read_t read = async_read(&tls->stream, got, sizeof got);
    assert_ready(read, &spy.cx, 0);
    assert_int_equal(read.out, strlen(text));
    assert_memory_equal(got, text, read.out);
}

/* Leaves a write of `large` waiting for room, and returns how much was taken before it. */
static size_t fill(async_tls_t *tls, async_write_t *write) {
    for (size_t taken = 0;; taken += write->out) {
        assert_true(taken < sizeof large);
        *write = async_write(&tls->stream, large + taken, sizeof large - taken);
        if (async_future_poll(&write->future, &writer_spy.cx) == ASYNC_PENDING) return taken;
        assert_int_equal(write->error, 0);
    }
}

static size_t fill_and_drop(async_tls_t *tls) {
    async_write_t write;
    size_t taken = fill(tls, &write);
    assert_int_equal(async_future_drop(&write.future, &writer_spy.cx), ASYNC_READY);
    assert_true(write.error == 0 || write.error == ASYNC_ECANCELED);
    return taken + (write.error ? 0 : write.out);
}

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

TEST(a_shutdown_only_sends_and_reading_goes_on) {
    connect_wide();
    async_read_t read = async_read(&client.stream, got, sizeof got);
    assert_pending(read, &reader_spy.cx);
    assert_at_once(async_shutdown(&client.stream), 0);
    assert_at_once(async_write(&client.stream, "x", 1), ASYNC_EPIPE);
    assert_hears(&server, "");
    assert_hears(&server, "");
    say(&server, "last");
    assert_true(reader_spy.wakes);
    assert_ready(read, &reader_spy.cx, 0);
    assert_int_equal(read.out, 4);
    disconnect();
}

TEST(a_shutdown_follows_a_key_update_that_is_still_to_be_sent) {
    connect_wide();
    assert_true(SSL_key_update(async_tls_ssl(&client), SSL_KEY_UPDATE_REQUESTED));
    assert_at_once(async_shutdown(&client.stream), 0);
    assert_hears(&server, "");
    say(&server, "last");
    assert_hears(&client, "last");
    disconnect();
}

/* The peer may close once it has read close-notify, and more bytes would make that a reset. */
TEST(no_answer_to_a_key_update_follows_close_notify) {
    connect_wide();
    assert_at_once(async_shutdown(&client.stream), 0);
    for (int i = 0; i < 3; i++) {
        assert_true(SSL_key_update(async_tls_ssl(&server), SSL_KEY_UPDATE_REQUESTED));
        say(&server, "new");
        assert_hears(&client, "new");
        assert_at_once(async_flush(&client.stream), 0);
    }
    disconnect();
}

TEST(a_close_waits_for_no_answer) {
    connect_wide();
    assert_at_once(async_close(&client), 0);
    assert_hears(&server, "");
    disconnect();
}

TEST(a_peer_that_does_not_read_holds_up_no_drop) {
    connect_narrow();
    async_read_t read = async_read(&client.stream, got, 1);
    assert_pending(read, &reader_spy.cx);
    fill_and_drop(&client);
    async_shutdown_t shutdown = async_shutdown(&client.stream);
    assert_pending(shutdown, &spy.cx);
    assert_dropped(shutdown, &spy.cx, ASYNC_ECANCELED);

    assert_pending(read, &reader_spy.cx);
    reader_spy.wakes = 0;
    async_close_t close = async_close(&client);
    assert_pending(close, &spy.cx);
    assert_true(reader_spy.wakes);
    assert_ready(read, &reader_spy.cx, ASYNC_ECLOSED);
    assert_pending(close, &spy.cx);
    assert_dropped(close, &spy.cx, ASYNC_ECANCELED);
    disconnect();
}

TEST(no_close_notify_follows_a_fatal_error) {
    connect_wide();
    say(&server, "damaged");
    wires[CLIENT].in.bytes[wires[CLIENT].in.length - 1] ^= 1;
    assert_at_once(async_read(&client.stream, got, sizeof got), ASYNC_ETLS);
    assert_at_once(async_read(&client.stream, got, sizeof got), ASYNC_ETLS);
    assert_at_once(async_write(&client.stream, "x", 1), ASYNC_ETLS);
    assert_at_once(async_shutdown(&client.stream), ASYNC_ETLS);
    async_close_t close = async_close(&client);
    assert_int_equal(async_future_poll(&close.future, &spy.cx), ASYNC_READY);

    const lane_t *sent = &wires[SERVER].in; /* one record, which is the alert */
    assert_int_equal(sent->length, SSL3_RT_HEADER_LENGTH + sent->bytes[4]);
    assert_at_once(async_read(&server.stream, got, sizeof got), ASYNC_ETLS);
    disconnect();
}

TEST(a_cut_at_any_byte_gives_the_whole_records_and_then_an_error) {
    for (size_t kept = 0, record = 1; kept <= record; kept++) {
        connect_wide();
        lane_t *lane = &wires[SERVER].in;
        say(&client, "first");
        record = lane->length;
        say(&client, "other");
        lane->length = record + kept;
        lane_release(lane, true);
        assert_at_once(async_read_exact(&server.stream, got, kept == record ? 10 : 5), 0);
        assert_memory_equal(got, "firstother", kept == record ? 10 : 5);
        for (int i = 0; i < 2; i++) assert_at_once(async_read(&server.stream, got, 1), ASYNC_EEOF);
        disconnect();
    }
}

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

TEST(a_stream_with_no_buffer_carries_a_handshake_and_data) {
    connect_over((wire_options_t){.capacity = 0});
    send_t send = ASYNC_NEW(send_t, .stream = &client.stream, .data = large, .size = sizeof large);
    receive_t receive =
        ASYNC_NEW(receive_t, .stream = &server.stream, .into = got, .size = sizeof got);
    assert_both(send, receive);
    assert_int_equal(receive.out, sizeof large);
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
        cmocka_unit_test(a_shutdown_only_sends_and_reading_goes_on),
        cmocka_unit_test(a_shutdown_follows_a_key_update_that_is_still_to_be_sent),
        cmocka_unit_test(no_answer_to_a_key_update_follows_close_notify),
        cmocka_unit_test(a_close_waits_for_no_answer),
        cmocka_unit_test(a_peer_that_does_not_read_holds_up_no_drop),
        cmocka_unit_test(no_close_notify_follows_a_fatal_error),
        cmocka_unit_test(a_cut_at_any_byte_gives_the_whole_records_and_then_an_error),
        cmocka_unit_test(a_client_that_only_writes_is_sent_no_ticket),
        cmocka_unit_test(a_stream_with_no_buffer_carries_a_handshake_and_data),
        cmocka_unit_test(a_write_between_the_halves_of_a_ticket_waits_and_succeeds),
        cmocka_unit_test(a_future_that_is_put_aside_keeps_the_rest_of_a_ticket_from_nobody),
        cmocka_unit_test(a_close_waits_for_a_wake_that_is_meant_for_both_sides),
        cmocka_unit_test(a_shutdown_between_the_halves_of_a_ticket_succeeds),
        cmocka_unit_test(a_close_between_the_halves_of_a_ticket_waits_for_no_peer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
