/* SPDX-License-Identifier: MIT */
/* The cancel sweep over an outbox's futures, in the simulator and on real sockets. */
#include "sweep.h"

static async_tcp_t near, far;
static async_outbox_t outbox;
static char ring[8];

/* The outbox's task lives until the close, and a sweep runs every task to its end. So the subject
 * runs inside this, which opens the outbox with "first" in it, and closes it however it ends. */
typedef struct {
    ASYNC_FUTURE_VOID;
    async_future_t *subject;
    bool open, polled;
    async_close_t close;
} session_t;

static void open_once(session_t *self, async_context_t *cx) {
    if (self->open) return;
    self->open = true;
    self->close = async_close(&outbox);
    MUST(async_outbox_init(&outbox, cx->executor, &near.stream, ring, sizeof ring));
    MUST(async_outbox_try_append(&outbox, "first", 5));
}

static async_poll_t drain(session_t *self, async_context_t *cx) {
    if (async_future_poll(&self->close.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    MUST(self->close.error);
    return async_future_finish(&self->future, self->subject->error);
}

static async_poll_t session_poll(session_t *self, async_context_t *cx) {
    open_once(self, cx);
    self->polled = true;
    if (!async_future_is_done(self->subject) &&
        async_future_poll(self->subject, cx) == ASYNC_PENDING)
        return ASYNC_PENDING;
    return drain(self, cx);
}

static async_poll_t session_drop(session_t *self, async_context_t *cx) {
    open_once(self, cx);
    if (self->polled && !async_future_is_done(self->subject)) record_drop(self->subject);
    if (async_future_drop(self->subject, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    return drain(self, cx);
}

ASYNC_WRAPPER(session_t, session_poll, session_drop, subject);

static bool sweep_in_session(async_future_t *subject) {
    connect_pair(&near, &far);
    session_t session = ASYNC_NEW(session_t, .subject = subject);
    return sweep(session, NULL);
}

static void expect_received(const char *text, size_t size) {
    char got[32];
    async_read_exact_t read = async_read_exact(&far.stream, got, sizeof got);
    EXPECT(await(read) == ASYNC_EEOF && read.out == size && memcmp(got, text, size) == 0);
    close_and_wait(async_close(&far));
}

SWEEP(append_waits_for_room) {
    async_outbox_append_t future = async_outbox_append(&outbox, "second", 6);
    expect_received("firstsecond", sweep_in_session(&future.future) ? 11 : 5);
}

SWEEP(write_waits_for_room) {
    async_write_t future = async_write(&outbox.stream, "second", 6);
    expect_received("firstsecond", sweep_in_session(&future.future) ? 11 : 5);
}

SWEEP(long_write) {
    async_write_all_t future = async_write_all(&outbox.stream, ", and then a long one", 21);
    sweep_in_session(&future.future);
    expect_received("first, and then a long one", 5 + future.out);
}

SWEEP(flush) {
    async_flush_t future = async_flush(&outbox.stream);
    sweep_in_session(&future.future);
    expect_received("first", 5);
}

SWEEP(shut_down) {
    async_shutdown_t future = async_shutdown(&outbox.stream);
    sweep_in_session(&future.future);
    expect_received("first", 5);
}

SWEEP(close_drains) {
    async_close_t future = async_close(&outbox);
    bool drained = sweep_in_session(&future.future);
    size_t unsent = async_outbox_length(&outbox);
    EXPECT(drained == (unsent == 0));
    expect_received("first", 5 - unsent);
}
