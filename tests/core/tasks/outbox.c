/* SPDX-License-Identifier: MIT */
/* An outbox, polled by hand. */
#include "outbox_fixture.h"

static int append(const char *text) { return async_outbox_try_append(&outbox, text, strlen(text)); }

static void expect_sent(const char *text) {
    assert_int_equal(wire.flushed, strlen(text));
    assert_string_equal(wire.bytes, text);
}

/* Pending, woken by the sender, and then Ready with `code`. */
static void expect_after_sender(async_future_t *future, spy_t *spy, int code) {
    assert_int_equal(async_future_poll(future, &spy->cx), ASYNC_PENDING);
    int wakes = spy->wakes;
    run_sender();
    assert_true(spy->wakes > wakes);
    assert_int_equal(async_future_poll(future, &spy->cx), ASYNC_READY);
    assert_int_equal(future->error, code);
}

static void close_outbox(spy_t *spy) {
    async_close_t close = async_close(&outbox);
    expect_after_sender(&close.future, spy, 0);
    assert_int_equal(wire.closes, 1);
}

static void stall_with(const char *text) {
    open_outbox();
    wire.stalled = true;
    assert_int_equal(append(text), 0);
    run_sender();
}

WORLD_TEST(appends_become_one_write_that_nobody_flushes) {
    async_slice_t slices[] = {{"b", 1}, {NULL, 0}, {"cd", 2}};
    open_outbox();
    run_sender();
    assert_int_equal(append("a"), 0);
    assert_int_equal(async_outbox_try_append_vectored(&outbox, slices, 3), 0);
    assert_int_equal(async_outbox_try_append(&outbox, NULL, 0), 0);
    assert_int_equal(async_outbox_length(&outbox), 4);
    run_sender();
    expect_sent("abcd");
    assert_int_equal(wire.writes, 1);
    assert_int_equal(append("e"), 0);
    assert_int_equal(ring[0], 'e'); /* the empty ring began again */
    close_outbox(spy);
    expect_sent("abcde");
}

WORLD_TEST(a_read_gets_the_reply_to_what_was_still_buffered) {
    char reply = 0;
    open_outbox();
    async_write_t write = async_write(&outbox.stream, "?", 1);
    async_read_t read = async_read(&outbox.stream, &reply, 1);
    assert_ready(write, &spy->cx, 0);
    assert_pending(read, &spy->cx);
    run_sender();
    assert_ready(read, &spy->cx, 0);
    assert_int_equal(reply, '!');
    close_outbox(spy);
}

WORLD_TEST(bad_sizes_and_closed_outboxes_are_refused) {
    async_slice_t huge[] = {{ring, SIZE_MAX}, {ring, 2}};
    async_stream_t *inner = &wire.stream;
    assert_int_equal(async_outbox_init(&outbox, executor, inner, ring, 0), ASYNC_EINVAL);
    assert_int_equal(async_outbox_init(&outbox, executor, inner, NULL, 1), ASYNC_EINVAL);
    assert_int_equal(async_outbox_init(&outbox, executor, NULL, ring, 1), ASYNC_EINVAL);
    assert_int_equal(async_outbox_init(&outbox, NULL, inner, ring, 1), ASYNC_ENOEXECUTOR);
    for (int was_open = 0; was_open < 2; was_open++) {
        async_outbox_append_t wait = async_outbox_append(&outbox, "a", 1);
        async_read_t read = async_read(&outbox.stream, ring, 1);
        async_flush_t flush = async_flush(&outbox.stream);
        async_close_t close = async_close(&outbox);
        assert_int_equal(append(""), ASYNC_ECLOSED);
        assert_ready(wait, &spy->cx, ASYNC_ECLOSED);
        assert_ready(read, &spy->cx, ASYNC_ECLOSED);
        assert_ready(flush, &spy->cx, ASYNC_ECLOSED);
        assert_ready(close, &spy->cx, 0);

        open_outbox();
        wait = async_outbox_append(&outbox, "seventeen letters", 17);
        assert_ready(wait, &spy->cx, ASYNC_EMSGSIZE);
        assert_int_equal(async_outbox_try_append_vectored(&outbox, huge, 2), ASYNC_EMSGSIZE);
        close_outbox(spy);
    }
}

