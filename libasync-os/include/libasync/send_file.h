/* SPDX-License-Identifier: MIT */
/** @file
 * Sending a range of a file to a stream.
 *
 *     AWAIT_TRY(self->send, async_send_file(stream, &self->file, 0, size, self->buffer,
 *                                           sizeof self->buffer));
 */
#ifndef LIBASYNC_SEND_FILE_H
#define LIBASYNC_SEND_FILE_H

#include <libasync/file.h>
#include <libasync/internal/file_part.h>

ASYNC__BEGIN_DECLS

/** `out` is the number of bytes sent so far, and stays valid after an error or a drop. */
typedef struct async_send_file_t {
    ASYNC_FUTURE(uint64_t);
    async_stream_t *stream_;
    async_file_t *file_;
    uint64_t offset_, size_;
    void *buffer_;
    size_t buffer_size_;
    bool copies_;
    ASYNC__EXTENSION union {
        async__file_part_t part_;
        async_file_read_at_t read_;
        async_write_all_t write_;
    };
    ASYNC__SPARE(2)
} async_send_file_t;

/**
 * Writes to `stream` the `size` bytes of `file` that start at `offset`, and leaves the file's
 * position alone. Like async_write_all(), it is the stream's writer and does not flush. Any task
 * may await it. The stream, the file and the buffer are borrowed until it is Ready. It is too
 * large for an async_any_t.
 *
 * On Linux, what is in the page cache goes to a TCP or Unix socket by `sendfile`; if the file is
 * overwritten before the peer has read those bytes, it may get the new ones. All else is read into
 * `buffer` on the blocking pool, so an empty buffer is ASYNC_EINVAL. A file that ends within the
 * range is ASYNC_EEOF, after what there was has been sent. No signal is raised.
 *
 * `sendfile` would wait for the disk, so it is given 256 KiB at a time, and only after a look at
 * every 64 KiB of them has found them in the page cache. At worst the executor waits for pages that
 * are missing between two looks. A file system that cannot tell is read on the pool.
 *
 * Dropped: has sent exactly `out` bytes; resume from there. It waits for a read of the disk that
 * has begun.
 */
ASYNC__API ASYNC__MUST_USE async_send_file_t async_send_file(async_stream_t *stream,
                                                             async_file_t *file, uint64_t offset,
                                                             uint64_t size, void *buffer,
                                                             size_t buffer_size);

ASYNC__END_DECLS

#endif
