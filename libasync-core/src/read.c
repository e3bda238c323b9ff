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

static async_reader_t *reader_of(async_stream_t *stream) {
    return ASYNC_CONTAINER_OF(stream, async_reader_t, stream);
}

/* Makes `future` a new operation on the inner stream, whose later polls and drop go straight there.
 */
static async_poll_t forward(async_future_t *future, async_stream_t **stream, async_context_t *cx) {
    *stream = reader_of(*stream)->inner_;
    future->step = 0;
    return future->ops->poll(future, cx);
}

static async_poll_t reader_read(async_read_t *read, async_context_t *cx) {
    async_reader_t *reader = reader_of(read->stream);
    size_t buffered = reader->end_ - reader->start_;
    if (buffered == 0) return forward(&read->future, &read->stream, cx);
    if (!async_context_spend(cx)) return ASYNC_PENDING;
    read->out = buffered < read->size ? buffered : read->size;
    __builtin_memmove(read->buffer, reader->buffer_ + reader->start_, read->out);
    reader->start_ += read->out;
    return ASYNC_READY;
}

static async_poll_t reader_write(async_write_t *write, async_context_t *cx) {
    return forward(&write->future, &write->stream, cx);
}

static async_poll_t reader_flush(async_flush_t *flush, async_context_t *cx) {
    return forward(&flush->future, &flush->stream, cx);
}

static async_poll_t reader_shutdown(async_shutdown_t *shutdown, async_context_t *cx) {
    return forward(&shutdown->future, &shutdown->stream, cx);
}

static async_poll_t reader_close(async_close_t *close, async_context_t *cx) {
    return async_close_inner(close, reader_of(close->stream)->inner_, cx);
}

async_reader_t async_reader(async_stream_t *inner, void *buffer, size_t size) {
    static const async_stream_ops_t ops = {.read = reader_read,
                                           .write = reader_write,
                                           .flush = reader_flush,
                                           .shutdown = reader_shutdown,
                                           .close = reader_close};
    return (async_reader_t){
        .stream = {&ops}, .inner_ = inner, .buffer_ = buffer, .capacity_ = size};
}

/* A board has no strlen(), and the volatile keeps the compiler from making this a call of it. */
static size_t length_of(const volatile char *text) {
    size_t length = 0;
    while (text[length]) length++;
    return length;
}

/* Consumes a message if the buffer holds one. No position is tried twice. */
static bool until_find(async_read_until_t *self) {
    async_reader_t *reader = self->reader_;
    const char *text = reader->buffer_ + reader->start_;
    size_t length = length_of(self->delimiter_);
    for (; self->searched_ + length <= reader->end_ - reader->start_; self->searched_++) {
        const char *at = text + self->searched_;
        if (*at != *self->delimiter_ || __builtin_memcmp(at, self->delimiter_, length) != 0)
            continue;
        self->out = (async_slice_t){text, self->searched_ + length};
        reader->start_ += self->out.size;
        return true;
    }
    return false;
}

static async_poll_t until_fail(async_read_until_t *self, int error) {
    async_reader_t *reader = self->reader_;
    self->out = (async_slice_t){reader->buffer_ + reader->start_, reader->end_ - reader->start_};
    return async_future_finish(&self->future, error);
}

static void until_start_read(async_read_until_t *self) {
    async_reader_t *reader = self->reader_;
    if (reader->start_ > 0) {
        reader->end_ -= reader->start_;
        __builtin_memmove(reader->buffer_, reader->buffer_ + reader->start_, reader->end_);
        reader->start_ = 0;
    }
    self->read_ = async_read(reader->inner_, reader->buffer_ + reader->end_,
                             reader->capacity_ - reader->end_);
}

static bool until_is_reading(const async_read_until_t *self) {
    return self->read_.future.ops && !async_future_is_done(&self->read_.future);
}

static async_poll_t until_poll(async_read_until_t *self, async_context_t *cx) {
    async_reader_t *reader = self->reader_;
    if (!*self->delimiter_) return until_fail(self, ASYNC_EINVAL);
    if (!until_is_reading(self) && !async_context_spend(cx)) return ASYNC_PENDING;
    for (;;) {
        if (!until_is_reading(self)) {
            if (until_find(self)) return ASYNC_READY;
            if (reader->end_ - reader->start_ == reader->capacity_)
                return until_fail(self, ASYNC_EMSGSIZE);
            until_start_read(self);
        }
        if (async_future_poll(&self->read_.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
        if (self->read_.error) return until_fail(self, self->read_.error);
        if (self->read_.out == 0) return until_fail(self, ASYNC_EEOF);
        reader->end_ += self->read_.out;
    }
}

static async_poll_t until_drop(async_read_until_t *self, async_context_t *cx) {
    if (!until_is_reading(self)) return until_fail(self, ASYNC_ECANCELED);
    if (async_future_drop(&self->read_.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    if (!self->read_.error) self->reader_->end_ += self->read_.out;
    return until_fail(self, self->read_.error ? self->read_.error : ASYNC_ECANCELED);
}

ASYNC_LEAF(async_read_until_t, until_poll, until_drop);

async_read_until_t async_read_until(async_reader_t *reader, const char *delimiter) {
    return ASYNC_NEW(async_read_until_t, .reader_ = reader, .delimiter_ = delimiter);
}
