/* SPDX-License-Identifier: MIT */
/* The futures of paths. Each is one call on the blocking pool. */
#include "platform/paths.h"
#include "pool.h"
#include <inttypes.h>
#include <libasync/host.h>
#include <libasync/internal/port.h>
#include <stdio.h>
#include <time.h>

_Static_assert(sizeof(async_path_stat_t) <= sizeof(async_any_t), "it fits in a slot");
_Static_assert(sizeof(async_path_change_t) <= sizeof(async_any_t), "it fits in a slot");

/* The time keeps it clear of what a killed process with the same ID has left. */
void async__temporary_name(char name[ASYNC__TEMPORARY_SIZE], uint32_t process_id) {
    static ASYNC__ATOMIC(uint32_t) count;
    (void)snprintf(name, ASYNC__TEMPORARY_SIZE, ".%" PRIx32 "-%" PRIx32 "-%" PRIx32 ".tmp",
                   process_id, (uint32_t)time(NULL), async__fetch_add(&count, 1, RELAXED));
}

int64_t async__file_time_ns(int64_t seconds, int64_t nanoseconds) {
    const int64_t second_ns = 1000000000;
    if (seconds >= INT64_MAX / second_ns) return INT64_MAX;
    return seconds < INT64_MIN / second_ns ? INT64_MIN : seconds * second_ns + nanoseconds;
}

static int stat_run(async__call_t *call) {
    async_path_stat_t *self = ASYNC_CONTAINER_OF(call, async_path_stat_t, call_);
    return self->path_ ? async__os_stat(self->path_, &self->out) : ASYNC_EINVAL;
}

static async_poll_t stat_poll(async_path_stat_t *self, async_context_t *cx) {
    return async__call_end(&self->future, async__call_poll(&self->call_, stat_run, cx));
}

static async_poll_t stat_drop(async_path_stat_t *self, async_context_t *cx) {
    return async__call_end(&self->future, async__call_drop(&self->call_, cx));
}

ASYNC_LEAF(async_path_stat_t, stat_poll, stat_drop);

async_path_stat_t async_path_stat(const char *path) {
    return ASYNC_NEW(async_path_stat_t, .path_ = path);
}

enum { CHANGE_RENAME, CHANGE_REMOVE, CHANGE_MAKE_DIRECTORY, CHANGE_REPLACE };

static int change_run(async__call_t *call) {
    const async_path_change_t *self = ASYNC_CONTAINER_OF(call, async_path_change_t, call_);
    if (!self->path_) return ASYNC_EINVAL;
    switch (self->kind_) {
    case CHANGE_RENAME:
        return self->data_ ? async__os_rename(self->path_, self->data_) : ASYNC_EINVAL;
    case CHANGE_REMOVE: return async__os_remove(self->path_);
    case CHANGE_MAKE_DIRECTORY:
        if (self->number_ > 07777) return ASYNC_EINVAL;
        return async__os_make_directory(self->path_, (unsigned)self->number_);
    default:
        if (!self->data_ && self->number_ > 0) return ASYNC_EINVAL;
        return async__os_replace(self->path_, self->data_, self->number_, &call->job);
    }
}

/* A replacement that gives up, though it was not dropped, was stopped by the pool's close. */
static async_poll_t change_poll(async_path_change_t *self, async_context_t *cx) {
    int result = async__call_poll(&self->call_, change_run, cx);
    return async__call_end(&self->future, result == ASYNC_ECANCELED ? ASYNC_ESHUTDOWN : result);
}

static async_poll_t change_drop(async_path_change_t *self, async_context_t *cx) {
    return async__call_end(&self->future, async__call_drop(&self->call_, cx));
}

ASYNC_LEAF(async_path_change_t, change_poll, change_drop);

static async_path_change_t change(int kind, const char *path, const void *data, size_t number) {
    return ASYNC_NEW(async_path_change_t, .kind_ = kind, .path_ = path, .data_ = data,
                     .number_ = number);
}

async_path_change_t async_path_rename(const char *from, const char *to) {
    return change(CHANGE_RENAME, from, to, 0);
}

async_path_change_t async_path_remove(const char *path) {
    return change(CHANGE_REMOVE, path, NULL, 0);
}

async_path_change_t async_path_make_directory(const char *path, unsigned permissions) {
    return change(CHANGE_MAKE_DIRECTORY, path, NULL, permissions ? permissions : 0777);
}

async_path_change_t async_path_replace(const char *path, const void *data, size_t size) {
    return change(CHANGE_REPLACE, path, data, size);
}
