/* SPDX-License-Identifier: MIT */
/** @file
 * Standard input, output and error, as streams.
 *
 *     ASYNC_TRY(async_standard_open(&self->input, 0));
 *     AWAIT_TRY(self->read, async_read(&self->input.stream, self->buffer, sizeof self->buffer));
 *     ASYNC_FINALLY { AWAIT_CLOSE(self->op, &self->input); }
 */
#ifndef LIBASYNC_STANDARD_H
#define LIBASYNC_STANDARD_H

#include <libasync/file.h>
#include <libasync/pipe.h>

ASYNC__BEGIN_DECLS

/** A standard stream. It stays put from its opening until async_close() of it is Ready. */
typedef struct async_standard_t {
    ASYNC__EXTENSION union {
        async_stream_t stream; /**< Read or write this. */
        async_pipe_t pipe_;
        async_file_t file_;
    };
    ASYNC__SPARE(2)
} async_standard_t;

/**
 * Opens a stream on standard input (`number` is 0), output (1) or error (2). Callable from any
 * thread. Another number is ASYNC_EINVAL, and a directory ASYNC_EISDIR. After an error, `*standard`
 * is closed.
 *
 * The descriptor is left as it was found: it stays open, and keeps its flags. A file goes through
 * the blocking pool, and its offset ends just past what was read or written. A pipe, terminal,
 * socket or device uses the reactor and no thread, so a dropped read ends at once and has taken
 * nothing. A write with no reader is ASYNC_EPIPE, and raises no signal. The stream knows nothing of
 * what `stdin` and `stdout` have buffered, and async_shutdown() does not end it for the reader.
 *
 * A terminal, or on Linux a pipe, is opened a second time, and only that copy is non-blocking. A
 * socket, except on macOS, is asked at each call not to block. Anything else but a file, such as
 * another user's pipe or terminal, is non-blocking for the length of each call, so another thread
 * or program that uses it in that instant may get `EAGAIN`.
 *
 * On Windows it takes a file or the null device. A pipe or a console is ASYNC_ENOTSUP.
 */
ASYNC__API ASYNC__MUST_USE int async_standard_open(async_standard_t *standard, int number);

ASYNC__END_DECLS

#endif
