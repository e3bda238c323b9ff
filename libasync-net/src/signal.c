/* SPDX-License-Identifier: MIT */
/* A subscription is a wake-up pipe that the handler writes to, read as a stream. A wait is
 * therefore a read, with all that a read promises about drops and closes. The read empties the
 * pipe, so that a burst counts once. */
#include "connection.h"
#include "native.h"
#include "platform/platform.h"
#include "signal_route.h"

_Static_assert(offsetof(async_signal_t, socket_) == offsetof(connection_t, socket),
               "a subscription starts as a connection does");

/* `outcome` notes that this close is the one that left the route. */
static async_poll_t unsubscribe(async_signal_t *signal, async_future_t *future,
                                async__release_t *release, async_context_t *cx) {
    if (!release->outcome &&
        !async__signal_unsubscribe(&signal->route_, socket_is_inherited(&signal->socket_)))
        return async_future_finish(future,
                                   async__socket_is_closed(&signal->socket_) ? 0 : ASYNC_EBUSY);
    release->outcome = ASYNC_EINPROGRESS;
    async_fd_t wakeup[2] = {signal->route_.wakeup[0], signal->route_.wakeup[1]};
    future->error = async__socket_release(&signal->socket_, release, false, cx);
    if (future->error == ASYNC_EINPROGRESS) return ASYNC_PENDING;
    release->outcome = 0;
    async__wakeup_close(wakeup);
    return ASYNC_READY;
}

static async_poll_t stream_close(async_close_t *close, async_context_t *cx) {
    async_signal_t *signal = ASYNC_CONTAINER_OF(close->stream, async_signal_t, stream_);
    return unsubscribe(signal, &close->future, &close->release_, cx);
}

static async_poll_t stream_read(async_read_t *read, async_context_t *cx) {
    return async__socket_stream_ops.read(read, cx);
}

static async_poll_t stream_drop_read(async_read_t *read, async_context_t *cx) {
    return async__socket_stream_ops.drop_read(read, cx);
}

static const async_stream_ops_t stream_ops = {
    .read = stream_read, .drop_read = stream_drop_read, .close = stream_close};

/* The socket closes its own descriptor and a wake-up pipe closes as a pair, hence the duplicate. */
static int open_reader(async_signal_t *signal, int number) {
    async_fd_t reader;
    int error = async__platform_duplicate(signal->route_.wakeup[0], &reader);
    if (error) return error;
    error = async__signal_subscribe(&signal->route_, number);
    if (error) {
        async__platform_close(reader);
        return error;
    }
    async__socket_open(&signal->socket_, &async__native_network, reader, ASYNC__KIND_PIPE);
    signal->socket_.pipe.type = PIPE_WAKEUP;
    async__store(&signal->socket_.generation, async__generation, RELAXED);
    signal->stream_.ops = &stream_ops;
    return 0;
}

int async_signal_init(async_signal_t *signal, int number) {
    *signal = (async_signal_t){0};
    int error = async__wakeup_open(signal->route_.wakeup);
    if (error) return error;
    error = open_reader(signal, number);
    if (error) async__wakeup_close(signal->route_.wakeup);
    return error;
}

static async_poll_t wait_poll(async_signal_wait_t *self, async_context_t *cx) {
    if (self->future.step == STEP_UNPOLLED)
        self->read_ = async_read(&self->signal_->stream_, self->bytes_, sizeof self->bytes_);
    self->future.step = STEP_POLLED;
    if (async_future_poll(&self->read_.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    return async_future_finish(&self->future, self->read_.error);
}

static async_poll_t wait_drop(async_signal_wait_t *self, async_context_t *cx) {
    if (async_future_drop(&self->read_.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    return async_future_finish(&self->future, self->read_.error);
}

ASYNC_LEAF(async_signal_wait_t, wait_poll, wait_drop);

async_signal_wait_t async_signal_wait(async_signal_t *signal) {
    return ASYNC_NEW(async_signal_wait_t, .signal_ = signal);
}

static async_poll_t close_poll(async_signal_close_t *self, async_context_t *cx) {
    return unsubscribe(self->signal_, &self->future, &self->release_, cx);
}

ASYNC_LEAF(async_signal_close_t, close_poll, close_poll);

async_signal_close_t async_signal_close(async_signal_t *signal) {
    return ASYNC_NEW(async_signal_close_t, .signal_ = signal);
}
