/* SPDX-License-Identifier: MIT */
/* Whole-message reads and copies, over TCP. */
#include "fixture.h"
#include <string.h>

static char buffer[16];

static void assert_slice(async_slice_t slice, const char *text) {
    assert_int_equal(slice.size, strlen(text));
    assert_memory_equal(slice.data, text, slice.size);
}

static void half_close(async_stream_t *stream) {
    async_shutdown_t shutdown = async_shutdown(stream);
    assert_int_equal(finish(shutdown), 0);
}

/* Polls `future`, which stays Pending, until `*progress` has reached `goal`. */
#define poll_until(slot, progress, goal)              \
    for (int wakes = spy.wakes;; wakes = spy.wakes) { \
        assert_pending(slot, hand);                   \
        if ((progress) >= (goal)) break;              \
        await_wake(wakes);                            \
    }

TEST(read_exact_resumes_after_a_drop_and_reports_an_early_end) {
    connect_pair(&client, &server);
    send_text(&client, "abc");
    async_read_exact_t read = async_read_exact(&server.stream, buffer, 6);
    poll_until(read, read.out, 3);
    assert_int_equal(finish_dropping(&read.future), ASYNC_ECANCELED);
    assert_int_equal(read.out, 3);

    send_text(&client, "defgh");
    half_close(&client.stream);
    read = async_read_exact(&server.stream, buffer + 3, 3);
    assert_int_equal(finish(read), 0);
    assert_memory_equal(buffer, "abcdef", 6);
    read = async_read_exact(&server.stream, buffer, 0);
    assert_int_equal(finish(read), 0);
    read = async_read_exact(&server.stream, buffer, 6);
    assert_int_equal(finish(read), ASYNC_EEOF);
    assert_int_equal(read.out, 2);
}

TEST(read_until_keeps_a_split_delimiter_and_what_follows_it) {
    char body[8];
    connect_pair(&client, &server);
    async_reader_t reader = async_reader(&server.stream, buffer, sizeof buffer);
    send_text(&client, "one\r");
    async_read_until_t line = async_read_until(&reader, "\r\n");
    poll_until(line, reader.end_, 4);
    assert_int_equal(finish_dropping(&line.future), ASYNC_ECANCELED);
    assert_slice(line.out, "one\r");

    send_text(&client, "\na longer line\r\n12345678");
    line = async_read_until(&reader, "\r\n");
    assert_int_equal(finish(line), 0);
    assert_slice(line.out, "one\r\n");
    line = async_read_until(&reader, "\r\n");
    assert_int_equal(finish(line), 0);
    assert_slice(line.out, "a longer line\r\n");
    async_read_exact_t read = async_read_exact(&reader.stream, body, sizeof body);
    assert_int_equal(finish(read), 0);
    assert_memory_equal(body, "12345678", 8);

    async_write_all_t write = async_write_all(&reader.stream, "ok", 2);
    assert_int_equal(finish(write), 0);
    half_close(&reader.stream);
    expect_text(&client, "ok");
    expect_end(&client);
}

TEST(read_until_refuses_a_long_message_and_loses_nothing) {
    char taken[16];
    connect_pair(&client, &server);
    async_reader_t reader = async_reader(&server.stream, buffer, sizeof buffer);
    send_text(&client, "fifteen bytes..\nsixteen bytes...tail");
    half_close(&client.stream);
    async_read_until_t line = async_read_until(&reader, "");
    assert_int_equal(finish(line), ASYNC_EINVAL);
    line = async_read_until(&reader, "\n");
    assert_int_equal(finish(line), 0);
    line = async_read_until(&reader, "\n");
    assert_int_equal(finish(line), ASYNC_EMSGSIZE);
    assert_slice(line.out, "sixteen bytes...");

    async_read_exact_t read = async_read_exact(&reader.stream, taken, sizeof taken);
    assert_int_equal(finish(read), 0);
    assert_memory_equal(taken, "sixteen bytes...", 16);
    line = async_read_until(&reader, "\n");
    assert_int_equal(finish(line), ASYNC_EEOF);
    assert_slice(line.out, "tail");
}

