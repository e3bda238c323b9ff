/* SPDX-License-Identifier: MIT */
/* The futures of an open file, its stream and its close. file.h explains the locks. */
#include "file.h"
#include "platform/file.h"
#include "pool.h"
#include <libasync/internal/traffic.h>
#include <libasync/internal/wake.h>

async_fd_t async_file_descriptor(const async_file_t *file) {
    if (file->descriptor_.waits) return async_pipe_descriptor(&file->pipe_);
    async__lock_t *lock = (async__lock_t *)&file->lock_;
    async__lock(lock);
    async_fd_t fd = file->phase_ == FILE_PHASE_OPEN ? file->descriptor_.fd : -1;
    async__unlock(lock);
    return fd;
}

int async__file_enter(async_file_t *file) {
    if (file->descriptor_.waits)
        return async_pipe_descriptor(&file->pipe_) == -1 ? ASYNC_ECLOSED : ASYNC_ENOTSUP;
    async__lock(&file->lock_);
    bool open = file->phase_ == FILE_PHASE_OPEN;
    file->users_ += open;
    async__unlock(&file->lock_);
    return open ? 0 : ASYNC_ECLOSED;
}

static void leave_and_unlock(async_file_t *file) {
    ASYNC__ASSERT(file->users_ > 0 && file->phase_ != FILE_PHASE_CLOSED);
    bool last = --file->users_ == 0;
    async__unlock_and_wake(&file->lock_,
                           last ? async__waker_mark(&file->closer_) : async_waker_noop());
}

void async__file_leave(async_file_t *file) {
    async__lock(&file->lock_);
    leave_and_unlock(file);
}

/* Under the lock. A read can be taken back only if nothing else has moved the position since. */
static void note_mover(async_file_t *file, file_operation_t operation) {
    file->read_overlapped_ = operation != OPERATION_READ || file->movers_ > 0;
    file->movers_++;
}

static int advance(async__file_request_t *request, bool drop, async_context_t *cx) {
    return drop ? async__call_drop(&request->call, cx)
                : async__call_poll(&request->call, async__file_run, cx);
}

/* The whole life of a request that is in a future. It returns as async__call_poll() does. */
static int request_step(async__file_request_t *request, bool drop, async_context_t *cx) {
    async_file_t *file = request->file;
    bool seeks = request->operation == OPERATION_SEEK;
    if (!request->entered) {
        int error = drop ? ASYNC_ECANCELED : async__file_enter(file);
        if (error) return error;
        request->entered = true;
        if (seeks) {
            async__lock(&file->lock_);
            note_mover(file, OPERATION_SEEK);
            async__unlock(&file->lock_);
        }
    }
    int result = advance(request, drop, cx);
    if (result == ASYNC_EINPROGRESS) return result;
    async__lock(&file->lock_);
    file->movers_ -= seeks;
    leave_and_unlock(file);
    return result;
}

/* `*out` holds the whole size until the end. */
static async_poll_t transfer(async_future_t *future, async__file_request_t *request, size_t *out,
                             bool drop, async_context_t *cx) {
    if (!request->entered) *out = request->size;
    int result = request_step(request, drop, cx);
    if (result == ASYNC_EINPROGRESS) return ASYNC_PENDING;
    *out -= request->size;
    if (*out > 0) async__traffic_note(cx);
    return async_future_finish(future, result);
}

static async_poll_t answer(async_future_t *future, async__file_request_t *request, uint64_t *out,
                           bool drop, async_context_t *cx) {
    int result = request_step(request, drop, cx);
    if (result == 0 && out) *out = request->number;
    return async__call_end(future, result);
}

