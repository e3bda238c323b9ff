/* SPDX-License-Identifier: MIT */
/* An outbox over sockets. */
#include "fixture.h"
#include <string.h>

static async_outbox_t outbox;
static char ring[4096];

#define run(slot) net_block_on(&(slot).future)

/* A layer over `server` that counts the writes which reach it. */
static int writes;

static async_poll_t count_write(async_write_t *write, async_context_t *cx) {
    writes++;
    write->stream = &server.stream;
    write->future.step = 0;
    return write->future.ops->poll(&write->future, cx);
}

static void close_outbox(async_outbox_t *which) {
    async_close_t close = async_close(which);
    assert_int_equal(run(close), 0);
}

static void expect_bytes(async_stream_t *stream, const void *bytes, size_t size) {
    char got[128];
    async_read_exact_t read = async_read_exact(stream, got, size);
    assert_int_equal(run(read), 0);
    assert_memory_equal(got, bytes, size);
}

typedef struct {
    ASYNC_CORO_VOID;
    async_reader_t reader;
    async_slice_t line;
    int count;
    async_any_t op;
    char buffer[128];
} echo_t;

ASYNC_FN(echo_t) {
    ASYNC_BEGIN;
    self->reader = async_reader(&server.stream, self->buffer, sizeof self->buffer);
    for (; self->count < 16; self->count++) {
        AWAIT_INTO(self->line, self->op, async_read_until(&self->reader, "\n"));
        AWAIT_TRY(self->op, async_outbox_append(&outbox, self->line.data, self->line.size));
    }
    ASYNC_END;
}

TEST(sixteen_pipelined_replies_are_one_write) {
    static const async_stream_ops_t ops = {.write = count_write};
    static const char lines[] = "0\n1\n2\n3\n4\n5\n6\n7\n8\n9\na\nb\nc\nd\ne\nf\n";
    async_stream_t counter = {&ops};
    connect_pair(&client, &server);
    send_text(&client, lines);
    assert_int_equal(async_outbox_init(&outbox, net_executor, &counter, ring, sizeof ring), 0);
    echo_t echo = ASYNC_NEW(echo_t);
    assert_int_equal(run(echo), 0);
    expect_bytes(&client.stream, lines, 32);
    close_outbox(&outbox);
    assert_int_equal(writes, 1);
}

TEST(a_subscriber_that_never_reads_delays_nobody) {
    static async_tcp_t deaf, to_deaf;
    static async_outbox_t stuck;
    static char stuck_ring[65536], filler[sizeof stuck_ring / 2];
    connect_pair(&client, &server);
    connect_pair(&deaf, &to_deaf);
    assert_int_equal(async_outbox_init(&outbox, net_executor, &server.stream, ring, sizeof ring),
                     0);
    assert_int_equal(
        async_outbox_init(&stuck, net_executor, &to_deaf.stream, stuck_ring, sizeof stuck_ring), 0);
    int refusals = 0; /* in a row */
    for (int round = 0; refusals < 50; round++) {
        assert_true(round < 8192); /* no system buffers 256 MiB */
        int error = async_outbox_try_append(&stuck, filler, sizeof filler);
        if (error) assert_int_equal(error, ASYNC_EFULL);
        refusals = error ? refusals + 1 : 0;
        assert_true(async_outbox_length(&stuck) <= sizeof stuck_ring);
        assert_int_equal(async_outbox_try_append(&outbox, &round, sizeof round), 0);
        expect_bytes(&client.stream, &round, sizeof round);
    }
    async_close_t close = async_close(&stuck);
    async_timeout_t limit = async_timeout(0, &close.future);
    (void)run(limit);
    assert_int_equal(close.error, async_outbox_length(&stuck) ? ASYNC_ECANCELED : 0);
    close_tcp(&deaf);
    close_outbox(&outbox);
}

/* The copy sends the client's bytes back to it, and waits for more. */
TEST(request_and_reply_pass_through_a_copy_over_two_outboxes) {
    static async_outbox_t upper;
    static async_task_t task;
    char upper_ring[8], buffer[32];
    connect_pair(&client, &server);
    assert_int_equal(async_outbox_init(&outbox, net_executor, &server.stream, ring, sizeof ring),
                     0);
    assert_int_equal(
        async_outbox_init(&upper, net_executor, &outbox.stream, upper_ring, sizeof upper_ring), 0);
    async_copy_t copy = async_copy(&upper.stream, &upper.stream, buffer, sizeof buffer);
    assert_int_equal(async_spawn(net_executor, &task, &copy.future), 0);
    for (size_t size = 1; size <= 16; size++) {
        async_write_all_t write = async_write_all(&client.stream, "sixteen letters.", size);
        assert_int_equal(run(write), 0);
        expect_bytes(&client.stream, "sixteen letters.", size);
    }
    async_shutdown_t shutdown = async_shutdown(&client.stream);
    async_task_join_t join = async_task_join(&task);
    assert_int_equal(run(shutdown), 0);
    assert_int_equal(run(join), 0);
    close_outbox(&upper);
    expect_end(&client);
}

TEST(a_hang_up_passes_through) {
    connect_pair(&client, &server);
    assert_int_equal(async_outbox_init(&outbox, net_executor, &server.stream, ring, sizeof ring),
                     0);
    close_tcp(&client);
    async_hangup_t direct = async_hangup(&server.stream), layered = async_hangup(&outbox.stream);
    assert_int_equal(run(layered), run(direct));
    close_outbox(&outbox);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(sixteen_pipelined_replies_are_one_write),
        NET_TEST(a_subscriber_that_never_reads_delays_nobody),
        NET_TEST(request_and_reply_pass_through_a_copy_over_two_outboxes),
        NET_TEST(a_hang_up_passes_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
