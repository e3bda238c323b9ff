/* SPDX-License-Identifier: MIT */
/* Two streams joined in memory, as narrow and as awkward as a test likes. Any threads may use them.
 * Like a socket, each refuses a second reader or writer, and knows an operation by its address. */
#ifndef TESTS_TLS_WIRE_H
#define TESTS_TLS_WIRE_H

#include "test.h"
#include <openssl/crypto.h>
#include <string.h>

enum { WIRE_WIDE = 1 << 16 };

typedef struct {
    size_t capacity; /* with 0, a write waits for the peer's read */
    bool holds_back; /* what is written until a flush, or until it is full */
    bool late_drops; /* a drop of a write is Pending once, and then the write may succeed */
} wire_options_t;

/* One direction. */
typedef struct {
    CRYPTO_RWLOCK *lock;
    size_t length, readable; /* of the bytes in it, the reader sees only the first `readable` */
    bool ended, dropping;
    const async_read_t *read;
    const async_write_t *write;
    size_t wanted; /* by `read` */
    async_waker_slot_t reader, writer;
    uint8_t bytes[WIRE_WIDE];
} lane_t;

typedef struct {
    async_stream_t stream;
    wire_options_t options;
    lane_t in, *out;
    bool closed;
    bool stalls_drops; /* of writes, until a test clears this and wakes the writer */
} wire_t;

static inline size_t least(size_t a, size_t b) { return a < b ? a : b; }

static inline void lane_lock(lane_t *lane) {
    if (!CRYPTO_THREAD_write_lock(lane->lock)) ASYNC_PANIC("a lock failed");
}

static inline async_poll_t lane_finish(lane_t *lane, async_future_t *future, int error) {
    CRYPTO_THREAD_unlock(lane->lock);
    return async_future_finish(future, error);
}

static inline void lane_wait(async_waker_slot_t *slot, async_context_t *cx) {
    while (async_waker_slot_register(slot, cx->waker)) continue;
}

/* Shows the reader all that has been written, and perhaps the end. */
static inline void lane_release(lane_t *lane, bool end) {
    lane_lock(lane);
    bool news = end || lane->readable < lane->length;
    lane->readable = lane->length;
    lane->ended |= end;
    CRYPTO_THREAD_unlock(lane->lock);
    if (news) async_waker_slot_wake(&lane->reader);
}

static inline async_poll_t wire_read(async_read_t *read, async_context_t *cx) {
    wire_t *wire = (wire_t *)read->stream;
    lane_t *lane = &wire->in;
    lane_lock(lane);
    if (lane->read && lane->read != read) return lane_finish(lane, &read->future, ASYNC_EBUSY);
    if (!lane->readable && !lane->ended) {
        bool invites = !lane->read && !wire->options.capacity;
        lane->read = read;
        lane->wanted = read->size;
        lane_wait(&lane->reader, cx);
        CRYPTO_THREAD_unlock(lane->lock);
        if (invites) async_waker_slot_wake(&lane->writer);
        return ASYNC_PENDING;
    }
    read->out = least(lane->readable, read->size);
    memcpy(read->buffer, lane->bytes, read->out);
    lane->readable -= read->out;
    lane->length -= read->out;
    memmove(lane->bytes, lane->bytes + read->out, lane->length);
    lane->read = NULL;
    async_waker_slot_remove(&lane->reader);
    CRYPTO_THREAD_unlock(lane->lock);
    async_waker_slot_wake(&lane->writer);
    return async_future_finish(&read->future, 0);
}

static inline async_poll_t wire_drop_read(async_read_t *read, async_context_t *cx) {
    lane_t *lane = &((wire_t *)read->stream)->in;
    (void)cx;
    lane_lock(lane);
    if (lane->read == read) {
        lane->read = NULL;
        async_waker_slot_remove(&lane->reader);
    }
    return lane_finish(lane, &read->future, ASYNC_ECANCELED);
}

static inline size_t wire_room(const wire_t *wire) {
    const lane_t *lane = wire->out;
    size_t capacity = wire->options.capacity;
    if (!capacity && lane->read) capacity = least(lane->wanted, WIRE_WIDE);
    return capacity - least(capacity, lane->length);
}

