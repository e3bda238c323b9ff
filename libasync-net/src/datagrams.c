/* SPDX-License-Identifier: MIT */
/* The futures for many datagrams. datagram_io.c makes their attempts. */
#include "socket.h"
#include <libasync/internal/traffic.h>
#include <string.h>

int async_udp_use_buffers(async_udp_t *udp, async_udp_buffer_t *buffers, size_t count) {
    async__socket_t *socket = &udp->socket_;
    if (!buffers || count == 0) return ASYNC_EINVAL;
    if (socket_is_inherited(socket)) return ASYNC_ESHUTDOWN;
    int error = 0;
    async__lock(&socket->lock);
    if (socket->phase == SOCKET_CLOSED) {
        error = ASYNC_ECLOSED;
    } else if (socket->buffers || socket->sides[ASYNC__SIDE_READ].owner) {
        error = ASYNC_EBUSY;
    } else {
        memset(&buffers->all_, 0, sizeof buffers->all_);
        buffers->all_.count = count;
        socket->buffers = buffers;
    }
    async__unlock(&socket->lock);
    return error;
}

static async__request_t receive_request(async_udp_receive_many_t *receive) {
    return (async__request_t){.operation = ASYNC__OP_RECEIVE_MANY, .receive_many = receive};
}

static async_poll_t receive_poll(async_udp_receive_many_t *self, async_context_t *cx) {
    async__socket_t *socket = &self->udp_->socket_;
    if (!socket->buffers || self->count_ == 0)
        return async_future_finish(&self->future,
                                   async__socket_is_closed(socket) ? ASYNC_ECLOSED : ASYNC_EINVAL);
    async_poll_t poll = operation_poll(socket, &self->future, receive_request(self), cx);
    if (async__traffic_is_watched(cx) && self->out > 0) async__traffic_note(cx);
    return poll;
}

static async_poll_t receive_drop(async_udp_receive_many_t *self, async_context_t *cx) {
    return operation_drop(&self->udp_->socket_, &self->future, receive_request(self), cx);
}

ASYNC_LEAF(async_udp_receive_many_t, receive_poll, receive_drop);

async_udp_receive_many_t async_udp_receive_many(async_udp_t *udp, async_datagram_t *datagrams,
                                                size_t count) {
    return ASYNC_NEW(async_udp_receive_many_t, .udp_ = udp, .datagrams_ = datagrams,
                     .count_ = count);
}

static async__request_t send_request(async_udp_send_many_t *send) {
    return (async__request_t){.operation = ASYNC__OP_SEND_MANY, .send_many = send};
}

/* Each operation sends some, and spends from the budget. The one that is Pending holds the side. */
static async_poll_t send_poll(async_udp_send_many_t *self, async_context_t *cx) {
    size_t before = self->out;
    async_poll_t poll;
    do {
        self->error = ASYNC_EINPROGRESS;
        poll = operation_poll(&self->udp_->socket_, &self->future, send_request(self), cx);
    } while (poll == ASYNC_READY && !self->error && self->out < self->count_);
    if (async__traffic_is_watched(cx) && self->out > before) async__traffic_note(cx);
    return poll;
}

static async_poll_t send_drop(async_udp_send_many_t *self, async_context_t *cx) {
    return operation_drop(&self->udp_->socket_, &self->future, send_request(self), cx);
}

ASYNC_LEAF(async_udp_send_many_t, send_poll, send_drop);

async_udp_send_many_t async_udp_send_many(async_udp_t *udp, const async_datagram_t *datagrams,
                                          size_t count) {
    return ASYNC_NEW(async_udp_send_many_t, .udp_ = udp, .datagrams_ = datagrams, .count_ = count);
}
