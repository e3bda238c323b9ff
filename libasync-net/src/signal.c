/* SPDX-License-Identifier: MIT */
/* A subscription is a wake-up pipe that the handler writes to, read as a stream. A wait is
 * therefore a read, with all that a read promises about drops and closes. The read empties the
 * pipe, so that a burst counts once. */
#include "connection.h"
#include "platform/platform.h"
#include "subscription.h"

_Static_assert(offsetof(async_signal_t, socket_) == offsetof(connection_t, socket),
               "a subscription starts as a connection does");

static subscription_t parts_of(async_signal_t *signal) {
    return (subscription_t){&signal->socket_, &signal->route_, 1};
}

static async_poll_t stream_close(async_close_t *close, async_context_t *cx) {
    async_signal_t *signal = ASYNC_CONTAINER_OF(close->stream, async_signal_t, stream_);
    return async__subscription_close(parts_of(signal), &close->future, &close->release_, cx);
}

static async_poll_t stream_read(async_read_t *read, async_context_t *cx) {
    return async__socket_stream_ops.read(read, cx);
}

static async_poll_t stream_drop_read(async_read_t *read, async_context_t *cx) {
    return async__socket_stream_ops.drop_read(read, cx);
}

static const async_stream_ops_t stream_ops = {
    .read = stream_read, .drop_read = stream_drop_read, .close = stream_close};

int async_signal_init(async_signal_t *signal, int number) {
    *signal = (async_signal_t){0};
    if (!async__signal_can_await(number)) return ASYNC_EINVAL;
    int error = async__subscription_open(parts_of(signal), &number, PIPE_WAKEUP);
    if (!error) signal->stream_.ops = &stream_ops;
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
    return async__subscription_close(parts_of(self->signal_), &self->future, &self->release_, cx);
}

ASYNC_LEAF(async_signal_close_t, close_poll, close_poll);

async_signal_close_t async_signal_close(async_signal_t *signal) {
    return ASYNC_NEW(async_signal_close_t, .signal_ = signal);
}