WORLD_TEST(a_shutdown_flushes_and_ends_appending) {
    open_outbox();
    assert_int_equal(append("bye"), 0);
    async_shutdown_t shutdown = async_shutdown(&outbox.stream);
    expect_after_sender(&shutdown.future, spy, 0);
    expect_sent("bye");
    assert_int_equal(wire.shutdowns, 1);
    assert_int_equal(append("more"), ASYNC_EPIPE);
    close_outbox(spy);
}

WORLD_TEST(a_cancelled_shutdown_leaves_it_open) {
    stall_with("");
    async_shutdown_t shutdown = async_shutdown(&outbox.stream);
    assert_pending(shutdown, &spy->cx);
    run_sender();
    assert_int_equal(append("no"), ASYNC_EPIPE);
    assert_drop_pending(shutdown, &spy->cx);
    run_sender();
    assert_dropped(shutdown, &spy->cx, ASYNC_ECANCELED);
    assert_int_equal(append("yes"), 0);
    wire_resume();
    close_outbox(spy);
    expect_sent("yes");
    assert_int_equal(wire.shutdowns, 0);
}

WORLD_TEST(a_dropped_close_says_how_much_it_gave_up) {
    stall_with("lost");
    async_close_t close = async_close(&outbox), second = close;
    assert_pending(close, &spy->cx);
    assert_ready(second, &spy->cx, ASYNC_EBUSY);
    assert_drop_pending(close, &spy->cx);
    run_sender();
    assert_dropped(close, &spy->cx, ASYNC_ECANCELED);
    assert_int_equal(async_outbox_length(&outbox), 4);
    assert_int_equal(wire.closes, 1);
}

WORLD_TEST(a_close_waits_for_futures_that_ran_out_of_budget) {
    for (int dropped = 0; dropped < 2; dropped++) {
        open_outbox();
        async_outbox_append_t wait = async_outbox_append(&outbox, "a", 1);
        async_write_t write = async_write(&outbox.stream, "b", 1);
        async_close_t close = async_close(&outbox);
        async_context_t spent = async_context_noop();
        spent.budget = 0;
        assert_int_equal(async_future_poll(&wait.future, &spent), ASYNC_PENDING);
        assert_int_equal(async_future_poll(&write.future, &spent), ASYNC_PENDING);
        assert_pending(close, &spy->cx);
        run_sender();
        assert_pending(close, &spy->cx);
        if (dropped) assert_dropped(wait, &spy->cx, ASYNC_ECANCELED);
        if (!dropped) assert_ready(wait, &spy->cx, ASYNC_ECLOSED);
        assert_pending(close, &spy->cx);
        if (dropped) assert_dropped(write, &spy->cx, ASYNC_ECANCELED);
        if (!dropped) assert_ready(write, &spy->cx, ASYNC_ECLOSED);
        assert_ready(close, &spy->cx, 0);
        assert_int_equal(wire.taken, 0);
    }
}

WORLD_TEST(a_close_waits_for_the_futures_that_it_fails) {
    stall_with("sixteen letters.");
    async_outbox_append_t wait = async_outbox_append(&outbox, "a", 1);
    async_flush_t flush = async_flush(&outbox.stream);
    async_write_t second = async_write(&outbox.stream, "b", 1);
    async_close_t close = async_close(&outbox);
    assert_pending(wait, &spy->cx);
    assert_pending(flush, &spy->cx);
    assert_ready(second, &spy->cx, ASYNC_EBUSY);
    assert_pending(close, &spy->cx);
    wire_resume();
    run_sender();
    assert_ready(wait, &spy->cx, ASYNC_ECLOSED);
    assert_pending(close, &spy->cx);
    int wakes = spy->wakes;
    assert_ready(flush, &spy->cx, ASYNC_ECLOSED);
    assert_int_equal(spy->wakes, wakes + 1);
    assert_ready(close, &spy->cx, 0);
    expect_sent("sixteen letters.");
}

