/* SPDX-License-Identifier: MIT */
/** @file
 * Copying one stream into another, and two streams into each other.
 *
 * A copy counts as the reader of its source and the writer of its destination. It borrows them and
 * its buffer until it is Ready.
 */
#ifndef LIBASYNC_COPY_H
#define LIBASYNC_COPY_H

#include <libasync/coro.h>
#include <libasync/join.h>
#include <libasync/sleep.h>
#include <libasync/stream.h>

ASYNC__BEGIN_DECLS

/** `out` is the number of bytes written so far. It and `unwritten` are valid after an error or a
 * drop. */
typedef struct async_copy_t {
    ASYNC_CORO(uint64_t);
    async_slice_t unwritten; /**< Bytes in the buffer that were read and have not been written. */
    async_stream_t *from_, *to_;
    void *buffer_;
    size_t size_;
    bool half_closes_;
    async_read_t read_;
    async_write_t write_;
    union {
        async_flush_t flush_;
        async_shutdown_t shutdown_;
    };
} async_copy_t;

/**
 * Copies until `from` ends, flushing after each piece, and leaves `to` open.
 * Dropped: loses nothing. To resume, write `unwritten` and copy again.
 */
ASYNC__API ASYNC__MUST_USE async_copy_t async_copy(async_stream_t *from, async_stream_t *to,
                                                   void *buffer, size_t size);

/** See async_copy_both(). */
typedef struct async_copy_both_t {
    ASYNC_FUTURE_VOID;
    async_copy_t a_to_b; /**< One direction's progress and error. */
    async_copy_t b_to_a; /**< The other's. */
    async_join_t join_;
    int64_t idle_ns_;
    async_sleep_t idle_;
} async_copy_both_t;

/**
 * Copies both ways, each through half of `buffer`, until both streams have ended. When one ends,
 * the other is half-closed. An error in either direction ends both; so does ASYNC_ETIMEDOUT, when
 * no byte has been passed on for `idle_ns`. With ASYNC_FOREVER it needs no timers.
 *
 * Dropped: drops both copies.
 */
ASYNC__API ASYNC__MUST_USE async_copy_both_t async_copy_both(async_stream_t *a, async_stream_t *b,
                                                             void *buffer, size_t size,
                                                             int64_t idle_ns);

ASYNC__END_DECLS

#endif
