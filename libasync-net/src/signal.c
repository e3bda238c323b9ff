/* SPDX-License-Identifier: MIT */
/* A subscription is a bell that the handler rings, read as a stream. A wait is therefore a read,
 * with all that a read promises about drops and closes. */
#include "connection.h"
#include "signal_route.h"
#include "sys.h"

#ifdef _WIN32
enum { BELL_KIND = ASYNC__KIND_TCP };
#else
enum { BELL_KIND = ASYNC__KIND_PIPE };
#endif

_Static_assert(offsetof(async_signal_t, socket_) == offsetof(connection_t, socket),
               "a subscription starts as a connection does");

/* The socket closes its own descriptor and a bell closes as a pair, hence the duplicate. */
static int listen_to_bell(async_signal_t *signal, int number) {
    async_fd_t reader;
    int error = async__sys_duplicate(signal->bell_[0], &reader);
    if (error) return error;
    error = async__signal_subscribe(signal, number);
    if (error)
        async__sys_close(reader);
    else
        async__socket_open(&signal->socket_, &async__os_network, reader, BELL_KIND);
    return connection_enable(&signal->stream_, error);
}

int async_signal_init(async_signal_t *signal, int number) {
    *signal = (async_signal_t){0};
    int error = async__sys_bell_open(signal->bell_);
    if (error) return error;
    error = listen_to_bell(signal, number);
    if (error) async__sys_bell_close(signal->bell_);
    return error;
}

static async_poll_t wait_poll(async_signal_wait_t *self, async_context_t *cx) {
    if (self->future.step == STEP_UNPOLLED)
        self->read_ = async_read(&self->signal_->stream_, self->rings_, sizeof self->rings_);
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
        if (!async__signal_unsubscribe(signal))
            return async_future_finish(&self->future,
                                       async__socket_is_closed(&signal->socket_) ? 0 : ASYNC_EBUSY);
        self->future.step = STEP_RELEASING;
        self->bell_[0] = signal->bell_[0];
        self->bell_[1] = signal->bell_[1];
    }
    self->error = async__socket_release(&signal->socket_, &self->release_, false, cx);
    if (self->error == ASYNC_EINPROGRESS) return ASYNC_PENDING;
    async__sys_bell_close(self->bell_);
    return ASYNC_READY;
}

ASYNC_LEAF(async_signal_close_t, close_poll, close_poll);

async_signal_close_t async_signal_close(async_signal_t *signal) {
    return ASYNC_NEW(async_signal_close_t, .signal_ = signal);
}
