/* SPDX-License-Identifier: MIT */
/* The stream futures, over a stream of the test's own that takes three bytes a time. */
#include "test.h"
#include <libasync/read.h>
#include <string.h>

typedef struct {
    async_stream_t stream;
    char bytes[32];
    size_t size;
    size_t room; /* past this, a write is Pending or fails with `error` */
    int error;
    bool in_kernel; /* a dropped write takes a second drop, and then succeeds */
    int drops;
} sink_t;

static async_poll_t take_bytes(sink_t *sink, async_write_t *write) {
    write->out = write->first.size < 3 ? write->first.size : 3;
    memcpy(sink->bytes + sink->size, write->first.data, write->out);
    sink->size += write->out;
    return async_future_finish(&write->future, 0);
}

static async_poll_t sink_write(async_write_t *write, async_context_t *cx) {
    sink_t *sink = ASYNC_CONTAINER_OF(write->stream, sink_t, stream);
    (void)cx;
    if (sink->size < sink->room) return take_bytes(sink, write);
    return sink->error ? async_future_finish(&write->future, sink->error) : ASYNC_PENDING;
}

static async_poll_t sink_drop_write(async_write_t *write, async_context_t *cx) {
    sink_t *sink = ASYNC_CONTAINER_OF(write->stream, sink_t, stream);
    (void)cx;
    sink->drops++;
    if (!sink->in_kernel) return ASYNC_READY;
    return sink->drops == 1 ? ASYNC_PENDING : take_bytes(sink, write);
}

static const async_stream_ops_t sink_ops = {.write = sink_write, .drop_write = sink_drop_write};

TEST(write_all_joins_up_short_writes) {
    async_context_t cx = async_context_noop();
    sink_t sink = {.stream = {&sink_ops}, .room = 6};
    async_write_all_t write = async_write_all(&sink.stream, "abcdefghij", 10);
    assert_pending(write, &cx);
    assert_int_equal(write.out, 6);
    sink.room = 30;
    assert_ready(write, &cx, 0);
    assert_int_equal(write.out, 10);
    assert_string_equal(sink.bytes, "abcdefghij");
}

TEST(write_all_keeps_its_count_after_an_error) {
    async_context_t cx = async_context_noop();
    sink_t sink = {.stream = {&sink_ops}, .room = 6, .error = ASYNC_EPIPE};
    async_write_all_t write = async_write_all(&sink.stream, "abcdefghij", 10);
    assert_ready(write, &cx, ASYNC_EPIPE);
    assert_int_equal(write.out, 6);
}

TEST(write_all_counts_a_write_that_beat_the_drop) {
    async_context_t cx = async_context_noop();
    for (size_t size = 9; size <= 10; size++) {
        sink_t sink = {.stream = {&sink_ops}, .room = 6, .in_kernel = true};
        async_write_all_t write = async_write_all(&sink.stream, "abcdefghij", size);
        assert_pending(write, &cx);
        assert_drop_pending(write, &cx);
        assert_dropped(write, &cx, size == 9 ? 0 : ASYNC_ECANCELED);
        assert_int_equal(write.out, 9);
        assert_int_equal(sink.size, 9);
    }
}

TEST(an_unpolled_future_never_reaches_the_stream) {
    async_context_t cx = async_context_noop();
    sink_t sink = {.stream = {&sink_ops}, .room = 6};
    async_write_all_t write = async_write_all(&sink.stream, "abc", 3);
    async_shutdown_t shutdown = async_shutdown(&sink.stream);
    assert_dropped(write, &cx, ASYNC_ECANCELED);
    assert_dropped(shutdown, &cx, ASYNC_ECANCELED);
    assert_int_equal(sink.drops, 0);
    assert_int_equal(sink.size, 0);
}

TEST(empty_and_unsupported_operations_answer_at_once) {
    async_context_t cx = async_context_noop();
    sink_t sink = {.stream = {&sink_ops}};
    async_write_all_t write = async_write_all(&sink.stream, NULL, 0);
    async_read_t read = async_read(&sink.stream, sink.bytes, 0);
    async_shutdown_t shutdown = async_shutdown(&sink.stream);
    async_flush_t flush = async_flush(&sink.stream);
    assert_ready(flush, &cx, 0);
    assert_ready(write, &cx, 0);
    assert_ready(read, &cx, ASYNC_EINVAL);
    assert_ready(shutdown, &cx, ASYNC_ENOTSUP);
}

/* A stream whose close takes two polls, unless it is dropped. */
typedef struct {
    async_stream_t stream, *inner;
    int error, polls, closes;
    bool dropped;
} layer_t;

static async_poll_t layer_close(async_close_t *close, async_context_t *cx) {
    layer_t *layer = ASYNC_CONTAINER_OF(close->stream, layer_t, stream);
    if (layer->polls++ == 0 && !async_close_is_dropped(close)) return ASYNC_PENDING;
    layer->closes++;
    layer->dropped = async_close_is_dropped(close);
    close->error = layer->error;
    return layer->inner ? async_close_inner(close, layer->inner, cx) : ASYNC_READY;
}

static const async_stream_ops_t layer_ops = {.close = layer_close};

TEST(a_close_reaches_the_bottom_and_reports_the_topmost_error) {
    async_context_t cx = async_context_noop();
    layer_t bottom = {.stream = {&layer_ops}, .error = ASYNC_EPIPE};
    layer_t middle = {.stream = {&layer_ops}, .inner = &bottom.stream, .error = ASYNC_EEOF};
    async_reader_t top = async_reader(&middle.stream, NULL, 0);
    async_close_t close = async_close(&top);
    assert_pending(close, &cx);
    assert_pending(close, &cx);
    assert_int_equal(bottom.closes, 0);
    assert_ready(close, &cx, ASYNC_EEOF);
    assert_int_equal(middle.closes, 1);
    assert_int_equal(bottom.closes, 1);
    assert_false(bottom.dropped);
}

TEST(a_close_that_is_dropped_unpolled_still_closes) {
    async_context_t cx = async_context_noop();
    layer_t bottom = {.stream = {&layer_ops}};
    layer_t top = {.stream = {&layer_ops}, .inner = &bottom.stream};
    async_close_t close = async_close(&top);
    assert_int_equal(async_future_drop(&close.future, &cx), ASYNC_READY);
    assert_int_equal(close.error, 0);
    assert_true(top.dropped && bottom.dropped);
}

TEST(a_stream_with_nothing_to_close_closes_at_once) {
    async_context_t cx = async_context_noop();
    async_stream_t zeroed = {0}, plain = {&sink_ops};
    async_close_t close = async_close(&zeroed);
    assert_ready(close, &cx, 0);
    close = async_close(&plain);
    assert_ready(close, &cx, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(write_all_joins_up_short_writes),
        cmocka_unit_test(write_all_keeps_its_count_after_an_error),
        cmocka_unit_test(write_all_counts_a_write_that_beat_the_drop),
        cmocka_unit_test(an_unpolled_future_never_reaches_the_stream),
        cmocka_unit_test(empty_and_unsupported_operations_answer_at_once),
        cmocka_unit_test(a_close_reaches_the_bottom_and_reports_the_topmost_error),
        cmocka_unit_test(a_close_that_is_dropped_unpolled_still_closes),
        cmocka_unit_test(a_stream_with_nothing_to_close_closes_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
