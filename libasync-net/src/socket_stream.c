/* SPDX-License-Identifier: MIT */
/* A connected socket as a stream.
 *
 * Reading and writing a `direct` socket is most of what a server does, so the common cases of
 * async__socket_poll() are repeated here with the system call in line. Each has two forms:
 * while the process is `alone`, with one thread, there is no lock to take. */
#include "connection.h"
#include "native.h"
#include <libasync/internal/wake.h>

typedef enum { CLAIM_REFUSED, CLAIM_WAITS, CLAIM_READY } claim_t;

/* Charges for an operation, if any budget is left. One test settles the usual case. */
static ASYNC__INLINE bool spend(async_context_t *cx) {
    if (ASYNC__LIKELY((int32_t)cx->budget > 0)) {
        cx->budget--;
        return true;
    }
    if (cx->budget == 0) return false;
    async__context_charge(cx);
    return true;
}

/* Under the lock, or alone, when only a failure needs the side to have an owner. */
static ASYNC__INLINE claim_t claim_side(async__side_t *side, async_future_t *future,
                                        async_context_t *cx, bool alone) {
    if (side->owner) {
        if (side->owner != future || !side->ready) return CLAIM_REFUSED;
    } else if (!side->ready) {
        if (!async__waker_is_plain(&cx->waker)) return CLAIM_REFUSED;
        side->owner = future;
        side->waker = cx->waker;
        return CLAIM_WAITS;
    }
    if (!spend(cx)) return CLAIM_REFUSED;
    if (!alone) side->owner = future;
    side->ready = false;
    return CLAIM_READY;
}

/* Owns the side and starts to wait, or owns it for an attempt, or leaves everything as it was. */
static ASYNC__INLINE claim_t claim(async__socket_t *socket, async__side_t *side,
                                   async_future_t *future, async_context_t *cx, bool alone) {
    if (ASYNC__UNLIKELY(!socket_is_direct(socket))) return CLAIM_REFUSED;
    if (alone) return claim_side(side, future, cx, true);
    if (!async__try_lock(&socket->lock)) return CLAIM_REFUSED;
    claim_t result = socket_is_direct(socket) ? claim_side(side, future, cx, false) : CLAIM_REFUSED;
    async__unlock(&socket->lock);
    return result;
}

static ASYNC__INLINE async_poll_t succeed(async__socket_t *socket, async__side_t *side,
                                          async_future_t *future, bool drained, bool alone) {
    if (alone) {
        if (ASYNC__UNLIKELY(!drained || socket->exceptional)) side->ready = true;
        side->owner = NULL;
        return ASYNC_READY;
    }
    if (!async__try_lock(&socket->lock)) return async__socket_end(socket, side, future, 0);
    if (ASYNC__UNLIKELY(!socket_is_direct(socket))) {
        async__unlock(&socket->lock);
        return async__socket_end(socket, side, future, 0);
    }
    ASYNC__ASSERT(side->owner == future && !side->waker.target);
    if (!drained || socket->exceptional) side->ready = true;
    side->owner = NULL;
    async__unlock(&socket->lock);
    return ASYNC_READY;
}

/* Whether nothing but the back end's `perform` stands between `future` and its result: the process
 * is alone, and the socket is bound, is not direct and has both sides watched. */
static ASYNC__INLINE bool is_clear_to_perform(const async__socket_t *socket,
                                              const async__side_t *side,
                                              const async_future_t *future,
                                              const async_context_t *cx) {
    return async__single_threaded() &&
           async__load(&socket->generation, RELAXED) == (async__generation | SOCKET_INDIRECT) &&
           socket->phase == SOCKET_BOUND && socket->reactor == cx->reactor &&
           socket->state.wanted == (ASYNC__EVENT_READ | ASYNC__EVENT_WRITE) &&
           (side->owner == future || !side->owner) && !side->waker.target && cx->budget > 0 &&
           async__waker_is_plain(&cx->waker);
}

/* async__socket_poll() of a read or a write, with the cases that a completion back end mostly has
 * in line. */
