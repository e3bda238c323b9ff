/* SPDX-License-Identifier: MIT */
#include <libasync/read.h>

/* Counts the read that has just ended. Returns true if it has set up another for the rest. */
static bool exact_continue(async_read_exact_t *self) {
    async_read_t *read = &self->read_;
    if (!read->error) self->out += read->out;
    if (read->error || read->out == 0 || read->out == read->size) {
        self->error = read->error ? read->error : read->out == 0 ? ASYNC_EEOF : 0;
        return false;
    }
    *read = async_read(read->stream, (char *)read->buffer + read->out, read->size - read->out);
    return true;
}

static async_poll_t exact_poll(async_read_exact_t *self, async_context_t *cx) {
    if (self->read_.size == 0) return ASYNC_READY;
    do {
        if (async_future_poll(&self->read_.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    } while (exact_continue(self));
    return ASYNC_READY;
}

static async_poll_t exact_drop(async_read_exact_t *self, async_context_t *cx) {
    if (async_future_drop(&self->read_.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    (void)exact_continue(self);
    return ASYNC_READY;
}

ASYNC_LEAF(async_read_exact_t, exact_poll, exact_drop);

async_read_exact_t async_read_exact(async_stream_t *stream, void *buffer, size_t size) {
    return ASYNC_NEW(async_read_exact_t, .read_ = async_read(stream, buffer, size));
}
