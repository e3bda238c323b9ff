/* SPDX-License-Identifier: MIT */
/** @file
 * Byte streams: one interface for sockets and for layers of your own, such as TLS.
 *
 * One task may read a stream while another writes it, on any threads. A second read, or a second
 * write, at the same time fails with ASYNC_EBUSY. Each future borrows its stream and its buffer
 * until it is Ready; so in a coroutine, the buffer is a field.
 */
#ifndef LIBASYNC_STREAM_H
#define LIBASYNC_STREAM_H

#include <libasync/close.h>

ASYNC__BEGIN_DECLS

/** Embed this in the struct that implements a stream. A zeroed one gives ASYNC_ECLOSED. */
typedef struct async_stream_t {
    const struct async_stream_ops_t *ops; /**< The implementation. */
} async_stream_t;

/** Some bytes to write. */
typedef struct async_slice_t {
    const void *data; /**< The first. */
    size_t size;      /**< How many. */
} async_slice_t;

/** `out` is the number of bytes read: at least 1, or 0 at the end of the stream. */
typedef struct async_read_t {
    ASYNC_FUTURE(size_t);
    async_stream_t *stream; /**< What to read. */
    void *buffer;           /**< Where to. */
    size_t size;            /**< How much at most. */
} async_read_t;

/**
 * Reads what has arrived, waiting if nothing has. A `size` of 0 is ASYNC_EINVAL, since its answer
 * would look like the end. Dropped: has consumed nothing.
 */
ASYNC__API ASYNC__MUST_USE async_read_t async_read(async_stream_t *stream, void *buffer,
                                                   size_t size);

/** `out` is the number of bytes written: at least 1, unless there were none to write. */
typedef struct async_write_t {
    ASYNC_FUTURE(size_t);
    async_stream_t *stream;    /**< What to write to. */
    async_slice_t first;       /**< The bytes that come first. */
    const async_slice_t *rest; /**< Slices that follow, which a stream is free to ignore. */
    size_t rest_count;         /**< How many. */
} async_write_t;

/**
 * Writes as much as there is room for, waiting if there is none.
 *
 * Dropped: with ASYNC_ECANCELED, has written nothing. A write that was already with the kernel may
 * succeed instead, and then `out` counts.
 */
ASYNC__API ASYNC__MUST_USE async_write_t async_write(async_stream_t *stream, const void *data,
                                                     size_t size);

/** async_write() of `count` slices in order, in one system call. It borrows the array too. */
ASYNC__API ASYNC__MUST_USE async_write_t async_write_vectored(async_stream_t *stream,
                                                              const async_slice_t *slices,
                                                              size_t count);

/** `out` is the number of bytes written so far, and stays valid after an error or a drop. */
typedef struct async_write_all_t {
    ASYNC_FUTURE(size_t);
    async_write_t write_;
} async_write_all_t;

/** Writes all `size` bytes. Dropped: has written exactly `out` of them; resume from there. */
ASYNC__API ASYNC__MUST_USE async_write_all_t async_write_all(async_stream_t *stream,
                                                             const void *data, size_t size);

/** See async_flush(). */
typedef struct async_flush_t {
    ASYNC_FUTURE_VOID;
    async_stream_t *stream; /**< What to flush. */
} async_flush_t;

/**
 * Sends on what a layer has accepted and still holds. A socket holds nothing, so it is Ready at
 * once. It counts as a write. Dropped: the rest is still held.
 */
ASYNC__API ASYNC__MUST_USE async_flush_t async_flush(async_stream_t *stream);

/** See async_shutdown(). */
typedef struct async_shutdown_t {
    ASYNC_FUTURE_VOID;
    async_stream_t *stream; /**< What to shut. */
} async_shutdown_t;

/**
 * Flushes and half-closes: the peer reads the end of the stream, and reading here goes on. It
 * counts as a write. Dropped: a socket is either shut or untouched, as `error` says.
 */
ASYNC__API ASYNC__MUST_USE async_shutdown_t async_shutdown(async_stream_t *stream);

/** See async_hangup(). */
typedef struct async_hangup_t {
    ASYNC_FUTURE_VOID;
    async_stream_t *stream; /**< What to watch. */
} async_hangup_t;

