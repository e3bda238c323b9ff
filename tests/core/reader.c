/* SPDX-License-Identifier: MIT */
/* The reader, over a stream that the test feeds by hand. */
#include "test.h"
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
    memcpy(buffer, "\r\n", 2); /* found only by searching again */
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_read_is_refused_while_a_read_until_waits),
        cmocka_unit_test(a_restarted_search_goes_on_where_it_was),
        cmocka_unit_test(another_delimiter_or_a_read_moves_the_search_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