#define FILE_FUTURE(name, step, out)                                       \
    static async_poll_t name##_poll(name##_t *self, async_context_t *cx) { \
        return step(&self->future, &self->request_, out, false, cx);       \
    }                                                                      \
    static async_poll_t name##_drop(name##_t *self, async_context_t *cx) { \
        return step(&self->future, &self->request_, out, true, cx);        \
    }                                                                      \
    ASYNC_LEAF(name##_t, name##_poll, name##_drop)

FILE_FUTURE(async_file_read_at, transfer, &self->out);
FILE_FUTURE(async_file_write_at, transfer, &self->out);
FILE_FUTURE(async_file_seek, answer, &self->out);
FILE_FUTURE(async_file_size, answer, &self->out);
FILE_FUTURE(async_file_truncate, answer, NULL);
FILE_FUTURE(async_file_sync, answer, NULL);

static async__file_request_t new_request(async_file_t *file, file_operation_t operation,
                                         const void *data, size_t size, uint64_t number) {
    return (async__file_request_t){.file = file,
                                   .operation = (uint8_t)operation,
                                   .data = (void *)data,
                                   .size = size,
                                   .number = number};
}

async_file_read_at_t async_file_read_at(async_file_t *file, void *buffer, size_t size,
                                        uint64_t offset) {
    return ASYNC_NEW(async_file_read_at_t,
                     .request_ = new_request(file, OPERATION_READ_AT, buffer, size, offset));
}

async_file_write_at_t async_file_write_at(async_file_t *file, const void *data, size_t size,
                                          uint64_t offset) {
    return ASYNC_NEW(async_file_write_at_t,
                     .request_ = new_request(file, OPERATION_WRITE_AT, data, size, offset));
}

async_file_seek_t async_file_seek(async_file_t *file, int64_t offset, async_seek_from_t from) {
    async__file_request_t request = new_request(file, OPERATION_SEEK, NULL, 0, (uint64_t)offset);
    request.from = (unsigned)from > ASYNC_SEEK_END ? UINT8_MAX : (uint8_t)from;
    return ASYNC_NEW(async_file_seek_t, .request_ = request);
}

async_file_size_t async_file_size(async_file_t *file) {
    return ASYNC_NEW(async_file_size_t, .request_ = new_request(file, OPERATION_SIZE, NULL, 0, 0));
}

async_file_truncate_t async_file_truncate(async_file_t *file, uint64_t size) {
    return ASYNC_NEW(async_file_truncate_t,
                     .request_ = new_request(file, OPERATION_TRUNCATE, NULL, 0, size));
}

async_file_sync_t async_file_sync(async_file_t *file) {
    return ASYNC_NEW(async_file_sync_t, .request_ = new_request(file, OPERATION_SYNC, NULL, 0, 0));
}

static async_file_t *file_of(async_stream_t *stream) {
    return ASYNC_CONTAINER_OF(stream, async_file_t, stream);
}

/* A stream's futures have no room for a request, so each side borrows one of the file's. */
static int claim(async_file_t *file, file_operation_t side, const async_future_t *future,
                 void *data, size_t size) {
    int error = 0;
    async__lock(&file->lock_);
    if (file->owners_[side] == future) {
        ASYNC__ASSERT(file->users_ > 0);
    } else if (file->phase_ != FILE_PHASE_OPEN) {
        error = ASYNC_ECLOSED;
    } else if (file->owners_[side]) {
        error = ASYNC_EBUSY;
    } else {
        file->owners_[side] = future;
        file->requests_[side] = new_request(file, side, data, size, 0);
        file->users_++;
        note_mover(file, side);
    }
    async__unlock(&file->lock_);
    return error;
}

static int side_step(async_file_t *file, file_operation_t side, size_t *out, bool drop,
                     async_context_t *cx) {
    int result = advance(&file->requests_[side], drop, cx);
    if (result == ASYNC_EINPROGRESS) return result;
    size_t count = (size_t)file->requests_[side].number;
    async__lock(&file->lock_);
    if (result == 0 && drop && side == OPERATION_READ && file->descriptor_.seeks &&
        !file->read_overlapped_) {
        file->unread_ = count;
        result = ASYNC_ECANCELED;
    }
    if (result == 0) *out = count;
    file->owners_[side] = NULL;
    file->movers_--;
    leave_and_unlock(file);
    return result;
}

static async_poll_t poll_read(async_read_t *read, async_context_t *cx) {
    async_file_t *file = file_of(read->stream);
    int result = claim(file, OPERATION_READ, &read->future, read->buffer, read->size);
    if (!result) result = side_step(file, OPERATION_READ, &read->out, false, cx);
    return async__call_end(&read->future, result);
}

static async_poll_t drop_read(async_read_t *read, async_context_t *cx) {
    return async__call_end(&read->future,
                           side_step(file_of(read->stream), OPERATION_READ, &read->out, true, cx));
}

static async_poll_t poll_write(async_write_t *write, async_context_t *cx) {
    async_file_t *file = file_of(write->stream);
    int result = claim(file, OPERATION_WRITE, &write->future, write, 0);
    if (!result) result = side_step(file, OPERATION_WRITE, &write->out, false, cx);
    return async__call_end(&write->future, result);
}

static async_poll_t drop_write(async_write_t *write, async_context_t *cx) {
    return async__call_end(
        &write->future, side_step(file_of(write->stream), OPERATION_WRITE, &write->out, true, cx));
}

/* The rewind is for whoever shares the descriptor's position. */
static int close_now(async_file_t *file) {
    (void)async__file_rewind(file);
    int error = async__platform_file_close(file->descriptor_.fd);
    file->descriptor_.fd = -1;
    return file->sync_error_ ? file->sync_error_ : error;
}

static int close_run(async__call_t *call) {
    return close_now(ASYNC_CONTAINER_OF(call, async__file_request_t, call)->file);
}

/* The close is a drop too. It borrows the reader's request once every user has left. */
static async_poll_t poll_close(async_close_t *close, async_context_t *cx) {
    async_file_t *file = file_of(close->stream);
    async_waker_t spare = async__clone_and_lock(&file->lock_, cx->waker);
    uint8_t phase = file->phase_;
    if (phase == FILE_PHASE_OPEN) {
        file->phase_ = FILE_PHASE_CLOSING;
        close->release_.stage = 1;
    }
    bool waits = close->release_.stage && file->users_ > 0;
    if (waits) async__waker_swap(&file->closer_, &spare);
    async__unlock_and_drop(&file->lock_, &spare);
    if (waits) return ASYNC_PENDING;
    if (!close->release_.stage)
        return async_future_finish(&close->future, phase == FILE_PHASE_CLOSED ? 0 : ASYNC_EBUSY);

    async__file_request_t *request = &file->requests_[OPERATION_READ];
    if (!request->file) request->file = file;
    int result = async__call_poll(&request->call, close_run, cx);
    if (result == ASYNC_EINPROGRESS) return ASYNC_PENDING;
    if (file->descriptor_.fd != -1) result = close_now(file); /* no pool would take it */
    async__lock(&file->lock_);
    file->phase_ = FILE_PHASE_CLOSED;
    async__unlock(&file->lock_);
    return async_future_finish(&close->future, result);
}

const async_stream_ops_t async__file_stream_ops = {
    .read = poll_read,
    .write = poll_write,
    .drop_read = drop_read,
    .drop_write = drop_write,
    .close = poll_close,
};
