/* SPDX-License-Identifier: MIT */
/** @file
 * Files, whose system calls run on the context's blocking pool.
 *
 *     AWAIT_TRY(self->op, async_file_open(&self->file, path, ASYNC_FILE_READ, 0));
 *     AWAIT_INTO(self->size, self->op, async_read(&self->file.stream, self->text, 100));
 *     ASYNC_FINALLY { AWAIT_CLOSE(self->op, &self->file); }
 *
 * Any tasks, on any threads, may use a file at once. Each future borrows its file, path and buffer
 * until it is Ready, fits an async_any_t, and fails with ASYNC_ENOPOOL if there is no pool.
 *
 * Unless its comment says otherwise, a future that is dropped before a thread has taken it does
 * nothing. After that the drop waits for the system call, and gives its result.
 */
#ifndef LIBASYNC_FILE_H
#define LIBASYNC_FILE_H

#include <libasync/internal/call.h>
#include <libasync/pipe.h>

ASYNC__BEGIN_DECLS

/** How to open a file. Give READ, WRITE or both, and combine the others with `|`. */
enum {
    ASYNC_FILE_READ = 1,      /**< It may be read. */
    ASYNC_FILE_WRITE = 2,     /**< It may be written. */
    ASYNC_FILE_CREATE = 4,    /**< Make it if it is missing. */
    ASYNC_FILE_EXCLUSIVE = 8, /**< With CREATE: ASYNC_EEXIST if the name is taken. */
    ASYNC_FILE_TRUNCATE = 16, /**< With WRITE: empty it. */
    ASYNC_FILE_APPEND = 32    /**< With WRITE: each write goes to the end. */
};

/** What a seek counts from. */
typedef enum async_seek_from_t {
    ASYNC_SEEK_START,   /**< The first byte. */
    ASYNC_SEEK_CURRENT, /**< The position. */
    ASYNC_SEEK_END      /**< Just past the last byte. */
} async_seek_from_t;

/** @cond PRIVATE */
typedef struct async__descriptor_t {
    async_fd_t fd;
    bool waits; /* for a peer, as a FIFO does */
    bool seeks, appends;
} async__descriptor_t;

typedef struct async__file_request_t {
    uint64_t number; /* an offset or a size; afterwards, the answer */
    async__call_t call;
    struct async_file_t *file;
    void *data;
    size_t size;
    uint8_t operation, from;
    bool entered;
} async__file_request_t;
/** @endcond */

/**
 * An open file. It stays put from its first use until async_close(). A zeroed one is closed.
 *
 * Its stream reads and writes at the position. Nothing is held back: when a write is Ready the
 * system has the bytes, so a flush does nothing, and is no sync. A dropped read leaves the position
 * as it was. Only if the file cannot seek, or a write or a seek ran beside it, may it succeed late.
 *
 * The close refuses new operations, waits until those that have begun are Ready, and reports the
 * system's error, or that of an earlier sync. Dropped, it does all the same.
 *
 * A FIFO, terminal, socket or other device that cannot seek becomes an async_pipe_t, and takes no
 * thread. It has only its stream: the other futures fail with ASYNC_ENOTSUP. On Windows, so does
 * opening a pipe or a console.
 */
typedef struct async_file_t {
    ASYNC__EXTENSION union {
        async_stream_t stream; /**< Read, write or close this. */
        async_pipe_t pipe_;
    };
    async__descriptor_t descriptor_;
    async__lock_t lock_, position_lock_, sync_lock_;
    uint8_t phase_;
    bool read_overlapped_;
    int sync_error_;
    size_t users_, movers_, unread_;
    const async_future_t *owners_[2];
    async__file_request_t requests_[2];
    async_waker_t closer_;
    ASYNC__SPARE(6)
} async_file_t;

/** See async_file_open(). */
typedef struct async_file_open_t {
    ASYNC_FUTURE_VOID;
    async_file_t *file_;
    const char *path_;
    unsigned flags_, permissions_;
    async__descriptor_t opened_;
    async__call_t call_;
} async_file_open_t;