static inline async_poll_t wire_write(async_write_t *write, async_context_t *cx) {
    wire_t *wire = (wire_t *)write->stream;
    lane_t *lane = wire->out;
    lane_lock(lane);
    if (lane->write && lane->write != write) return lane_finish(lane, &write->future, ASYNC_EBUSY);
    size_t room = wire_room(wire);
    if (!room && !lane->ended) {
        lane->write = write;
        lane_wait(&lane->writer, cx);
        CRYPTO_THREAD_unlock(lane->lock);
        return ASYNC_PENDING;
    }
    lane->write = NULL;
    lane->dropping = false;
    async_waker_slot_remove(&lane->writer);
    if (lane->ended) return lane_finish(lane, &write->future, ASYNC_EPIPE);
    write->out = least(write->first.size, room);
    memcpy(lane->bytes + lane->length, write->first.data, write->out);
    lane->length += write->out;
    CRYPTO_THREAD_unlock(lane->lock);
    if (!wire->options.holds_back || write->out == room) lane_release(lane, false);
    return async_future_finish(&write->future, 0);
}

static inline async_poll_t wire_drop_write(async_write_t *write, async_context_t *cx) {
    wire_t *wire = (wire_t *)write->stream;
    lane_t *lane = wire->out;
    if (wire->stalls_drops) {
        lane_wait(&lane->writer, cx);
        return ASYNC_PENDING;
    }
    if (wire->options.late_drops && !lane->dropping) {
        lane->dropping = true;
        async_waker_wake_by_ref(cx->waker);
        return ASYNC_PENDING;
    }
    if (lane->dropping && wire_write(write, cx) == ASYNC_READY) return ASYNC_READY;
    lane_lock(lane);
    lane->write = NULL;
    lane->dropping = false;
    async_waker_slot_remove(&lane->writer);
    return lane_finish(lane, &write->future, ASYNC_ECANCELED);
}

static inline async_poll_t wire_flush(async_flush_t *flush, async_context_t *cx) {
    (void)cx, lane_release(((wire_t *)flush->stream)->out, false);
    return async_future_finish(&flush->future, 0);
}

static inline async_poll_t wire_shutdown(async_shutdown_t *shutdown, async_context_t *cx) {
    (void)cx, lane_release(((wire_t *)shutdown->stream)->out, true);
    return async_future_finish(&shutdown->future, 0);
}

static inline async_poll_t wire_close(async_close_t *close, async_context_t *cx) {
    wire_t *wire = (wire_t *)close->stream;
    (void)cx;
    wire->closed = true;
    lane_release(wire->out, true);
    lane_release(&wire->in, true);
    async_waker_slot_wake(&wire->in.writer);
    return async_future_finish(&close->future, 0);
}

static inline void wires_init(wire_t wires[2], wire_options_t options) {
    static const async_stream_ops_t ops = {.read = wire_read,
                                           .write = wire_write,
                                           .shutdown = wire_shutdown,
                                           .drop_read = wire_drop_read,
                                           .drop_write = wire_drop_write,
                                           .flush = wire_flush,
                                           .close = wire_close};
    for (int i = 0; i < 2; i++) {
        wires[i] = (wire_t){.stream = {&ops}, .options = options, .out = &wires[!i].in};
        wires[i].in.lock = CRYPTO_THREAD_lock_new();
        assert_non_null(wires[i].in.lock);
    }
}

/* Both must have been closed, with no operation left behind. */
static inline void wires_finish(wire_t wires[2]) {
    for (int i = 0; i < 2; i++) {
        assert_true(wires[i].closed);
        assert_null(wires[i].in.read);
        assert_null(wires[i].in.write);
        CRYPTO_THREAD_lock_free(wires[i].in.lock);
    }
}

/* Polls a new future once, with the test's own `spy`. */
#define assert_at_once(call, code)         \
    do {                                   \
        __typeof__(call) once = call;      \
        assert_ready(once, &spy.cx, code); \
    } while (0)

#endif
