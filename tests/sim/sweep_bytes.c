/* SPDX-License-Identifier: MIT */
/* The cancel sweep over a byte ring's stream, and over a wait until a condition holds. */
#include "sweep.h"

static async_byte_ring_t ring;
static uint8_t byte;

static void no_start(async_byte_ring_t *started) { (void)started; }

static void put_one(int turn) {
    if (turn == 0) MUST(async_byte_ring_put(&ring, 7));
}

static void take_one(int turn) {
    if (turn == 0) (void)!async_byte_ring_take(&ring, &byte);
}

static void ring_new(bool full) {
    static uint8_t storage[1];
    MUST(async_byte_ring_init(&ring, storage, 1, no_start));
    if (full) put_one(0);
    byte = 0;
}

SWEEP(ring_read) {
    ring_new(false);
    async_read_t future = async_read(&ring.stream, &byte, 1);
    if (!sweep(future, put_one)) MUST(async_byte_ring_take(&ring, &byte));
    EXPECT(byte == 7 && !ring.reader_.future);
    EXPECT(async_byte_ring_take(&ring, &byte) == ASYNC_EEMPTY);
}

SWEEP(ring_write) {
    ring_new(true);
    async_write_t future = async_write(&ring.stream, "x", 1);
    bool written = sweep(future, take_one);
    EXPECT(byte == 7 && !ring.writer_.future);
    EXPECT(async_byte_ring_take(&ring, &byte) == (written ? 0 : ASYNC_EEMPTY));
}

SWEEP(ring_flush) {
    ring_new(true);
    async_flush_t future = async_flush(&ring.stream);
    (void)sweep(future, take_one);
    EXPECT(byte == 7 && !ring.writer_.future);
}

SWEEP(ring_shutdown) {
    ring_new(true);
    async_shutdown_t future = async_shutdown(&ring.stream);
    bool shut = sweep(future, take_one);
    EXPECT(byte == 7 && async_byte_ring_put(&ring, 0) == (shut ? ASYNC_EPIPE : 0));
}

SWEEP(ring_close) {
    ring_new(true);
    async_close_t future = async_close(&ring);
    (void)sweep(future, take_one);
    EXPECT(!ring.closer_.future && async_byte_ring_take(&ring, &byte) == ASYNC_ECLOSED);
}

static async_notify_t changed;
static int level;

static void raise_level(int turn) {
    level = turn + 1;
    async_notify_all(&changed);
}

typedef struct {
    ASYNC_CORO_VOID;
    bool limited;
    async_until_t until;
    async_timeout_t timer;
} reach_t;

ASYNC_FN(reach_t) {
    ASYNC_BEGIN;
    if (self->limited)
        AWAIT_UNTIL_WITHIN(self->timer, ASYNC_FOREVER, self->until, &changed, level == 2);
    else
        AWAIT_UNTIL(self->until, &changed, level == 2);
    EXPECT(level == 2 && self->until.error == 0);
    ASYNC_END;
}

static void sweep_until(bool limited) {
    level = 0;
    reach_t future = ASYNC_NEW(reach_t, .limited = limited);
    (void)sweep(future, raise_level);
    count_if_cancelled(future.until);
    EXPECT(!changed.waiters_.first);
}

SWEEP(until) { sweep_until(false); }

SWEEP(until_within) { sweep_until(true); }