/* The budget stops the copy after each number of operations in turn. */
TEST(a_copy_dropped_anywhere_can_be_resumed) {
    static const char text[] = "forty bytes go round through sixteen....";
    int with_unwritten = 0;
    for (uint32_t budget = 0; budget < 6; budget++) {
        connect_pair(&client, &server);
        send_text(&client, "!");
        send_text(&client, text);
        half_close(&client.stream);
        expect_text(&server, "!");

        async_copy_t copy = async_copy(&server.stream, &server.stream, buffer, sizeof buffer);
        hand->budget = budget;
        assert_pending(copy, hand);
        hand->budget = UINT32_MAX;
        assert_int_equal(finish_dropping(&copy.future), ASYNC_ECANCELED);
        with_unwritten += copy.unwritten.size > 0;

        async_write_all_t write =
            async_write_all(&server.stream, copy.unwritten.data, copy.unwritten.size);
        assert_int_equal(finish(write), 0);
        uint64_t total = copy.out + write.out;
        copy = async_copy(&server.stream, &server.stream, buffer, sizeof buffer);
        assert_int_equal(finish(copy), 0);
        assert_int_equal(total + copy.out, strlen(text));
        expect_text(&client, text);
        close_tcp(&client);
        close_tcp(&server);
    }
    /* A completion back end may be waiting for its first receive at every one of these points. */
    if (strcmp(async_reactor_backend(hand->reactor), "epoll") == 0) assert_true(with_unwritten > 0);
}

TEST(copy_both_passes_each_half_close_on) {
    async_tcp_t near, far;
    connect_pair(&client, &server);
    connect_pair(&near, &far);
    async_copy_both_t both =
        async_copy_both(&server.stream, &near.stream, buffer, sizeof buffer, ASYNC_FOREVER);
    send_text(&client, "a question of some length");
    half_close(&client.stream);
    poll_until(both, async_succeeded(&both.a_to_b), true);
    expect_text(&far, "a question of some length");
    expect_end(&far);

    send_text(&far, "an answer");
    close_tcp(&far);
    assert_int_equal(finish(both), 0);
    expect_text(&client, "an answer");
    expect_end(&client);
    assert_int_equal(both.a_to_b.out, 25);
    assert_int_equal(both.b_to_a.out, 9);
    close_tcp(&near);
}

TEST(copy_both_times_out_only_after_a_whole_idle_period) {
    static async_timers_t manual;
    async_tcp_t near, far;
    async_timers_init(&manual, NULL);
    hand->timers = &manual;
    connect_pair(&client, &server);
    connect_pair(&near, &far);
    async_copy_both_t both =
        async_copy_both(&server.stream, &near.stream, buffer, sizeof buffer, 100);
    assert_pending(both, hand);
    async_timers_advance(&manual, 99);
    send_text(&far, "x");
    poll_until(both, both.b_to_a.out, 1);
    async_timers_advance(&manual, 198);
    assert_pending(both, hand);
    async_timers_advance(&manual, 199);
    assert_int_equal(finish(both), ASYNC_ETIMEDOUT);

    for (int polls = 0; polls < 2; polls++) {
        both = async_copy_both(&server.stream, &near.stream, buffer, sizeof buffer, 100);
        if (polls) assert_pending(both, hand);
        assert_int_equal(finish_dropping(&both.future), ASYNC_ECANCELED);
        assert_int_equal(async_timers_count(&manual), 0);
    }
    close_tcp(&near);
    close_tcp(&far);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(read_exact_resumes_after_a_drop_and_reports_an_early_end),
        NET_TEST(read_until_keeps_a_split_delimiter_and_what_follows_it),
        NET_TEST(read_until_refuses_a_long_message_and_loses_nothing),
        NET_TEST(a_copy_dropped_anywhere_can_be_resumed),
        NET_TEST(copy_both_passes_each_half_close_on),
        NET_TEST(copy_both_times_out_only_after_a_whole_idle_period),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