WORLD_TEST(a_long_write_is_not_copied_and_a_close_recalls_it) {
    open_outbox();
    async_write_t write = async_write(&outbox.stream, "more than the ring holds", 24);
    async_write_t again = write;
    assert_int_equal(append("> "), 0);
    expect_after_sender(&write.future, spy, 0);
    assert_int_equal(write.out, 24);
    assert_int_equal(wire.writes, 2);
    assert_int_equal(wire.taken_from_ring, 2);

    async_close_t close = async_close(&outbox);
    wire.stalled = true;
    assert_pending(again, &spy->cx);
    run_sender();
    assert_pending(close, &spy->cx);
    run_sender();
    assert_ready(again, &spy->cx, ASYNC_ECLOSED);
    assert_ready(close, &spy->cx, 0);
    expect_sent("> more than the ring holds");
}

WORLD_TEST(a_stream_that_takes_nothing_is_an_error) {
    open_outbox();
    wire.takes_none = true;
    assert_int_equal(append("a"), 0);
    run_sender();
    assert_int_equal(append("b"), ASYNC_EPIPE);
    async_close_t close = async_close(&outbox);
    assert_ready(close, &spy->cx, ASYNC_EPIPE);
}

WORLD_TEST(its_executor_may_close_first) {
    stall_with("sixteen letters.");
    async_outbox_append_t wait = async_outbox_append(&outbox, "a", 1);
    async_flush_t flush = async_flush(&outbox.stream);
    async_close_t close = async_close(&outbox);
    assert_pending(wait, &spy->cx);
    assert_pending(flush, &spy->cx);
    assert_int_equal(async_local_close(local, ASYNC_FOREVER), 0);
    memset(local, 0xff, sizeof *local); /* nothing may use it now */
    assert_int_equal(spy->wakes, 2);
    assert_ready(wait, &spy->cx, ASYNC_ESHUTDOWN);
    assert_ready(flush, &spy->cx, ASYNC_ESHUTDOWN);
    assert_int_equal(append("a"), ASYNC_ESHUTDOWN);
    assert_ready(close, &spy->cx, ASYNC_ESHUTDOWN);
    assert_int_equal(async_outbox_length(&outbox), 16);
    assert_int_equal(wire.closes, 1);

    async_local_init(local, &world.fake.park);
    open_outbox();
    assert_int_equal(async_local_close(local, ASYNC_FOREVER), 0);
    close = async_close(&outbox);
    assert_ready(close, &spy->cx, 0); /* nothing was lost */
    assert_int_equal(async_outbox_init(&outbox, executor, &wire.stream, ring, 1), ASYNC_ESHUTDOWN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(appends_become_one_write_that_nobody_flushes),
        cmocka_unit_test(a_read_gets_the_reply_to_what_was_still_buffered),
        cmocka_unit_test(bad_sizes_and_closed_outboxes_are_refused),
        cmocka_unit_test(a_shutdown_flushes_and_ends_appending),
        cmocka_unit_test(a_cancelled_shutdown_leaves_it_open),
        cmocka_unit_test(a_dropped_close_says_how_much_it_gave_up),
        cmocka_unit_test(a_close_waits_for_futures_that_ran_out_of_budget),
        cmocka_unit_test(a_close_waits_for_the_futures_that_it_fails),
        cmocka_unit_test(a_long_write_is_not_copied_and_a_close_recalls_it),
        cmocka_unit_test(a_stream_that_takes_nothing_is_an_error),
        cmocka_unit_test(its_executor_may_close_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
