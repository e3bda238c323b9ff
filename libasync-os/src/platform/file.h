/* SPDX-License-Identifier: MIT */
/* What a system supplies for files. Each call may block, and returns 0 or an error. */
#ifndef LIBASYNC_OS_PLATFORM_FILE_H
#define LIBASYNC_OS_PLATFORM_FILE_H

#include <libasync/file.h>

/* Whether a transfer at an offset moves the position while it runs. */
#ifdef _WIN32
#define PLATFORM_BORROWS_POSITION true
#else
#define PLATFORM_BORROWS_POSITION false
#endif

/* The most that one call moves. Every system's count can hold it. */
#define PLATFORM_MAX_TRANSFER ((size_t)1 << 30)

static inline size_t platform_transfer_size(size_t size) {
    return size < PLATFORM_MAX_TRANSFER ? size : PLATFORM_MAX_TRANSFER;
}

/* It waits for no peer, and the flags make sense. */
int async__platform_file_open(const char *path, unsigned flags, unsigned permissions,
                              async__descriptor_t *file);

/* Finds out what `fd` is, and keeps it from child processes. */
int async__platform_file_adopt(async_fd_t fd, async__descriptor_t *file);

/* The descriptor is gone even after an error. */
int async__platform_file_close(async_fd_t fd);

/* One transfer, which may be short: at `*offset`, or at the position if that is NULL. */
int async__platform_file_read(const async__descriptor_t *file, void *buffer, size_t size,
                              const uint64_t *offset, size_t *count);
int async__platform_file_write(const async__descriptor_t *file, const async_write_t *write,
                               const uint64_t *offset, size_t *count);

int async__platform_file_seek(async_fd_t fd, int64_t offset, async_seek_from_t from,
                              uint64_t *position);
int async__platform_file_size(async_fd_t fd, uint64_t *size);
int async__platform_file_truncate(async_fd_t fd, uint64_t size);

/* ASYNC_ENOTSUP if there is no disk behind it. */
int async__platform_file_sync(async_fd_t fd);

#endif
