/* SPDX-License-Identifier: MIT */
/* What async_send_file() asks of a stream that can take bytes straight from a file. */
#ifndef LIBASYNC_INTERNAL_FILE_PART_H
#define LIBASYNC_INTERNAL_FILE_PART_H

#include <libasync/socket.h>
#include <libasync/stream.h>

/* It counts as a write, and never waits for a disk. `out` is the number of bytes sent. It is 0 if
 * these bytes are not in memory or not all there, and the error is ASYNC_ENOTSUP if none ever will
 * go this way. The file is used only during a poll. Dropped: has sent nothing. */
typedef struct async__file_part_t {
    ASYNC_FUTURE(size_t);
    async_stream_t *stream;
    async_fd_t file;
    uint64_t offset, size;
} async__file_part_t;

#endif
