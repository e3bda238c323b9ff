/* SPDX-License-Identifier: MIT */
#include <libasync/copy.h>

/* Counts a read or a write that has succeeded, and forgets it so that it counts once. */
static void account(async_copy_t *self) {
    if (async_succeeded(&self->read_))
        self->unwritten = (async_slice_t){self->buffer_, self->read_.out};
    if (async_succeeded(&self->write_)) {
        self->out += self->write_.out;
        self->unwritten.data = (const char *)self->unwritten.data + self->write_.out;
        self->unwritten.size -= self->write_.out;
    }
    self->read_.future = self->write_.future = (async_future_t){0};
}

ASYNC_FN(async_copy_t) {
    ASYNC_BEGIN;
    for (;;) {
        AWAIT_TRY(self->read_, async_read(self->from_, self->buffer_, self->size_));
        if (self->read_.out == 0) break;
        for (account(self); self->unwritten.size > 0; account(self))
            AWAIT_TRY(self->write_,
                      async_write(self->to_, self->unwritten.data, self->unwritten.size));
        AWAIT_TRY(self->flush_, async_flush(self->to_));
    }
    if (self->half_closes_) {
        AWAIT(self->shutdown_, async_shutdown(self->to_));
        /* A peer that has gone needs no telling, and what it sent may still be on its way. */
        if (self->shutdown_.error != ASYNC_ENOTCONN) ASYNC_TRY(self->shutdown_.error);
    }
    ASYNC_RETURN(self->out);
    ASYNC_FINALLY { account(self); }
    ASYNC_END;
}

async_copy_t async_copy(async_stream_t *from, async_stream_t *to, void *buffer, size_t size) {
    return ASYNC_NEW(async_copy_t, .from_ = from, .to_ = to, .buffer_ = buffer, .size_ = size);
}

enum { BOTH_UNPOLLED, BOTH_COPYING, BOTH_EXPIRED };

/* The join points into this future, so it is made once that stays put. */
static void both_start(async_copy_both_t *self) {
    if (self->future.step != BOTH_UNPOLLED) return;
    self->future.step = BOTH_COPYING;
    self->join_ = async_join(async_futures2(&self->a_to_b.future, &self->b_to_a.future),
                             ASYNC_JOIN_FIRST_ERROR);
}

static async_poll_t both_drop(async_copy_both_t *self, async_context_t *cx) {
    both_start(self);
    (void)async_future_drop(&self->idle_.future, cx);
    if (async_future_drop(&self->join_.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    int error = self->join_.error;
    if (error == ASYNC_ECANCELED && self->future.step == BOTH_EXPIRED)
        error = self->idle_.error ? self->idle_.error : ASYNC_ETIMEDOUT;
    return async_future_finish(&self->future, error);
}

static async_poll_t both_poll(async_copy_both_t *self, async_context_t *cx) {
    uint64_t before = self->a_to_b.out + self->b_to_a.out;
    both_start(self);
    if (self->future.step == BOTH_EXPIRED ||
        async_future_poll(&self->join_.future, cx) == ASYNC_READY)
        return both_drop(self, cx);
    if (self->idle_ns_ == ASYNC_FOREVER) return ASYNC_PENDING;

    if (self->a_to_b.out + self->b_to_a.out != before)
        async_sleep_reset(&self->idle_, self->idle_ns_);
    if (async_future_poll(&self->idle_.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    self->future.step = BOTH_EXPIRED;
    return both_drop(self, cx);
}

ASYNC_WRAPPER(async_copy_both_t, both_poll, both_drop, join_.children_);

async_copy_both_t async_copy_both(async_stream_t *a, async_stream_t *b, void *buffer, size_t size,
                                  int64_t idle_ns) {
    async_copy_both_t both =
        ASYNC_NEW(async_copy_both_t, .a_to_b = async_copy(a, b, buffer, size / 2),
                  .b_to_a = async_copy(b, a, (char *)buffer + size / 2, size / 2),
                  .idle_ns_ = idle_ns, .idle_ = async_sleep(idle_ns));
    both.a_to_b.half_closes_ = both.b_to_a.half_closes_ = true;
    return both;
}
