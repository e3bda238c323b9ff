/* SPDX-License-Identifier: MIT */
/* How a file comes to be open. The struct changes only in a poll, never on the pool. */
#include "file.h"
#include "platform/file.h"
#include "pool.h"

static int install(async_file_t *file, async__descriptor_t descriptor) {
    if (descriptor.waits) {
        int error = async_pipe_adopt(&file->pipe_, descriptor.fd);
        if (error) return error;
    } else {
        file->stream.ops = &async__file_stream_ops;
        file->phase_ = FILE_PHASE_OPEN;
    }
    file->descriptor_ = descriptor;
    return 0;
}

int async_file_adopt(async_file_t *file, async_fd_t fd) {
    *file = (async_file_t){0};
    async__descriptor_t descriptor;
    int error = async__platform_file_adopt(fd, &descriptor);
    return error ? error : install(file, descriptor);
}

static bool make_sense(unsigned flags) {
    if (flags >= 2 * ASYNC_FILE_APPEND) return false;
    if ((flags & ASYNC_FILE_EXCLUSIVE) && !(flags & ASYNC_FILE_CREATE)) return false;
    if (flags & ASYNC_FILE_WRITE) return true;
    return (flags & ASYNC_FILE_READ) && !(flags & (ASYNC_FILE_TRUNCATE | ASYNC_FILE_APPEND));
}

static int open_run(async__call_t *call) {
    async_file_open_t *self = ASYNC_CONTAINER_OF(call, async_file_open_t, call_);
    return async__platform_file_open(self->path_, self->flags_, self->permissions_, &self->opened_);
}

static void begin(async_file_open_t *self) {
    if (self->future.step == 0) *self->file_ = (async_file_t){0};
    self->future.step = 1;
}

static async_poll_t conclude(async_file_open_t *self, int result) {
    if (result) return async__call_end(&self->future, result);
    int error = install(self->file_, self->opened_);
    if (error) (void)async__platform_file_close(self->opened_.fd);
    return async_future_finish(&self->future, error);
}

static async_poll_t open_poll(async_file_open_t *self, async_context_t *cx) {
    begin(self);
    if (!self->path_ || !make_sense(self->flags_) || self->permissions_ > 07777)
        return async_future_finish(&self->future, ASYNC_EINVAL);
    return conclude(self, async__call_poll(&self->call_, open_run, cx));
}

static async_poll_t open_drop(async_file_open_t *self, async_context_t *cx) {
    begin(self);
    return conclude(self, async__call_drop(&self->call_, cx));
}

ASYNC_LEAF(async_file_open_t, open_poll, open_drop);

async_file_open_t async_file_open(async_file_t *file, const char *path, unsigned flags,
                                  unsigned permissions) {
    return ASYNC_NEW(async_file_open_t, .file_ = file, .path_ = path, .flags_ = flags,
                     .permissions_ = permissions ? permissions : 0666);
}
