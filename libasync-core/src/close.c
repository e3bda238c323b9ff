/* SPDX-License-Identifier: MIT */
/* The close of a stream, which passes down through its layers. */
#include <libasync/stream.h>

static async_poll_t close_poll(async_close_t *self, async_context_t *cx) {
    const async_stream_ops_t *ops = self->stream->ops;
    if (ops && ops->close && ops->close(self, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    if (self->release_.outcome) self->error = self->release_.outcome;
    if (self->error == ASYNC_EINPROGRESS) self->error = 0;
    return ASYNC_READY;
}

static async_poll_t close_drop(async_close_t *self, async_context_t *cx) {
    self->future.step = ASYNC__CLOSE_DROPPED;
    return close_poll(self, cx);
}

ASYNC_LEAF(async_close_t, close_poll, close_drop);

async_close_t async__stream_close(void *stream) {
    return ASYNC_NEW(async_close_t, .stream = stream);
}

async_poll_t async_close_inner(async_close_t *close, async_stream_t *inner, async_context_t *cx) {
    int first_error = close->release_.outcome;
    if (!first_error && close->error != ASYNC_EINPROGRESS) first_error = close->error;
    close->error = ASYNC_EINPROGRESS;
    close->stream = inner;
    close->release_ = (async__release_t){.outcome = first_error};
    return close_poll(close, cx);
}
