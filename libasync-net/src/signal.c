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
    return connection_enable(&signal->stream_, 0);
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
    async_signal_t *signal = self->signal_;
    if (self->future.step == STEP_UNPOLLED) {
        if (!async__signal_unsubscribe(&signal->route_, socket_is_inherited(&signal->socket_)))
            return async_future_finish(&self->future,
                                       async__socket_is_closed(&signal->socket_) ? 0 : ASYNC_EBUSY);
        self->future.step = STEP_RELEASING;
        self->wakeup_[0] = signal->route_.wakeup[0];
        self->wakeup_[1] = signal->route_.wakeup[1];
    }
    self->error = async__socket_release(&signal->socket_, &self->release_, false, cx);
    if (self->error == ASYNC_EINPROGRESS) return ASYNC_PENDING;
    async__wakeup_close(self->wakeup_);
    return ASYNC_READY;
}

ASYNC_LEAF(async_signal_close_t, close_poll, close_poll);

async_signal_close_t async_signal_close(async_signal_t *signal) {
    return ASYNC_NEW(async_signal_close_t, .signal_ = signal);
}
