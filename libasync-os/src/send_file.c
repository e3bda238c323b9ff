/* SPDX-License-Identifier: MIT */
/* Each part of the range is offered to the stream's own way of sending a file. One that it declines
 * goes through the buffer, which also sets the system reading ahead for the next.
 *
 *     BETWEEN --> SENDING --> READING --> WRITING --> BETWEEN
 */
#include "file.h"
#include "pool.h"
#include <libasync/internal/traffic.h>
#include <libasync/send_file.h>

enum { UNPOLLED, BETWEEN, SENDING, READING, WRITING };

static int check(const async_send_file_t *self, const async_context_t *cx) {
    async_blocking_pool_t *pool;
    if (!self->buffer_ || self->buffer_size_ == 0 || self->offset_ > INT64_MAX) return ASYNC_EINVAL;
    if (!self->stream_->ops || async_file_descriptor(self->file_) == -1) return ASYNC_ECLOSED;
    return async__find_pool(cx, &pool);
}

static void start_reading(async_send_file_t *self) {
    uint64_t left = self->size_ - self->out;
    size_t size = left < self->buffer_size_ ? (size_t)left : self->buffer_size_;
    self->read_ = async_file_read_at(self->file_, self->buffer_, size, self->offset_ + self->out);
    self->future.step = READING;
}

static void start_part(async_send_file_t *self) {
    const async_stream_ops_t *ops = self->stream_->ops;
    if (self->copies_ || !ops || !ops->more || !ops->more->send_file_) {
        start_reading(self);
        return;
    }
    self->part_ = (async__file_part_t){.stream = self->stream_,
                                       .offset = self->offset_ + self->out,
                                       .size = self->size_ - self->out};
    self->future.step = SENDING;
}

/* Each step returns 0 to go on, ASYNC_EINPROGRESS to wait, or the error that ends it all. */

static int drop_part(async_send_file_t *self, int reason, async_context_t *cx) {
    async_poll_t poll = self->stream_->ops->more->drop_send_file_(&self->part_, cx);
    return poll == ASYNC_PENDING ? ASYNC_EINPROGRESS : reason;
}

static int send_part(async_send_file_t *self, async_context_t *cx) {
    async__file_part_t *part = &self->part_;
    /* The file is held only for the poll, so that its close waits for no peer. */
    int error = async__file_enter(self->file_);
    if (error) return drop_part(self, error, cx);
    part->file = self->file_->descriptor_.fd;
    async_poll_t poll = self->stream_->ops->more->send_file_(part, cx);
    async__file_leave(self->file_);
    if (poll == ASYNC_PENDING) return ASYNC_EINPROGRESS;
    self->copies_ = part->error == ASYNC_ENOTSUP;
    if (part->error && !self->copies_) return part->error;
    if (part->out == 0) {
        start_reading(self);
        return 0;
    }
    async__traffic_note(cx);
    self->out += part->out;
    self->future.step = BETWEEN;
    return 0;
}

static int read_part(async_send_file_t *self, async_context_t *cx) {
    if (async_future_poll(&self->read_.future, cx) == ASYNC_PENDING) return ASYNC_EINPROGRESS;
    if (self->read_.error) return self->read_.error;
    size_t size = self->read_.out;
    if (size == 0) return ASYNC_EEOF;
    self->write_ = async_write_all(self->stream_, self->buffer_, size);
    self->future.step = WRITING;
    return 0;
}

static int end_write(async_send_file_t *self, async_poll_t poll) {
    if (poll == ASYNC_PENDING) return ASYNC_EINPROGRESS;
    self->out += self->write_.out;
    self->future.step = BETWEEN;
    return self->write_.error;
}

static async_poll_t conclude(async_send_file_t *self, int error) {
    return error == ASYNC_EINPROGRESS ? ASYNC_PENDING : async_future_finish(&self->future, error);
}

static async_poll_t send_file_poll(async_send_file_t *self, async_context_t *cx) {
    int error = 0;
    if (self->future.step == UNPOLLED) {
        error = check(self, cx);
        self->future.step = BETWEEN;
    }
    while (!error && self->out < self->size_) {
        switch (self->future.step) {
        case SENDING: error = send_part(self, cx); break;
        case READING: error = read_part(self, cx); break;
        case WRITING: error = end_write(self, async_future_poll(&self->write_.future, cx)); break;
        default: start_part(self); break;
        }
    }
    return conclude(self, error);
}

static async_poll_t send_file_drop(async_send_file_t *self, async_context_t *cx) {
    switch (self->future.step) {
    case SENDING: return conclude(self, drop_part(self, ASYNC_ECANCELED, cx));
    case READING: return async_future_drop(&self->read_.future, cx);
    case WRITING: {
        int error = end_write(self, async_future_drop(&self->write_.future, cx));
        return conclude(self, !error && self->out < self->size_ ? ASYNC_ECANCELED : error);
    }
    default: return ASYNC_READY;
    }
}

ASYNC_LEAF(async_send_file_t, send_file_poll, send_file_drop);

async_send_file_t async_send_file(async_stream_t *stream, async_file_t *file, uint64_t offset,
                                  uint64_t size, void *buffer, size_t buffer_size) {
    return ASYNC_NEW(async_send_file_t, .out = 0, .stream_ = stream, .file_ = file,
                     .offset_ = offset, .size_ = size, .buffer_ = buffer,
                     .buffer_size_ = buffer_size, .copies_ = false);
}
