/* SPDX-License-Identifier: MIT */
#include "os.h"
#include "socket.h"
#include <libasync/tcp.h>

static const async_socket_options_t default_options = {0};

int async_tcp_listen(async_tcp_listener_t *listener, async_reactor_t *reactor,
                     async_address_t address, const async_socket_options_t *options) {
    *listener = (async_tcp_listener_t){0};
    if (!reactor) return ASYNC_ENOREACTOR;
    return reactor->backend_->network->listen(reactor, &listener->socket_, &address,
                                              options ? options : &default_options);
}

int async_tcp_listener_address(async_tcp_listener_t *listener, async_address_t *address) {
    return async__socket_address(&listener->socket_, false, address);
}

async_close_t async_tcp_listener_close(async_tcp_listener_t *listener) {
    return async__socket_close(&listener->socket_);
}

enum { UNPOLLED, POLLED, RELEASING };

static async_poll_t accept_poll(async_tcp_accept_t *self, async_context_t *cx) {
    async__request_t request = {.operation = ASYNC__OP_ACCEPT, .accepted = &self->out.socket_};
    self->future.step = POLLED;
    async_poll_t poll = async__socket_poll(&self->listener_->socket_, &self->future, &request, cx);
    if (!self->error) self->out.stream.ops = &async__socket_stream_ops;
    return poll;
}

static async_poll_t accept_drop(async_tcp_accept_t *self, async_context_t *cx) {
    async__request_t request = {.operation = ASYNC__OP_ACCEPT, .accepted = &self->out.socket_};
    if (self->future.step == UNPOLLED) return ASYNC_READY;
    return async__socket_drop(&self->listener_->socket_, &self->future, &request, cx);
}

ASYNC_LEAF(async_tcp_accept_t, accept_poll, accept_drop);

async_tcp_accept_t async_tcp_accept(async_tcp_listener_t *listener) {
    return ASYNC_NEW(async_tcp_accept_t, .listener_ = listener);
}

/* The socket is bound only while it connects, so that `out` can be moved and bind elsewhere. */
static async_poll_t connect_release(async_tcp_connect_t *self, async_context_t *cx) {
    if (self->future.step != RELEASING) {
        self->future.step = RELEASING;
        self->outcome_ = self->error;
        self->error = ASYNC_EINPROGRESS;
    }
    if (async__socket_release(&self->out.socket_, &self->release_, self->outcome_ == 0, cx))
        return ASYNC_PENDING;
    if (!self->outcome_) self->out.stream.ops = &async__socket_stream_ops;
    return async_future_finish(&self->future, self->outcome_);
}

static async_poll_t connect_poll(async_tcp_connect_t *self, async_context_t *cx) {
    async__request_t request = {.operation = ASYNC__OP_CONNECT};
    if (self->future.step == UNPOLLED) {
        if (!cx->reactor) return async_future_finish(&self->future, ASYNC_ENOREACTOR);
        int error = cx->reactor->backend_->network->connect(cx->reactor, &self->out.socket_,
                                                            &self->address_, &self->options_);
        if (error) return async_future_finish(&self->future, error);
        self->future.step = POLLED;
    }
    if (self->future.step == POLLED &&
        async__socket_poll(&self->out.socket_, &self->future, &request, cx) == ASYNC_PENDING)
        return ASYNC_PENDING;
    return connect_release(self, cx);
}

static async_poll_t connect_drop(async_tcp_connect_t *self, async_context_t *cx) {
    async__request_t request = {.operation = ASYNC__OP_CONNECT};
    if (self->future.step == UNPOLLED) return ASYNC_READY;
    if (self->future.step == POLLED &&
        async__socket_drop(&self->out.socket_, &self->future, &request, cx) == ASYNC_PENDING)
        return ASYNC_PENDING;
    return connect_release(self, cx);
}

ASYNC_LEAF(async_tcp_connect_t, connect_poll, connect_drop);

async_tcp_connect_t async_tcp_connect(async_address_t address,
                                      const async_socket_options_t *options) {
    return ASYNC_NEW(async_tcp_connect_t, .address_ = address,
                     .options_ = options ? *options : default_options);
}

int async_tcp_adopt(async_tcp_t *tcp, async_fd_t fd) {
    *tcp = (async_tcp_t){0};
    int error = async__os_adopt(&tcp->socket_, fd, ASYNC__KIND_TCP);
    if (!error) tcp->stream.ops = &async__socket_stream_ops;
    return error;
}

async_tcp_t async_tcp_take(async_tcp_t *tcp) {
    if (tcp->socket_.reactor)
        ASYNC_PANIC("moved a socket that is in use: move it before its first I/O");
    async_tcp_t taken = *tcp;
    *tcp = (async_tcp_t){0};
    return taken;
}

int async_tcp_local_address(async_tcp_t *tcp, async_address_t *address) {
    return async__socket_address(&tcp->socket_, false, address);
}

int async_tcp_peer_address(async_tcp_t *tcp, async_address_t *address) {
    return async__socket_address(&tcp->socket_, true, address);
}

async_close_t async_tcp_close(async_tcp_t *tcp) { return async__socket_close(&tcp->socket_); }
