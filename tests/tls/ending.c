/* SPDX-License-Identifier: MIT */
/* How a TLS connection ends: shutdowns, closes, fatal errors and cuts. */
#include "by_hand.h"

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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shutdown_only_sends_and_reading_goes_on),
        cmocka_unit_test(a_shutdown_follows_a_key_update_that_is_still_to_be_sent),
        cmocka_unit_test(no_answer_to_a_key_update_follows_close_notify),
        cmocka_unit_test(a_close_waits_for_no_answer),
        cmocka_unit_test(a_peer_that_does_not_read_holds_up_no_drop),
        cmocka_unit_test(no_close_notify_follows_a_fatal_error),
        cmocka_unit_test(a_cut_at_any_byte_gives_the_whole_records_and_then_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