/**
 * Ready, with no error, once the peer has closed, half-closed or reset the stream, even if bytes
 * are still there to be read. It counts as the stream's reader, but consumes nothing. A stream that
 * cannot tell, such as a file, fails with ASYNC_ENOTSUP. Dropped: has changed nothing.
 *
 * It works on either end of a pipe. A TCP peer's end travels behind its bytes, so it cannot arrive
 * while they fill the socket's buffer. Linux and `kqueue` are told of an end behind unread bytes;
 * elsewhere `poll` looks every 50 ms. On NetBSD, OpenBSD and FreeBSD before 14 it cannot see a
 * socket's half-close behind them, nor can macOS see a named FIFO's end.
 */
ASYNC__API ASYNC__MUST_USE async_hangup_t async_hangup(async_stream_t *stream);

/** @cond PRIVATE */
struct async__file_part_t;
/** @endcond */

/** The rarer things that a stream implements. Any may be NULL. */
typedef struct async_stream_more_ops_t {
    async_poll_t (*hangup)(async_hangup_t *hangup, async_context_t *cx); /**< Polls a hang-up. */
    /** Drops a hang-up that was Pending. */
    async_poll_t (*drop_hangup)(async_hangup_t *hangup, async_context_t *cx);
    /* The library's own, for async_send_file(). Leave them NULL. */
    async_poll_t (*send_file_)(struct async__file_part_t *part, async_context_t *cx);
    async_poll_t (*drop_send_file_)(struct async__file_part_t *part, async_context_t *cx);
    ASYNC__SPARE(8)
} async_stream_more_ops_t;

/**
 * What a stream implements. Each is the poll of the future that it is given, and sets that future's
 * `out` and `error` as a leaf would. Sizes are never 0. A stream that can be Ready without end
 * calls async_context_spend().
 */
typedef struct async_stream_ops_t {
    async_poll_t (*read)(async_read_t *read, async_context_t *cx);    /**< Polls a read. */
    async_poll_t (*write)(async_write_t *write, async_context_t *cx); /**< Polls a write. */
    /** Polls a half-close. NULL gives ASYNC_ENOTSUP. */
    async_poll_t (*shutdown)(async_shutdown_t *shutdown, async_context_t *cx);
    /** Drops a read that was Pending. NULL if there is nothing to undo. */
    async_poll_t (*drop_read)(async_read_t *read, async_context_t *cx);
    /** Drops a write that was Pending. NULL if there is nothing to undo. */
    async_poll_t (*drop_write)(async_write_t *write, async_context_t *cx);
    /** Drops a half-close that was Pending. NULL if there is nothing to undo. */
    async_poll_t (*drop_shutdown)(async_shutdown_t *shutdown, async_context_t *cx);
    /** Polls a flush. NULL if the stream holds nothing back. */
    async_poll_t (*flush)(async_flush_t *flush, async_context_t *cx);
    /** Drops a flush that was Pending. NULL if there is nothing to undo. */
    async_poll_t (*drop_flush)(async_flush_t *flush, async_context_t *cx);
    /** Polls a close, and its drop too. NULL if there is nothing to close. */
    async_poll_t (*close)(async_close_t *close, async_context_t *cx);
    const async_stream_more_ops_t *more; /**< The rest, or NULL. */
} async_stream_ops_t;

/** @cond PRIVATE */
ASYNC__EXPORTED extern const async_future_ops_t async__ops_async_read_t;
ASYNC__EXPORTED extern const async_future_ops_t async__ops_async_write_t;
ASYNC__EXPORTED extern const async_future_ops_t async__ops_async_write_all_t;

#if ASYNC__INLINE_FORM || defined(ASYNC__STREAM_HOME)
ASYNC__CONSTRUCTOR(ASYNC__STREAM_HOME)
async_read_t async_read(async_stream_t *stream, void *buffer, size_t size) {
    return ASYNC_NEW(async_read_t, .out = 0, .stream = stream, .buffer = buffer, .size = size);
}

ASYNC__CONSTRUCTOR(ASYNC__STREAM_HOME)
async_write_t async_write(async_stream_t *stream, const void *data, size_t size) {
    return ASYNC_NEW(async_write_t, .out = 0, .stream = stream, .first = {data, size}, .rest = NULL,
                     .rest_count = 0);
}

ASYNC__CONSTRUCTOR(ASYNC__STREAM_HOME)
async_write_all_t async_write_all(async_stream_t *stream, const void *data, size_t size) {
    return ASYNC_NEW(async_write_all_t, .out = 0, .write_ = async_write(stream, data, size));
}
#endif
/** @endcond */

ASYNC__END_DECLS

#endif
