/* SPDX-License-Identifier: MIT */
/* The cancel sweep over a generator that holds a socket and a child task. */
#include "sweep.h"

static async_tcp_t near, far;

/* The bytes that come to `near`, which it owns. */
typedef struct {
    ASYNC_GENERATOR(char);
    char byte;
    size_t size;
    int cleanups;
    async_group_t group;
    async_task_t task;
    async_pending_t child;
    async_any_t op;
} bytes_t;

ASYNC_FN(bytes_t) {
    ASYNC_BEGIN;
    for (;;) {
        AWAIT_INTO(self->size, self->op, async_read(&near.stream, &self->byte, 1));
        if (self->size == 0) break;
        ASYNC_EMIT(self->byte);
    }
    ASYNC_FINALLY {
        AWAIT_DROP(self->group);
        AWAIT(self->op, async_close(&near));
        self->cleanups++;
    }
    ASYNC_END;
}

static bytes_t bytes;

typedef struct {
    ASYNC_CORO_VOID;
    char byte, last;
    async_any_t op;
} consumer_t;

/* It reads up to `last`. A "!" is an error, which the clean-up forgives if it was expected. */
ASYNC_FN(consumer_t) {
    ASYNC_BEGIN;
    bytes.group = async_group(0);
    bytes.child = async_pending();
    ASYNC_TRY(async_group_spawn(&bytes.group, cx->executor, &bytes.task, &bytes.child.future));
    AWAIT_EACH(self->byte, self->op, bytes) {
        if (self->byte == '!') ASYNC_FAIL(ASYNC_EINVAL);
        if (self->byte == self->last) break;
    }
    ASYNC_FINALLY {
        AWAIT_DROP(bytes);
        EXPECT(bytes.cleanups == 1 && async_group_length(&bytes.group) == 0);
        if (self->error == ASYNC_EINVAL && self->last == '!') self->error = 0;
    }
    ASYNC_END;
}

static void speak(int turn) {
    async_write_all_t write = async_write_all(&far.stream, turn == 0 ? "a" : "!", 1);
    (void)at_once(write); /* which fails if the generator has gone */
}

static void begin(void) {
    connect_pair(&near, &far);
    ASYNC_INIT(bytes, bytes_t);
}

SWEEP(request) {
    begin();
    char byte = 0;
    async_generator_next_t next = async_generator_next(&bytes, &byte);
    bool taken = sweep(next, speak);
    EXPECT(byte == (taken ? 'a' : 0));
    for (const char *rest = taken ? "!" : "a!"; *rest; rest++) {
        next = async_generator_next(&bytes, &byte);
        EXPECT(await(next) == 0 && next.out && byte == *rest);
    }
    close_and_wait(async_tcp_close(&far));
    next = async_generator_next(&bytes, &byte);
    EXPECT(await(next) == 0 && !next.out && bytes.cleanups == 1);
}

static void consume_up_to(char last) {
    begin();
    consumer_t consumer = ASYNC_NEW(consumer_t, .last = last);
    bool finished = sweep(consumer, speak);
    EXPECT(bytes.cleanups == 1 && (!finished || consumer.byte == last));
    close_and_wait(async_tcp_close(&far));
}

SWEEP(loop_left_by_break) { consume_up_to('a'); }

SWEEP(loop_left_by_error) { consume_up_to('!'); }
