/* SPDX-License-Identifier: MIT */
/* What a thread of the pool does for each operation on a file. */
#include "file.h"
#include "platform/file.h"
#include "pool.h"
#include <libasync/internal/port.h>

int async__file_rewind(async_file_t *file) {
    async__lock(&file->lock_);
    int64_t unread = (int64_t)file->unread_;
    async__unlock(&file->lock_);
    if (unread == 0) return 0;
    int error = async__platform_file_seek(file->descriptor_.fd, -unread, ASYNC_SEEK_CURRENT,
                                          &(uint64_t){0});
    if (error) return error;
    async__lock(&file->lock_);
    file->unread_ = 0;
    async__unlock(&file->lock_);
    return 0;
}

/* A write that takes nothing would be tried for ever. */
static int write_some(const async_file_t *file, const async_write_t *write, const uint64_t *offset,
                      size_t *count) {
    int error = async__platform_file_write(&file->descriptor_, write, offset, count);
    return !error && *count == 0 ? ASYNC_ENOSPC : error;
}

static int use_position(async__file_request_t *request) {
    async_file_t *file = request->file;
    int error = async__file_rewind(file);
    if (error) return error;
    if (request->operation == OPERATION_SEEK) {
        if (request->from > ASYNC_SEEK_END) return ASYNC_EINVAL;
        return async__platform_file_seek(file->descriptor_.fd, (int64_t)request->number,
                                         (async_seek_from_t)request->from, &request->number);
    }
    size_t count = 0;
    error = request->operation == OPERATION_WRITE
                ? write_some(file, request->data, NULL, &count)
                : async__platform_file_read(&file->descriptor_, request->data, request->size, NULL,
                                            &count);
    request->number = count;
    return error;
}

/* It takes what it has moved off `size`. */
static int transfer_at(async__file_request_t *request) {
    const async_file_t *file = request->file;
    bool writes = request->operation == OPERATION_WRITE_AT;
    if (request->number > INT64_MAX || request->size > INT64_MAX - request->number ||
        (writes && file->descriptor_.appends))
        return ASYNC_EINVAL;
    for (char *next = request->data; request->size > 0;) {
        if (async__call_is_cancelled(&request->call)) return ASYNC_ECANCELED;
        size_t count = 0;
        int error = writes ? write_some(file, &(async_write_t){.first = {next, request->size}},
                                        &request->number, &count)
                           : async__platform_file_read(&file->descriptor_, next, request->size,
                                                       &request->number, &count);
        if (error || count == 0) return error;
        next += count;
        request->number += count;
        request->size -= count;
    }
    return 0;
}

static int sync_file(async_file_t *file) {
    async__lock(&file->sync_lock_);
    int error = async__platform_file_sync(file->descriptor_.fd);
    if (file->sync_error_) error = file->sync_error_;
    if (error != ASYNC_ENOTSUP) file->sync_error_ = error;
    async__unlock(&file->sync_lock_);
    return error;
}

static int dispatch(async__file_request_t *request) {
    async_fd_t fd = request->file->descriptor_.fd;
    switch (request->operation) {
    case OPERATION_READ_AT:
    case OPERATION_WRITE_AT: return transfer_at(request);
    case OPERATION_SIZE: return async__platform_file_size(fd, &request->number);
    case OPERATION_TRUNCATE:
        if (request->number > INT64_MAX) return ASYNC_EINVAL;
        return async__platform_file_truncate(fd, request->number);
    default: return use_position(request);
    }
}

int async__file_run(async__call_t *call) {
    async__file_request_t *request = ASYNC_CONTAINER_OF(call, async__file_request_t, call);
    async_file_t *file = request->file;
    if (request->operation == OPERATION_SYNC) return sync_file(file);
    bool moves = request->operation <= OPERATION_SEEK || PLATFORM_BORROWS_POSITION;
    if (moves) async__lock(&file->position_lock_);
    int error = dispatch(request);
    if (moves) async__unlock(&file->position_lock_);
    return error;
}