/**
 * Opens `path`, which is UTF-8 on Windows, into `*file`, which must not be open. After an error it
 * is closed. A new file gets `permissions`, where 0 means 0666, less the umask; Windows heeds only
 * the owner's leave to write. Flags that make no sense are ASYNC_EINVAL, a directory is
 * ASYNC_EISDIR, and writing to a FIFO that has no reader is ASYNC_EPIPE. Child processes do not
 * inherit it.
 *
 * Dropped: it may succeed late, and then the file is open. So close it whatever the outcome.
 */
ASYNC__API ASYNC__MUST_USE async_file_open_t async_file_open(async_file_t *file, const char *path,
                                                             unsigned flags, unsigned permissions);

/**
 * Takes over `fd`, which on Windows is a `HANDLE` that is not overlapped. Above 2, it is made
 * close-on-exec. After an error, `*file` is closed and `fd` is still the caller's. Callable from
 * any thread.
 */
ASYNC__API ASYNC__MUST_USE int async_file_adopt(async_file_t *file, async_fd_t fd);

/**
 * The descriptor, which is still the file's, or -1 if it is closed. Callable from any thread. After
 * a dropped read, the descriptor's own position is put back by the next read, write, seek or close.
 */
ASYNC__API async_fd_t async_file_descriptor(const async_file_t *file);

/** `out` is the number of bytes read, and stays valid after an error or a drop. */
typedef struct async_file_read_at_t {
    ASYNC_FUTURE(size_t);
    async__file_request_t request_;
} async_file_read_at_t;

/** Reads `size` bytes from `offset`, or fewer if the file ends. The position stays as it is. */
ASYNC__API ASYNC__MUST_USE async_file_read_at_t async_file_read_at(async_file_t *file, void *buffer,
                                                                   size_t size, uint64_t offset);

/** `out` is the number of bytes written, and stays valid after an error or a drop. */
typedef struct async_file_write_at_t {
    ASYNC_FUTURE(size_t);
    async__file_request_t request_;
} async_file_write_at_t;

/**
 * Writes all `size` bytes at `offset`. The position stays as it is. On a file that appends it is
 * ASYNC_EINVAL, since systems differ on where the bytes would go.
 */
ASYNC__API ASYNC__MUST_USE async_file_write_at_t async_file_write_at(async_file_t *file,
                                                                     const void *data, size_t size,
                                                                     uint64_t offset);

/** `out` is the new position. */
typedef struct async_file_seek_t {
    ASYNC_FUTURE(uint64_t);
    async__file_request_t request_;
} async_file_seek_t;

/** Moves the position. It may pass the end; before the start is ASYNC_EINVAL. */
ASYNC__API ASYNC__MUST_USE async_file_seek_t async_file_seek(async_file_t *file, int64_t offset,
                                                             async_seek_from_t from);

/** `out` is the size in bytes. */
typedef struct async_file_size_t {
    ASYNC_FUTURE(uint64_t);
    async__file_request_t request_;
} async_file_size_t;

/** Asks the size. Files such as those of /proc misstate it: only a read of 0 is the end. */
ASYNC__API ASYNC__MUST_USE async_file_size_t async_file_size(async_file_t *file);

/** See async_file_truncate(). */
typedef struct async_file_truncate_t {
    ASYNC_FUTURE_VOID;
    async__file_request_t request_;
} async_file_truncate_t;

/** Cuts the file to `size` bytes, or fills it up to that with zeros. The position stays. */
ASYNC__API ASYNC__MUST_USE async_file_truncate_t async_file_truncate(async_file_t *file,
                                                                     uint64_t size);

/** See async_file_sync(). */
typedef struct async_file_sync_t {
    ASYNC_FUTURE_VOID;
    async__file_request_t request_;
} async_file_sync_t;

/**
 * Ready when the disk has every write that was Ready before this began. A device with no disk is
 * ASYNC_ENOTSUP. After any other failure of the system's, bytes may be lost, so each later sync and
 * the close give the same error.
 */
ASYNC__API ASYNC__MUST_USE async_file_sync_t async_file_sync(async_file_t *file);

ASYNC__END_DECLS

#endif
