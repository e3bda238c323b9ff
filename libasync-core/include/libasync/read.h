/* SPDX-License-Identifier: MIT */
/** @file
 * Reading whole messages from any stream: a known length, or up to a delimiter.
 *
 *     self->reader = async_reader(&self->conn.stream, self->buffer, sizeof self->buffer);
 *     AWAIT_TRY(self->line, async_read_until(&self->reader, "\n"));
 *     AWAIT_TRY(self->body, async_read_exact(&self->reader.stream, self->data, self->size));
 *
 * Each future counts as the stream's one reader, and borrows what it is given until it is Ready.
 */
#ifndef LIBASYNC_READ_H
#define LIBASYNC_READ_H

#include <libasync/stream.h>

ASYNC__BEGIN_DECLS

/** `out` is the number of bytes read so far, and stays valid after an error or a drop. */
typedef struct async_read_exact_t {
    ASYNC_FUTURE(size_t);
    async_read_t read_;
} async_read_exact_t;

/**
 * Fills `buffer`, or fails with ASYNC_EEOF if the stream ends first.
 * Dropped: has read exactly `out` bytes; resume from there.
 */
ASYNC__API ASYNC__MUST_USE async_read_exact_t async_read_exact(async_stream_t *stream, void *buffer,
                                                               size_t size);

/** A stream with a buffer for what was read past a delimiter. */
typedef struct async_reader_t {
    async_stream_t stream; /**< Reads take the buffered bytes first; writes pass through. */
    async_stream_t *inner_;
    char *buffer_;
    size_t capacity_, start_, end_;
    ASYNC__ATOMIC(uintptr_t) searched_;
    uintptr_t searched_for_;
} async_reader_t;

/**
 * A reader over `inner` that borrows `buffer`. `size` is the limit on a delimited message. Closing
 * it closes `inner`, and it needs no closing of its own. It may be moved while no future uses it.
 * Callable from any thread.
 *
 * A close waits only for `inner`. If another task is reading, the reader and its buffer are free
 * once that read is Ready too.
 */
ASYNC__API ASYNC__MUST_USE async_reader_t async_reader(async_stream_t *inner, void *buffer,
                                                       size_t size);

/** `out` is the message with its delimiter, in the reader's buffer until that is next read. */
typedef struct async_read_until_t {
    ASYNC_FUTURE(async_slice_t);
    async_reader_t *reader_;
    const char *delimiter_;
    size_t searched_;
    async_read_t read_;
} async_read_until_t;

/**
 * Reads up to the first `delimiter`, a string that is not empty. It fails with ASYNC_EMSGSIZE if
 * the buffer fills first, and with ASYNC_EEOF if the stream ends first. After any error, `out`
 * shows the bytes that are buffered, and they are still there to be read.
 *
 * Dropped: has consumed nothing.
 */
ASYNC__API ASYNC__MUST_USE async_read_until_t async_read_until(async_reader_t *reader,
                                                               const char *delimiter);

/**
 * The bytes that `reader` holds, valid until it is next read or filled. This and
 * async_reader_consume() are for its one reader, between reads; during one they panic.
 */
ASYNC__API async_slice_t async_reader_buffered(const async_reader_t *reader);

/**
 * Discards the first `size` buffered bytes. They too stay valid until the next read or fill. A
 * `size` of more than is buffered panics.
 */
ASYNC__API void async_reader_consume(async_reader_t *reader, size_t size);

/** `out` is what async_reader_buffered() would give. */
typedef struct async_reader_fill_t {
    ASYNC_FUTURE(async_slice_t);
    async_read_until_t until_;
} async_reader_fill_t;

/**
 * Waits until at least one more byte is buffered, for a parser that has too few. It may move those
 * that are there. It fails with ASYNC_EMSGSIZE if the buffer is full, and with ASYNC_EEOF at the
 * end of the stream.
 *
 * Dropped: has consumed nothing.
 */
ASYNC__API ASYNC__MUST_USE async_reader_fill_t async_reader_fill(async_reader_t *reader);

/** @cond PRIVATE */
ASYNC__EXPORTED extern const async_future_ops_t async__ops_async_read_until_t;
ASYNC__EXPORTED extern const async_future_ops_t async__ops_async_reader_fill_t;

#if ASYNC__INLINE_FORM || defined(ASYNC__READ_HOME)
ASYNC__CONSTRUCTOR(ASYNC__READ_HOME)
async_read_until_t async_read_until(async_reader_t *reader, const char *delimiter) {
    async_read_until_t until;
    ASYNC__START(until, async_read_until_t);
    until.out = (async_slice_t){NULL, 0};
    until.reader_ = reader;
    until.delimiter_ = delimiter;
    until.read_.future.ops = NULL;
    return until;
}

ASYNC__CONSTRUCTOR(ASYNC__READ_HOME)
async_reader_fill_t async_reader_fill(async_reader_t *reader) {
    async_reader_fill_t fill;
    ASYNC__START(fill, async_reader_fill_t);
    fill.out = (async_slice_t){NULL, 0};
    fill.until_ = async_read_until(reader, NULL);
    return fill;
}
#endif
/** @endcond */

ASYNC__END_DECLS

#endif
