/* SPDX-License-Identifier: MIT */
/** @file
 * The outbox: buffered output over any stream, which any task may add to and nobody has to flush.
 *
 *     ASYNC_TRY(async_outbox_init(&self->outbox, cx->executor, &self->conn.stream, self->output,
 *                                 sizeof self->output));
 *     AWAIT_TRY(self->op, async_outbox_append(&self->outbox, "+OK\r\n", 5));
 *     ...
 *     ASYNC_FINALLY { AWAIT_CLOSE(self->op, &self->outbox); }
 *
 * An append copies a whole message into a ring and wakes the outbox's own task. That task writes
 * all that has gathered in one write, and flushes the inner stream whenever the ring is empty.
 *
 * The first error of such a write or flush is sticky: nothing more is sent, and every later append,
 * write, flush and shutdown fails with it, as does the close. If the executor closes first, that
 * error is ASYNC_ESHUTDOWN, and the outbox must still be closed.
 */
#ifndef LIBASYNC_OUTBOX_H
#define LIBASYNC_OUTBOX_H

#include <libasync/stream.h>
#include <libasync/task.h>

ASYNC__BEGIN_DECLS

/** @cond PRIVATE */
/* A place in the queue for room. */
typedef struct async__outbox_claim_t {
    async_waiter_t waiter;
    size_t size;
    bool waiting;
} async__outbox_claim_t;

/* The future of an outbox's task. */
typedef struct async__outbox_sender_t {
    ASYNC_FUTURE_VOID;
    union {
        async_future_t future;
        async_write_t write;
        async_flush_t flush;
        async_shutdown_t shutdown;
        async_close_t close;
    } op;
    async_slice_t wrapped;
    uint8_t job;
    bool unflushed, dropping;
} async__outbox_sender_t;
/** @endcond */

/**
 * An outbox. It stays put from its initialisation until async_close() of it is Ready, when it, its
 * buffer and the inner stream are free. A zeroed one counts as closed.
 *
 * The close refuses further appends, fails those that wait with ASYNC_ECLOSED, sends the rest, ends
 * the task and closes the inner stream. It waits for a peer that does not read, so give it a time
 * limit. Dropped: closes all the same, and is ASYNC_ECANCELED if it gave up bytes that were unsent.
 */
typedef struct async_outbox_t {
    /**
     * The outbox as a layer. Reads and hang-ups pass through.
     *
     * A write that the buffer can hold is an append, and is taken whole. A longer one is not
     * copied: it goes to the inner stream after what came before it, and may be short, so other
     * tasks' messages can come between its pieces.
     *
     * A flush waits until what came before it has passed through every layer. A shutdown does too,
     * and from its first poll appends fail with ASYNC_EPIPE, unless it then fails or is cancelled.
     */
    async_stream_t stream;
    async_stream_t *inner_;
    unsigned char *buffer_;
    size_t size_;
    /* Under the lock. */
    async__lock_t lock_;
    int refusal_, error_, request_error_;
    size_t head_, length_, ahead_, written_, users_;
    async__list_t claims_;
    async__outbox_claim_t *turn_;
    async_future_t *writer_;
    async_close_t *closer_;
    async_waker_t sender_waker_, writer_waker_, closer_waker_;
    async__outbox_claim_t writer_claim_;
    uint8_t request_, request_stage_;
    bool idle_, shut_, closed_;
    /* The task's, and then the close's. */
    async__outbox_sender_t sender_;
    async_task_t task_;
    async_task_join_t join_;
    ASYNC__SPARE(4)
} async_outbox_t;

/**
 * Opens an outbox, which is not open already, over `inner`, and spawns its task on `executor`. From
 * now on only the outbox may write to `inner`, and closing the outbox closes it. Callable from any
 * thread.
 *
 * `buffer` need not be initialised. The ring starts again at its first byte whenever it is empty,
 * so a large one is touched only as far as output piles up.
 *
 * Returns 0, ASYNC_EINVAL if `inner` or `buffer` is NULL or `size` is 0, or the error of
 * async_spawn(). After an error the outbox is closed and `inner` is still the caller's.
 */
ASYNC__API ASYNC__MUST_USE int async_outbox_init(async_outbox_t *outbox, async_executor_t *executor,
                                                 async_stream_t *inner, void *buffer, size_t size);

/**
 * Appends a whole message, or nothing. Callable from any thread or interrupt handler, while the
 * outbox's memory is valid. It copies under the lock, which on a board masks interrupts.
 *
 * Returns 0; ASYNC_EFULL if there is no room now, or others are waiting for it; ASYNC_EMSGSIZE if
 * the message is longer than the buffer; ASYNC_ECLOSED; ASYNC_EPIPE after a shutdown; or the sticky
 * error.
 */
ASYNC__API ASYNC__MUST_USE int async_outbox_try_append(async_outbox_t *outbox, const void *data,
                                                       size_t size);

/** async_outbox_try_append() of one message that is made of `count` slices. */
ASYNC__API ASYNC__MUST_USE int
async_outbox_try_append_vectored(async_outbox_t *outbox, const async_slice_t *slices, size_t count);

/** See async_outbox_append(). */
typedef struct async_outbox_append_t {
    ASYNC_FUTURE_VOID;
    async_outbox_t *outbox_;
    const void *data_;
    async__outbox_claim_t claim_;
} async_outbox_append_t;

/**
 * async_outbox_try_append() that waits for room, in FIFO order. Any number of tasks may wait, on
 * any executors. It borrows `data` until it is Ready. Dropped: has appended nothing.
 */
ASYNC__API ASYNC__MUST_USE async_outbox_append_t async_outbox_append(async_outbox_t *outbox,
                                                                     const void *data, size_t size);

/**
 * How many appended bytes the inner stream has not taken. After an error or a close, that is how
 * many were given up. Callable from any thread or interrupt handler.
 */
ASYNC__API size_t async_outbox_length(async_outbox_t *outbox);

ASYNC__END_DECLS

#endif
