/* SPDX-License-Identifier: MIT */
/** @file
 * Listing a directory.
 *
 *     AWAIT_TRY(self->op, async_directory_open(&self->directory, "logs"));
 *     for (;;) {
 *         AWAIT_TRY(self->next, async_directory_next(&self->directory));
 *         if (!self->next.out.name) break;
 *         puts(self->next.out.name);
 *     }
 *     ASYNC_FINALLY { AWAIT_CLOSE(self->op, &self->directory); }
 *
 * Entries are read on async_context_blocking_pool(), several kilobytes at a time. Any task may use
 * a directory, for one operation at a time: a second fails with ASYNC_EBUSY. The only heap that a
 * listing takes is that of the system's `opendir`.
 */
#ifndef LIBASYNC_DIRECTORY_H
#define LIBASYNC_DIRECTORY_H

#include <libasync/internal/os_closable.h>
#include <libasync/path.h>
#include <libasync/stream.h>

ASYNC__BEGIN_DECLS

/**
 * A directory that is being listed. It is closed when zeroed, and stays put from its opening until
 * async_close() is Ready. That makes an operation in progress fail with ASYNC_ECLOSED, and waits
 * until the operation's future is Ready.
 */
typedef struct async_directory_t {
    async_stream_t closable_;
    void *handle_;
    async__lock_t lock_;
    bool busy_, closing_, ended_;
    async_waker_t closer_;
    int error_;
    uint32_t taken_, filled_;
    ASYNC__SPARE(4)
    char batch_[8192];
} async_directory_t;

/** See async_directory_open(). */
typedef struct async_directory_open_t {
    ASYNC_FUTURE_VOID;
    async_directory_t *directory_;
    const char *path_;
    async__call_t call_;
} async_directory_open_t;

/**
 * Opens `path`, which is borrowed until this is Ready, into `directory`, which must be zeroed or
 * closed. After a failure it is still closed. Anything but a directory, or a link to one, is
 * ASYNC_ENOTDIR.
 *
 * Dropped: waits for a job that has begun, and reports a late success, after which the directory
 * must be closed as usual.
 */
ASYNC__API ASYNC__MUST_USE async_directory_open_t async_directory_open(async_directory_t *directory,
                                                                       const char *path);

/** One name in a directory. */
typedef struct async_directory_entry_t {
    /** Without the directory's path, or NULL at the end. It lasts until the next entry is asked
     * for, or the directory is closed. */
    const char *name;
    async_path_kind_t kind; /**< What it is. Links are not followed. */
    ASYNC__SPARE(2)
} async_directory_entry_t;

/** `out` is the entry. */
typedef struct async_directory_next_t {
    ASYNC_FUTURE(async_directory_entry_t);
    async_directory_t *directory_;
    async__call_t call_;
} async_directory_next_t;

/**
 * Takes the next entry, in the system's order and without "." and "..". One that is added or
 * removed during the listing may or may not appear. The end, or an error in reading, comes after
 * the entries before it, and is repeated by later calls. A closed directory is ASYNC_ECLOSED.
 *
 * Dropped: waits for a job that has begun, and takes no entry.
 */
ASYNC__API ASYNC__MUST_USE async_directory_next_t
async_directory_next(async_directory_t *directory);

ASYNC__END_DECLS

#endif
