/* SPDX-License-Identifier: MIT */
/** @file
 * One end of a pipe, as a stream. It is moved, bound and closed as a socket is.
 *
 * Writing to a pipe with no reader fails with ASYNC_EPIPE and raises no signal. A pipe cannot be
 * half-closed. The calls may be made from any thread; on Windows they fail with ASYNC_ENOTSUP.
 */
#ifndef LIBASYNC_PIPE_H
#define LIBASYNC_PIPE_H

#include <libasync/socket.h>
#include <libasync/stream.h>

ASYNC__BEGIN_DECLS

/** One end of a pipe. */
typedef struct async_pipe_t {
    async_stream_t stream; /**< Read or write this. */
    async__socket_t socket_;
} async_pipe_t;

/** Makes a pipe from `writer` to `reader`. After an error, both are closed. */
ASYNC__API ASYNC__MUST_USE int async_pipe_pair(async_pipe_t *reader, async_pipe_t *writer);

/**
 * Takes over `fd`: a pipe, FIFO, terminal, socket, device or file. A folder is ASYNC_EINVAL. After
 * an error, `*pipe` is closed and `fd` is still the caller's.
 *
 * Until the pipe is closed, `fd` is non-blocking for all who share it; pipes that share one may be
 * closed in any order. Above 2, it is made close-on-exec. A file is always ready, so a slow disk
 * holds up the thread. A terminal's hang-up is the end of its input. On Linux, a read of a FIFO
 * waits for the first writer.
 *
 * Ctrl-D also ends a terminal's input, and after a hang-up a write that cannot be made is
 * ASYNC_EPIPE. Close the pipe before the program ends, so that `fd` blocks again. That closes 0, 1
 * and 2 like any other: adopt a `dup` to keep them.
 */
ASYNC__API ASYNC__MUST_USE int async_pipe_adopt(async_pipe_t *pipe, async_fd_t fd);

/** As async_tcp_descriptor(). */
ASYNC__API async_fd_t async_pipe_descriptor(const async_pipe_t *pipe);

/** Prefer async_close(), which is the same. */
ASYNC__API ASYNC__MUST_USE async_close_t async_pipe_close(async_pipe_t *pipe);

/** @cond PRIVATE */
/* As async_pipe_adopt(), but `fd` stays the caller's and keeps its flags. */
ASYNC__API ASYNC__MUST_USE int async__pipe_borrow(async_pipe_t *pipe, async_fd_t fd);
/** @endcond */

ASYNC__END_DECLS

#endif
