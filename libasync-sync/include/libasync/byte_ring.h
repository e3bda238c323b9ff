/* SPDX-License-Identifier: MIT */
/** @file
 * Byte rings: a handler puts or takes bytes, and a task sees a stream. A UART has one each way.
 *
 *     async_byte_ring_t input = ASYNC_BYTE_RING_INIT(input_storage);
 *     async_byte_ring_t output = ASYNC_BYTE_RING_INIT_OUTPUT(output_storage, pend_uart_interrupt);
 *
 *     void uart_interrupt(void) {
 *         uint8_t byte;
 *         if (uart_has_byte()) (void)async_byte_ring_put(&input, UART->DATA);
 *         if (uart_has_room() && async_byte_ring_take(&output, &byte) == 0) UART->DATA = byte;
 *     }
 *
 *     AWAIT_TRY(self->read, async_read(&input.stream, self->buffer, sizeof self->buffer));
 *     AWAIT_TRY(self->write, async_write_all(&output.stream, self->buffer, self->read.out));
 *
 * Every call may be made from any thread or interrupt handler. The time for which a board's
 * interrupts stay masked depends on the size of neither the ring nor a transfer.
 */
#ifndef LIBASYNC_BYTE_RING_H
#define LIBASYNC_BYTE_RING_H

#include <libasync/internal/typed.h>
#include <libasync/stream.h>

ASYNC__BEGIN_DECLS

/** A queue of bytes, in storage that it borrows. */
typedef struct async_byte_ring_t async_byte_ring_t;

/**
 * Gets the handler that empties `ring` going, usually by making its interrupt pending. Whoever adds
 * bytes calls it afterwards, outside any lock, even if the handler is already at work.
 */
typedef void async_byte_ring_start_t(async_byte_ring_t *ring);

/** @cond PRIVATE */
typedef struct async__ring_user_t {
    async_future_t *future;
    async_waker_t waker;
} async__ring_user_t;

ASYNC__EXPORTED extern const async_stream_ops_t async__byte_ring_ops;
/** @endcond */

/**
 * It stays put from its first use. It and its storage are free again once no future uses it, as
 * after async_close(), and no put or take is under way or still to come.
 *
 * On `stream`, a dropped future has moved nothing, and:
 * - A write that has found the ring full is woken when half of it is free.
 * - A flush waits until every byte has been taken. The device may still be sending the last.
 * - A shutdown flushes. Then reads give the end of the stream, and writes fail with ASYNC_EPIPE.
 * - A close discards the bytes. But in a ring with a `start` function it waits until they have been
 *   taken, unless it is dropped.
 */
struct async_byte_ring_t {
    async_stream_t stream; /**< Reads take the oldest bytes, and writes add new ones. */
    async__lock_t lock_;
    uint8_t *storage_;
    size_t size_, head_, length_, wake_at_;
    async_byte_ring_start_t *start_;
    int refusal_;
    uint32_t overruns_;
    async__ring_user_t reader_, writer_, closer_;
    ASYNC__SPARE(4)
};

/** The initialiser of a ring over the whole of `array`, which is of `uint8_t`. */
#define ASYNC_BYTE_RING_INIT(array) ASYNC_BYTE_RING_INIT_OUTPUT(array, NULL)

/** The same, for a ring that a handler empties. `start` is an async_byte_ring_start_t. */
/* clang-format off */
#define ASYNC_BYTE_RING_INIT_OUTPUT(array, start)                                   \
    {{&async__byte_ring_ops}, {0}, (array), ASYNC__LENGTH(array), 0, 0, 0, (start), \
     0, 0, {NULL, {NULL, 0}}, {NULL, {NULL, 0}}, {NULL, {NULL, 0}}, ASYNC__SPARE_INIT}
/* clang-format on */

/**
 * Prepares a ring that is not in use, over `size` bytes at `storage`. `start` may be NULL. With no
 * storage it returns ASYNC_EINVAL, and leaves the ring closed.
 */
ASYNC__API ASYNC__MUST_USE int async_byte_ring_init(async_byte_ring_t *ring, void *storage,
                                                    size_t size, async_byte_ring_start_t *start);

/**
 * Adds a byte and returns 0. A full ring keeps what it has, counts an overrun, and returns
 * ASYNC_EFULL. After a shutdown it returns ASYNC_EPIPE, and once a close has begun ASYNC_ECLOSED.
 */
ASYNC__API int async_byte_ring_put(async_byte_ring_t *ring, uint8_t byte);

/**
 * Moves the oldest byte to `*byte` and returns 0. With none it returns ASYNC_EEMPTY, or
 * ASYNC_ECLOSED if a shutdown or a close means that none can come.
 */
ASYNC__API ASYNC__MUST_USE int async_byte_ring_take(async_byte_ring_t *ring, uint8_t *byte);

/** How many bytes async_byte_ring_put() has found no room for. The count wraps round. */
ASYNC__API uint32_t async_byte_ring_overruns(async_byte_ring_t *ring);

ASYNC__END_DECLS

#endif