static ASYNC__INLINE async_poll_t transfer(async__socket_t *socket, async_future_t *future,
                                           async__request_t request, async_context_t *cx) {
    bool reads = request.operation == ASYNC__OP_READ;
    async__side_t *side = &socket->sides[reads ? ASYNC__SIDE_READ : ASYNC__SIDE_WRITE];
    if (!is_clear_to_perform(socket, side, future, cx))
        return async__socket_poll(socket, future, &request, cx);
    side->owner = future;
    while (side->ready) {
        side->ready = false;
        int error = socket->reactor->backend_->perform(socket, &request);
        if (error == ASYNC_EAGAIN) continue;
        async__context_charge(cx);
        if (error) return async__socket_end(socket, side, future, error);
        if (reads && request.read->out == 0) socket->ended = true;
        return succeed(socket, side, future, request.drained, true);
    }
    side->waker = cx->waker;
    return ASYNC_PENDING;
}

ASYNC__NOINLINE static async_poll_t read_in_general(async_read_t *read, async_context_t *cx) {
    async__request_t request = {.operation = ASYNC__OP_READ, .read = read};
    return transfer(socket_of(read->stream), &read->future, request, cx);
}

ASYNC__NOINLINE static async_poll_t read_nothing(async_read_t *read, async_context_t *cx,
                                                 bool failed) {
    async__socket_t *socket = socket_of(read->stream);
    async__side_t *side = &socket->sides[ASYNC__SIDE_READ];
    int error = failed ? async__last_error() : 0;
    async__lock(&socket->lock);
    side->owner = &read->future;
    if (!failed) socket->ended = true;
    async__unlock(&socket->lock);
    if (error == ASYNC_EAGAIN) return read_in_general(read, cx);
    read->out = 0;
    return async__socket_end(socket, side, &read->future, error);
}

static ASYNC__INLINE async_poll_t read_now(async_read_t *read, async_context_t *cx, bool alone) {
    /* It is seldom needed after the call, so the stack costs less than a saved register. */
    async_context_t *volatile kept = cx;
    ptrdiff_t count = recv((platform_fd_t)socket_of(read->stream)->fd, read->buffer,
                           platform_size(read->size), 0);
    if (ASYNC__UNLIKELY(count <= 0)) return read_nothing(read, kept, count < 0);
    async__socket_t *socket = socket_of(read->stream);
    read->out = (size_t)count;
    return succeed(socket, &socket->sides[ASYNC__SIDE_READ], &read->future,
                   (platform_size_t)count < platform_size(read->size), alone);
}

/* Apart from the poll, which then saves no registers in order to wait. */
ASYNC__NOINLINE static async_poll_t read_alone(async_read_t *read, async_context_t *cx) {
    return read_now(read, cx, true);
}

ASYNC__NOINLINE static async_poll_t read_shared(async_read_t *read, async_context_t *cx) {
    return read_now(read, cx, false);
}

static ASYNC__INLINE async_poll_t read_quickly(async_read_t *read, async_context_t *cx,
                                               bool alone) {
    async__socket_t *socket = socket_of(read->stream);
    claim_t result = claim(socket, &socket->sides[ASYNC__SIDE_READ], &read->future, cx, alone);
    if (result == CLAIM_WAITS) return ASYNC_PENDING;
    if (result == CLAIM_REFUSED) return read_in_general(read, cx);
    return alone ? read_alone(read, cx) : read_shared(read, cx);
}

async_poll_t async__socket_stream_read(async_read_t *read, async_context_t *cx) {
    return async__single_threaded() ? read_quickly(read, cx, true) : read_quickly(read, cx, false);
}

static async_poll_t drop_read(async_read_t *read, async_context_t *cx) {
    async__request_t request = {.operation = ASYNC__OP_READ, .read = read};
    return async__socket_drop(socket_of(read->stream), &read->future, &request, cx);
}

ASYNC__NOINLINE static async_poll_t write_in_general(async_write_t *write, async_context_t *cx) {
    async__request_t request = {.operation = ASYNC__OP_WRITE, .write = write};
    return transfer(socket_of(write->stream), &write->future, request, cx);
}

/* With the side owned. */
ASYNC__NOINLINE static async_poll_t write_failed(async_write_t *write, async_context_t *cx,
                                                 int error) {
    async__socket_t *socket = socket_of(write->stream);
    if (error == ASYNC_EAGAIN) return write_in_general(write, cx);
    return async__socket_end(socket, &socket->sides[ASYNC__SIDE_WRITE], &write->future, error);
}

ASYNC__NOINLINE static async_poll_t write_claimed(async_write_t *write, async_context_t *cx) {
    async__socket_t *socket = socket_of(write->stream);
    async__side_t *side = &socket->sides[ASYNC__SIDE_WRITE];
    claim_t result = claim(socket, side, &write->future, cx, false);
    if (result == CLAIM_WAITS) return ASYNC_PENDING;
    if (result == CLAIM_REFUSED) return write_in_general(write, cx);
    int error = async__platform_send(socket->fd, write);
    return error ? write_failed(write, cx, error)
                 : succeed(socket, side, &write->future, false, false);
}

