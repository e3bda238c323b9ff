/* SPDX-License-Identifier: MIT */
/* Many appenders on the pool, and one writer, share an outbox. */
#include "test.h"
#include <libasync/pool.h>
#include <stdlib.h>
#include <string.h>

enum { APPENDERS = 12, MESSAGES = RACE_ROUNDS(2000), RING_SIZE = 100 };

static async_outbox_t *outbox;

/* Message `number` of any appender has this many bytes, each of them the appender's id. */
static size_t size_of(size_t number) { return 1 + number * 7 % 40; }

/* Takes some of each write, or yields, and parses what it has taken. */
static struct {
    async_stream_t stream;
    uint64_t seed;
    size_t counts[APPENDERS], left, strays;
    unsigned char id;
} sink;

static async_poll_t sink_write(async_write_t *write, async_context_t *cx) {
    if (test_random(&sink.seed) % 4 == 0) {
        async_waker_wake_by_ref(cx->waker);
        return ASYNC_PENDING;
    }
    const unsigned char *bytes = write->first.data;
    write->out = 1 + test_random(&sink.seed) % write->first.size;
    for (size_t i = 0; i < write->out; i++, sink.left--) {
        if (sink.left == 0) {
            sink.id = bytes[i] % APPENDERS;
            sink.left = size_of(sink.counts[sink.id]++);
        }
        sink.strays += bytes[i] != sink.id;
    }
    return ASYNC_READY;
}

typedef struct {
    ASYNC_CORO_VOID;
    unsigned char id;
    size_t number;
    async_any_t op;
    unsigned char data[40];
} appender_t;

static int try_in_halves(const unsigned char *data, size_t size) {
    async_slice_t halves[] = {{data, size / 2}, {data, size - size / 2}};
    return async_outbox_try_append_vectored(outbox, halves, 2);
}

ASYNC_FN(appender_t) {
    ASYNC_BEGIN;
    memset(self->data, self->id, sizeof self->data);
    for (; self->number < MESSAGES; self->number++) {
        if (self->id == 0) {
            AWAIT_TRY(self->op,
                      async_write_all(&outbox->stream, self->data, size_of(self->number)));
            if (self->number % 8 == 0) AWAIT_TRY(self->op, async_flush(&outbox->stream));
        } else if (self->id % 2 || try_in_halves(self->data, size_of(self->number)) != 0) {
            AWAIT_TRY(self->op, async_outbox_append(outbox, self->data, size_of(self->number)));
        }
    }
    ASYNC_END;
}

TEST(messages_arrive_whole_and_in_each_appenders_order) {
    static const async_stream_ops_t ops = {.write = sink_write};
    static async_pool_t pool;
    static async_pool_worker_t workers[4];
    static appender_t appenders[APPENDERS];
    static async_task_t tasks[APPENDERS];
    static char ring[RING_SIZE];
    sink.stream.ops = &ops;
    outbox = malloc(sizeof *outbox); /* so that a sanitizer sees any use after the close */
    assert_non_null(outbox);
    assert_int_equal(async_pool_init(&pool, workers, COUNT_OF(workers), NULL), 0);
    assert_int_equal(async_outbox_init(outbox, &pool.executor, &sink.stream, ring, sizeof ring), 0);
    for (size_t i = 0; i < APPENDERS; i++) {
        appenders[i] = ASYNC_NEW(appender_t, .id = (unsigned char)i);
        assert_int_equal(async_spawn(&pool.executor, &tasks[i], &appenders[i].future), 0);
    }
    for (size_t i = 0; i < APPENDERS; i++) assert_int_equal(async_task_wait(&tasks[i]), 0);
    async_close_t close = async_close(outbox);
    assert_int_equal(async_block_on(&close.future), 0);
    free(outbox);
    assert_int_equal(async_pool_close(&pool, ASYNC_FOREVER), 0);
    assert_int_equal(sink.strays, 0);
    assert_int_equal(sink.left, 0);
    for (size_t i = 0; i < APPENDERS; i++) assert_int_equal(sink.counts[i], MESSAGES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_arrive_whole_and_in_each_appenders_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
