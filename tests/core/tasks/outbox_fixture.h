/* SPDX-License-Identifier: MIT */
/* An outbox over a wire: a stream that a test can throttle, stall and break, and that holds back
 * what it has taken until it is flushed. */
#ifndef TESTS_OUTBOX_FIXTURE_H
#define TESTS_OUTBOX_FIXTURE_H

#include "fixture.h"
#include <string.h>

enum { RING_SIZE = 16, WIRE_SIZE = 1024 };

static async_outbox_t outbox;
static char ring[RING_SIZE];

static struct {
    async_stream_t stream;
    async_waker_slot_t slot;
    uint64_t *seed;  /* if set, a write takes 1 to 3 bytes, and may stall or outrun its drop */
    bool stalled;    /* writes, flushes and shutdowns wait */
    bool takes_none; /* a write succeeds with no bytes */
    int error;
    int writes, shutdowns, closes;
    size_t taken, taken_from_ring, flushed;
    char bytes[WIRE_SIZE];
} wire;

static inline bool wire_waits(async_context_t *cx) {
    (void)async_waker_slot_remove(&wire.slot);
    if (wire.seed && test_random(wire.seed) % 4 == 0) wire.stalled = true;
    if (wire.stalled) assert_false(async_waker_slot_register(&wire.slot, cx->waker));
    return wire.stalled;
}

static inline void wire_resume(void) {
    wire.stalled = false;
    (void)async_waker_slot_wake(&wire.slot);
}

static inline void wire_take(async_write_t *write) {
    size_t most = wire.seed ? 1 + test_random(wire.seed) % 3 : WIRE_SIZE;
    write->out = 0;
    for (size_t i = 0; i <= write->rest_count && !wire.takes_none; i++) {
        async_slice_t slice = i == 0 ? write->first : write->rest[i - 1];
        size_t size = slice.size < most - write->out ? slice.size : most - write->out;
        assert_true(size <= WIRE_SIZE - wire.taken);
        if (size) memcpy(wire.bytes + wire.taken, slice.data, size);
        wire.taken += size;
        write->out += size;
    }
    if ((uintptr_t)write->first.data - (uintptr_t)ring < RING_SIZE)
        wire.taken_from_ring += write->out;
    wire.writes++;
}

static inline async_poll_t wire_write(async_write_t *write, async_context_t *cx) {
    if (wire_waits(cx)) return ASYNC_PENDING;
    if (!wire.error) wire_take(write);
    return async_future_finish(&write->future, wire.error);
}

static inline async_poll_t wire_drop_write(async_write_t *write, async_context_t *cx) {
    (void)cx, (void)async_waker_slot_remove(&wire.slot);
    if (!wire.seed || wire.error || test_random(wire.seed) % 2) return ASYNC_READY;
    wire_take(write);
    return async_future_finish(&write->future, 0);
}

static inline async_poll_t wire_flush(async_flush_t *flush, async_context_t *cx) {
    if (wire_waits(cx)) return ASYNC_PENDING;
    if (!wire.error) wire.flushed = wire.taken;
    return async_future_finish(&flush->future, wire.error);
}

static inline async_poll_t wire_drop_flush(async_flush_t *flush, async_context_t *cx) {
    (void)flush, (void)cx, (void)async_waker_slot_remove(&wire.slot);
    return ASYNC_READY;
}

static inline async_poll_t wire_shutdown(async_shutdown_t *shutdown, async_context_t *cx) {
    (void)shutdown;
    if (wire_waits(cx)) return ASYNC_PENDING;
    wire.flushed = wire.taken;
    wire.shutdowns++;
    return ASYNC_READY;
}

static inline async_poll_t wire_drop_shutdown(async_shutdown_t *shutdown, async_context_t *cx) {
    (void)shutdown;
    return wire_drop_flush(NULL, cx);
}

/* The peer answers "!" once it has been sent something. */
static inline async_poll_t wire_read(async_read_t *read, async_context_t *cx) {
    (void)cx;
    if (wire.flushed == 0) return ASYNC_PENDING;
    *(char *)read->buffer = '!';
    read->out = 1;
    return ASYNC_READY;
}

static inline async_poll_t wire_close(async_close_t *close, async_context_t *cx) {
    (void)close, (void)cx;
    assert_false(async_waker_slot_is_waiting(&wire.slot));
    wire.closes++;
    return ASYNC_READY;
}

static inline void open_outbox(void) {
    static const async_stream_ops_t ops = {.read = wire_read,
                                           .write = wire_write,
                                           .shutdown = wire_shutdown,
                                           .drop_write = wire_drop_write,
                                           .drop_shutdown = wire_drop_shutdown,
                                           .flush = wire_flush,
                                           .drop_flush = wire_drop_flush,
                                           .close = wire_close};
    memset(&wire, 0, sizeof wire);
    wire.stream.ops = &ops;
    assert_int_equal(async_outbox_init(&outbox, executor, &wire.stream, ring, sizeof ring), 0);
}

static inline void run_sender(void) {
    while (async_local_has_ready(local)) assert_int_equal(async_local_round(local), 0);
}

#endif