ASYNC__NOINLINE static async_poll_t write_unclaimed_failed(async_write_t *write,
                                                           async_context_t *cx) {
    async__side_t *side = &socket_of(write->stream)->sides[ASYNC__SIDE_WRITE];
    side->owner = &write->future;
    side->ready = false;
    return write_failed(write, cx, async__last_error());
}

/* Nobody can look at the side during the call, so a success leaves it as it was: unowned and ready.
 */
static ASYNC__INLINE async_poll_t write_alone(async_write_t *write, async_context_t *cx) {
    async_context_t *volatile kept = cx; /* as in read_now() */
    ptrdiff_t count = platform_send_slice(socket_of(write->stream)->fd, write->first);
    if (ASYNC__UNLIKELY(count < 0)) return write_unclaimed_failed(write, kept);
    write->out = (size_t)count;
    return ASYNC_READY;
}

async_poll_t async__socket_stream_write(async_write_t *write, async_context_t *cx) {
    async__socket_t *socket = socket_of(write->stream);
    async__side_t *side = &socket->sides[ASYNC__SIDE_WRITE];
    if (!async__single_threaded() || !socket_is_direct(socket) || !side->ready || side->owner ||
        write->rest_count > 0 || !spend(cx))
        return write_claimed(write, cx);
    return write_alone(write, cx);
}

static async_poll_t drop_write(async_write_t *write, async_context_t *cx) {
    async__request_t request = {.operation = ASYNC__OP_WRITE, .write = write};
    return async__socket_drop(socket_of(write->stream), &write->future, &request, cx);
}

static async_poll_t poll_shutdown(async_shutdown_t *shutdown, async_context_t *cx) {
    async__request_t request = {.operation = ASYNC__OP_SHUTDOWN};
    return async__socket_poll(socket_of(shutdown->stream), &shutdown->future, &request, cx);
}

static async_poll_t drop_shutdown(async_shutdown_t *shutdown, async_context_t *cx) {
    async__request_t request = {.operation = ASYNC__OP_SHUTDOWN};
    return async__socket_drop(socket_of(shutdown->stream), &shutdown->future, &request, cx);
}

static async_poll_t poll_close(async_close_t *close, async_context_t *cx) {
    close->error = async__socket_release(socket_of(close->stream), &close->release_, false, cx);
    return close->error == ASYNC_EINPROGRESS ? ASYNC_PENDING : ASYNC_READY;
}

static async_poll_t poll_hangup(async_hangup_t *hangup, async_context_t *cx) {
    async__request_t request = {.operation = ASYNC__OP_HANGUP};
    return async__socket_poll(socket_of(hangup->stream), &hangup->future, &request, cx);
}

static async_poll_t drop_hangup(async_hangup_t *hangup, async_context_t *cx) {
    async__request_t request = {.operation = ASYNC__OP_HANGUP};
    return async__socket_drop(socket_of(hangup->stream), &hangup->future, &request, cx);
}

static async_poll_t poll_send_file(async__file_part_t *part, async_context_t *cx) {
    async__socket_t *socket = socket_of(part->stream);
    if (socket->network != &async__native_network || socket->kind == ASYNC__KIND_PIPE)
        return async_future_finish(&part->future, ASYNC_ENOTSUP);
    async__request_t request = {.operation = ASYNC__OP_SEND_FILE, .part = part};
    return async__socket_poll(socket, &part->future, &request, cx);
}

static async_poll_t drop_send_file(async__file_part_t *part, async_context_t *cx) {
    async__request_t request = {.operation = ASYNC__OP_SEND_FILE, .part = part};
    return async__socket_drop(socket_of(part->stream), &part->future, &request, cx);
}

static const async_stream_more_ops_t more_ops = {
    .hangup = poll_hangup,
    .drop_hangup = drop_hangup,
    .send_file_ = poll_send_file,
    .drop_send_file_ = drop_send_file,
};

const async_stream_ops_t async__socket_stream_ops = {
    .read = async__socket_stream_read,
    .write = async__socket_stream_write,
    .shutdown = poll_shutdown,
    .drop_read = drop_read,
    .drop_write = drop_write,
    .drop_shutdown = drop_shutdown,
    .close = poll_close,
    .more = &more_ops,
};
