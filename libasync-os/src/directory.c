/* SPDX-License-Identifier: MIT */
/* Listing a directory, a batch at a time. An entry in the batch is a byte for its kind, and then
 * its name and a zero. The batch belongs to the directory, so a dropped future loses none of it.
 *
 * `lock_` guards `busy_`, `closing_` and `closer_`. The operation that has set `busy_` owns all the
 * rest until it is Ready, and lends it to its call on the pool. A close waits for it. */
#include "platform/paths.h"
#include "pool.h"
#include <libasync/directory.h>
#include <libasync/internal/wake.h>
#include <string.h>

_Static_assert(sizeof(async_directory_next_t) <= sizeof(async_any_t), "it fits in a slot");

enum { STEP_NEW, STEP_ENTERED }; /* of an operation's `step`, and of a close's `stage` */

static async_poll_t directory_close(async_close_t *close, async_context_t *cx) {
    async_directory_t *directory = ASYNC_CONTAINER_OF(close->stream, async_directory_t, closable_);
    async_waker_t spare = async__clone_and_lock(&directory->lock_, cx->waker);
    bool second = directory->closing_ && close->release_.stage == STEP_NEW;
    bool waits = directory->busy_ && !second;
    directory->closing_ = true;
    if (waits) async__waker_swap(&directory->closer_, &spare);
    async__unlock_and_drop(&directory->lock_, &spare);
    if (second) return async_future_finish(&close->future, ASYNC_EBUSY);
    close->release_.stage = STEP_ENTERED;
    if (waits) return ASYNC_PENDING;

    async__waker_clear(&directory->closer_);
    if (directory->handle_) async__os_directory_close(directory->handle_);
    directory->handle_ = NULL;
    async__lock(&directory->lock_);
    directory->closing_ = false;
    async__unlock(&directory->lock_);
    return ASYNC_READY;
}

/* Takes the directory for one operation, which needs it to be open or else closed. */
static int enter(async_directory_t *directory, async_future_t *operation, bool open) {
    async__lock(&directory->lock_);
    int error = 0;
    if (directory->closing_)
        error = open ? ASYNC_ECLOSED : ASYNC_EBUSY;
    else if (directory->busy_ || (!open && directory->handle_))
        error = ASYNC_EBUSY;
    else if (open && !directory->handle_)
        error = ASYNC_ECLOSED;
    else
        directory->busy_ = true;
    async__unlock(&directory->lock_);
    if (!error) operation->step = STEP_ENTERED;
    return error;
}

/* Ends the operation if `result` is final. The directory may be gone after this. */
static async_poll_t leave(async_directory_t *directory, async_future_t *operation, int result) {
    if (result == ASYNC_EINPROGRESS) return ASYNC_PENDING;
    async__lock(&directory->lock_);
    directory->busy_ = false;
    if (directory->closing_) result = ASYNC_ECLOSED;
    async__unlock_and_wake(&directory->lock_, async__waker_mark(&directory->closer_));
    return async_future_finish(operation, result);
}

static char *next_name(async_directory_t *directory) {
    return directory->batch_ + directory->filled_ + 1;
}

/* Keeps the entry whose name has been read into next_name(). */
static void keep(async_directory_t *directory, async_path_kind_t kind) {
    const char *name = next_name(directory);
    directory->ended_ = !*name;
    if (!*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0) return;
    directory->batch_[directory->filled_] = (char)kind;
    directory->filled_ += (uint32_t)strlen(name) + 2;
}

static void fill(async_directory_t *directory) {
    while (!directory->ended_ && sizeof directory->batch_ - directory->filled_ > ASYNC__NAME_SIZE) {
        async_path_kind_t kind = ASYNC_PATH_OTHER;
        directory->error_ =
            async__os_directory_read(directory->handle_, next_name(directory), &kind);
        if (directory->error_)
            directory->ended_ = true;
        else
            keep(directory, kind);
    }
}

static int open_run(async__call_t *call) {
    const async_directory_open_t *self = ASYNC_CONTAINER_OF(call, async_directory_open_t, call_);
    async_directory_t *directory = self->directory_;
    async_path_kind_t kind = ASYNC_PATH_OTHER;
    if (!self->path_) return ASYNC_EINVAL;
    directory->taken_ = directory->filled_ = 0;
    directory->error_ = 0;
    int error =
        async__os_directory_open(self->path_, &directory->handle_, next_name(directory), &kind);
    if (error) return error;
    keep(directory, kind);
    fill(directory);
    return 0;
}

static async_poll_t open_poll(async_directory_open_t *self, async_context_t *cx) {
    static const async_stream_ops_t ops = {.close = directory_close};
    async_directory_t *directory = self->directory_;
    if (self->future.step == STEP_NEW) {
        int error = enter(directory, &self->future, false);
        if (error) return async_future_finish(&self->future, error);
        if (!directory->closable_.ops) directory->closable_.ops = &ops;
    }
    return leave(directory, &self->future, async__call_poll(&self->call_, open_run, cx));
}

static async_poll_t open_drop(async_directory_open_t *self, async_context_t *cx) {
    if (self->future.step == STEP_NEW) return ASYNC_READY;
    return leave(self->directory_, &self->future, async__call_drop(&self->call_, cx));
}

ASYNC_LEAF(async_directory_open_t, open_poll, open_drop);

async_directory_open_t async_directory_open(async_directory_t *directory, const char *path) {
    return ASYNC_NEW(async_directory_open_t, .directory_ = directory, .path_ = path);
}

static int next_run(async__call_t *call) {
    async_directory_t *directory =
        ASYNC_CONTAINER_OF(call, async_directory_next_t, call_)->directory_;
    directory->taken_ = directory->filled_ = 0;
    fill(directory);
    return 0;
}

static int take(async_directory_t *directory, async_directory_entry_t *entry) {
    if (directory->taken_ == directory->filled_) return directory->error_;
    const char *place = directory->batch_ + directory->taken_;
    entry->kind = (async_path_kind_t)place[0];
    entry->name = place + 1;
    directory->taken_ += (uint32_t)strlen(entry->name) + 2;
    return 0;
}

static async_poll_t next_poll(async_directory_next_t *self, async_context_t *cx) {
    async_directory_t *directory = self->directory_;
    bool reads = true;
    if (self->future.step == STEP_NEW) {
        if (!async_context_spend(cx)) return ASYNC_PENDING;
        int error = enter(directory, &self->future, true);
        if (error) return async_future_finish(&self->future, error);
        reads = directory->taken_ == directory->filled_ && !directory->ended_;
    }
    int result = reads ? async__call_poll(&self->call_, next_run, cx) : 0;
    return leave(directory, &self->future, result ? result : take(directory, &self->out));
}

static async_poll_t next_drop(async_directory_next_t *self, async_context_t *cx) {
    if (self->future.step == STEP_NEW) return ASYNC_READY;
    int result = async__call_drop(&self->call_, cx);
    return leave(self->directory_, &self->future, result ? result : ASYNC_ECANCELED);
}

ASYNC_LEAF(async_directory_next_t, next_poll, next_drop);

async_directory_next_t async_directory_next(async_directory_t *directory) {
    return ASYNC_NEW(async_directory_next_t, .directory_ = directory);
}
