/* SPDX-License-Identifier: MIT */
/* The reader, over a stream that the test feeds by hand. */
#include "panic.h"
#include <string.h>

static const char *incoming;

static async_poll_t source_read(async_read_t *read, async_context_t *cx) {
    (void)cx;
    size_t size = strlen(incoming);
    if (size == 0) return ASYNC_PENDING;
    read->out = size < read->size ? size : read->size;
    memcpy(read->buffer, incoming, read->out);
    incoming += read->out;
    return ASYNC_READY;
}

static const async_stream_ops_t source_ops = {.read = source_read};
static async_stream_t source = {&source_ops};
static async_context_t cx;
static async_reader_t reader;
static char buffer[64];

static void start(const char *text) {
    incoming = text;
    cx = async_context_noop();
    reader = async_reader(&source, buffer, sizeof buffer);
}

static void assert_message(const char *delimiter, const char *expected) {
    async_read_until_t until = async_read_until(&reader, delimiter);
    assert_ready(until, &cx, 0);
    assert_int_equal(until.out.size, strlen(expected));
    assert_memory_equal(until.out.data, expected, until.out.size);
}

static void search_in_vain(const char *delimiter) {
    async_read_until_t until = async_read_until(&reader, delimiter);
    assert_pending(until, &cx);
    assert_dropped(until, &cx, ASYNC_ECANCELED);
}

TEST(a_second_read_is_refused_while_a_read_until_waits) {
    char stolen[8];
    start("ab,cd");
    async_read_until_t line = async_read_until(&reader, "\n");
    assert_pending(line, &cx);
    async_read_t read = async_read(&reader.stream, stolen, sizeof stolen);
    assert_ready(read, &cx, ASYNC_EBUSY);
    async_read_until_t field = async_read_until(&reader, ",");
    assert_ready(field, &cx, ASYNC_EBUSY);
    field = async_read_until(&reader, ",");
    assert_dropped(field, &cx, ASYNC_ECANCELED);
    read = async_read(&reader.stream, stolen, sizeof stolen);
    assert_ready(read, &cx, ASYNC_EBUSY);

    incoming = "\nef";
    assert_ready(line, &cx, 0);
    assert_int_equal(line.out.size, 6);
    read = async_read(&reader.stream, stolen, sizeof stolen);
    assert_ready(read, &cx, 0);
    assert_int_equal(read.out, 2);
}

TEST(a_restarted_search_goes_on_where_it_was) {
    start("abcdef\r");
    search_in_vain("\r\n");
    buffer[0] = '\r'; /* a delimiter that is found only by searching again */
    buffer[1] = '\n';
    incoming = "\n";
    assert_message("\r\n", "\r\ncdef\r\n");
}

TEST(another_delimiter_or_a_read_moves_the_search_back) {
    char delimiter[] = "\n", taken[2];
    start("ab,cd;ef");
    search_in_vain(delimiter);
    delimiter[0] = ',';
    assert_message(delimiter, "ab,");

    search_in_vain("\n");
    async_read_t read = async_read(&reader.stream, taken, sizeof taken);
    assert_ready(read, &cx, 0);
    incoming = "\n";
    assert_message("\n", ";ef\n");

    incoming = "a--boundary-1b";
    search_in_vain("--boundary-2");
    assert_message("--boundary-1", "a--boundary-1");
}

TEST(a_parser_sees_consumes_and_awaits_more) {
    start("3:ab");
    assert_int_equal(async_reader_buffered(&reader).size, 0);
    async_reader_fill_t fill = async_reader_fill(&reader);
    assert_ready(fill, &cx, 0);
    assert_int_equal(fill.out.size, 4);
    async_reader_consume(&reader, 2);

    fill = async_reader_fill(&reader);
    assert_pending(fill, &cx);
    assert_dropped(fill, &cx, ASYNC_ECANCELED);
    fill = async_reader_fill(&reader);
    assert_pending(fill, &cx);
    incoming = "c\n";
    assert_ready(fill, &cx, 0);
    assert_int_equal(fill.out.size, 4);
    assert_memory_equal(fill.out.data, "abc\n", 4);
    async_reader_consume(&reader, 1);
    assert_message("\n", "bc\n");
}

TEST(a_full_reader_cannot_be_filled_and_keeps_its_bytes) {
    start("0123456789");
    reader = async_reader(&source, buffer, 4);
    async_reader_fill_t fill = async_reader_fill(&reader);
    assert_ready(fill, &cx, 0);
    fill = async_reader_fill(&reader);
    assert_ready(fill, &cx, ASYNC_EMSGSIZE);
    assert_int_equal(fill.out.size, 4);
    assert_memory_equal(async_reader_buffered(&reader).data, "0123", 4);
}

TEST(consuming_what_is_not_there_or_during_a_read_panics) {
    start("");
    assert_panics("async_reader_fill first", async_reader_consume(&reader, 1));
    static async_reader_fill_t fill;
    fill = async_reader_fill(&reader);
    assert_pending(fill, &cx);
    assert_panics("being read", async_reader_consume(&reader, 0));
    assert_dropped(fill, &cx, ASYNC_ECANCELED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_read_is_refused_while_a_read_until_waits),
        cmocka_unit_test(a_restarted_search_goes_on_where_it_was),
        cmocka_unit_test(another_delimiter_or_a_read_moves_the_search_back),
        cmocka_unit_test(a_parser_sees_consumes_and_awaits_more),
        cmocka_unit_test(a_full_reader_cannot_be_filled_and_keeps_its_bytes),
        cmocka_unit_test(consuming_what_is_not_there_or_during_a_read_panics),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
