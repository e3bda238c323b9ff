/* SPDX-License-Identifier: MIT */
/* The basic futures over any stream. An unpolled one is dropped without touching the stream. */
#define ASYNC__STREAM_HOME ASYNC__HERE
#include <libasync/internal/traffic.h>
#include <libasync/stream.h>

enum { UNPOLLED, POLLED };

/* Passes on the outcome of a read or write, and tells any idle limit of its bytes. */
static async_poll_t counted(async_poll_t poll, const size_t *out, const async_context_t *cx) {
    if (poll == ASYNC_READY && *out > 0) async__traffic_note(cx);
    return poll;
}

static ASYNC__NOINLINE async_poll_t read_in_general(async_read_t *self, async_context_t *cx) {
    if (!self->stream->ops) return async_future_finish(&self->future, ASYNC_ECLOSED);
    if (self->future.step == UNPOLLED) {
        if (self->size == 0) return async_future_finish(&self->future, ASYNC_EINVAL);
        self->future.step = POLLED;
    }
    return counted(self->stream->ops->read(self, cx), &self->out, cx);
}

static async_poll_t read_poll(async_read_t *self, async_context_t *cx) {
#if !ASYNC_HOSTED
    /* With no binding there is no idle limit to tell, and this saves no registers. */
    bool plain = self->future.step != UNPOLLED && !cx->locals_;
    return plain ? self->stream->ops->read(self, cx) : read_in_general(self, cx);
#else
    const async_stream_ops_t *ops = self->stream->ops;
    if (self->future.step > async__traffic_floor(cx)) return ops->read(self, cx);
    if (!ops || self->size <= async__traffic_floor(cx)) return read_in_general(self, cx);
    self->future.step = POLLED;
    return ops->read(self, cx);
#endif
}

static async_poll_t read_drop(async_read_t *self, async_context_t *cx) {
    if (self->future.step == UNPOLLED || !self->stream->ops->drop_read) return ASYNC_READY;
    return counted(self->stream->ops->drop_read(self, cx), &self->out, cx);
}

ASYNC__EXPORTED_LEAF(async_read_t, read_poll, read_drop);

static ASYNC__IF_WATCHED async_poll_t write_watched(async_write_t *self, async_context_t *cx) {
    return counted(self->stream->ops->write(self, cx), &self->out, cx);
}

static ASYNC__INLINE async_poll_t write_poll(async_write_t *self, async_context_t *cx) {
    if (!self->stream->ops) return async_future_finish(&self->future, ASYNC_ECLOSED);
    if (self->future.step == UNPOLLED) {
        if (self->first.size == 0) return ASYNC_READY;
        self->future.step = POLLED;
    }
    if (async__traffic_is_watched(cx)) return write_watched(self, cx);
    return self->stream->ops->write(self, cx);
}

static async_poll_t write_drop(async_write_t *self, async_context_t *cx) {
    if (self->future.step == UNPOLLED || !self->stream->ops->drop_write) return ASYNC_READY;
    return counted(self->stream->ops->drop_write(self, cx), &self->out, cx);
}

ASYNC__EXPORTED_LEAF(async_write_t, write_poll, write_drop);

async_write_t async_write_vectored(async_stream_t *stream, const async_slice_t *slices,
                                   size_t count) {
    for (; count > 0; slices++, count--)
        if (slices->size > 0)
            return ASYNC_NEW(async_write_t, .stream = stream, .first = *slices, .rest = slices + 1,
                             .rest_count = count - 1);
    return async_write(stream, NULL, 0);
}

/* Counts the write that has just ended. Returns true if it has set up another for the rest. */
static ASYNC__INLINE bool write_all_continue(async_write_all_t *self) {
    async_write_t *write = &self->write_;
    if (!write->error) self->out += write->out;
    if (write->error || write->out == write->first.size) {
        self->error = write->error;
        return false;
    }
    *write = async_write(write->stream, (const char *)write->first.data + write->out,
                         write->first.size - write->out);
    return true;
}

static ASYNC__IF_WATCHED async_poll_t write_all_in_general(async_write_all_t *self,
                                                           async_context_t *cx) {
    do {
        if (write_poll(&self->write_, cx) == ASYNC_PENDING) return ASYNC_PENDING;
        async__future_end(&self->write_.future, 0);
    } while (write_all_continue(self));
    return ASYNC_READY;
}

#if ASYNC_HOSTED
ASYNC__NOINLINE static async_poll_t write_all_rest(async_write_all_t *self, async_context_t *cx) {
    async__future_end(&self->write_.future, 0);
    return write_all_continue(self) ? write_all_in_general(self, cx) : ASYNC_READY;
}

/* Usually one write takes it all. */
static async_poll_t write_all_poll(async_write_all_t *self, async_context_t *cx) {
    async_write_t *write = &self->write_;
    const async_stream_ops_t *ops = write->stream->ops;
    if (!ops || write->first.size <= async__traffic_floor(cx))
        return write_all_in_general(self, cx);
    if (write->future.step == UNPOLLED) write->future.step = POLLED;
    /* It is seldom needed after the call, so the stack costs less than a saved register. */
    async_context_t *volatile kept = cx;
    if (ops->write(write, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    if (ASYNC__UNLIKELY(write->error != ASYNC_EINPROGRESS || write->out != write->first.size))
        return write_all_rest(self, kept);
    self->out += write->out;
    return ASYNC_READY;
}
#else
#define write_all_poll write_all_in_general
#endif

static async_poll_t write_all_drop(async_write_all_t *self, async_context_t *cx) {
    if (async_future_drop(&self->write_.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    (void)write_all_continue(self);
    return ASYNC_READY;
}

ASYNC__EXPORTED_LEAF(async_write_all_t, write_all_poll, write_all_drop);

static async_poll_t flush_poll(async_flush_t *self, async_context_t *cx) {
    if (!self->stream->ops) return async_future_finish(&self->future, ASYNC_ECLOSED);
    self->future.step = POLLED;
    return self->stream->ops->flush ? self->stream->ops->flush(self, cx) : ASYNC_READY;
}

static async_poll_t flush_drop(async_flush_t *self, async_context_t *cx) {
    if (self->future.step == UNPOLLED || !self->stream->ops->drop_flush) return ASYNC_READY;
    return self->stream->ops->drop_flush(self, cx);
}

ASYNC_LEAF(async_flush_t, flush_poll, flush_drop);

async_flush_t async_flush(async_stream_t *stream) {
    return ASYNC_NEW(async_flush_t, .stream = stream);
}

static async_poll_t shutdown_poll(async_shutdown_t *self, async_context_t *cx) {
    if (!self->stream->ops) return async_future_finish(&self->future, ASYNC_ECLOSED);
    if (!self->stream->ops->shutdown) return async_future_finish(&self->future, ASYNC_ENOTSUP);
    self->future.step = POLLED;
    return self->stream->ops->shutdown(self, cx);
}

static async_poll_t shutdown_drop(async_shutdown_t *self, async_context_t *cx) {
    if (self->future.step == UNPOLLED || !self->stream->ops->drop_shutdown) return ASYNC_READY;
    return self->stream->ops->drop_shutdown(self, cx);
}

ASYNC_LEAF(async_shutdown_t, shutdown_poll, shutdown_drop);

async_shutdown_t async_shutdown(async_stream_t *stream) {
    return ASYNC_NEW(async_shutdown_t, .stream = stream);
}

static async_poll_t hangup_poll(async_hangup_t *self, async_context_t *cx) {
    if (!self->stream->ops) return async_future_finish(&self->future, ASYNC_ECLOSED);
    const async_stream_more_ops_t *more = self->stream->ops->more;
    if (!more || !more->hangup) return async_future_finish(&self->future, ASYNC_ENOTSUP);
    self->future.step = POLLED;
    return more->hangup(self, cx);
}

static async_poll_t hangup_drop(async_hangup_t *self, async_context_t *cx) {
    if (self->future.step == UNPOLLED || !self->stream->ops->more->drop_hangup) return ASYNC_READY;
    return self->stream->ops->more->drop_hangup(self, cx);
}

ASYNC_LEAF(async_hangup_t, hangup_poll, hangup_drop);

async_hangup_t async_hangup(async_stream_t *stream) {
    return ASYNC_NEW(async_hangup_t, .stream = stream);
}
