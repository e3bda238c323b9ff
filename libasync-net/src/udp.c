/* SPDX-License-Identifier: MIT */
#include "native.h"
#include "socket.h"
#include <libasync/internal/traffic.h>

int async_udp_bind(async_udp_t *udp, async_reactor_t *reactor, async_address_t address,
                   const async_socket_options_t *options) {
    async__endpoint_t endpoint = {ASYNC__KIND_UDP, address, NULL, options};
    return async__socket_create(&udp->socket_, reactor, endpoint);
}

int async_udp_adopt(async_udp_t *udp, async_fd_t fd) {
    int error = async__native_adopt(&udp->socket_, fd, ASYNC__KIND_UDP);
    udp->socket_.udp.adopted = !error;
    return error;
}

async_fd_t async_udp_descriptor(const async_udp_t *udp) { return socket_descriptor(&udp->socket_); }

int async_udp_connect(async_udp_t *udp, async_address_t peer) {
    if (async__socket_is_closed(&udp->socket_)) return ASYNC_ECLOSED;
    return udp->socket_.network->set_peer(&udp->socket_, &peer);
}

int async_udp_local_address(async_udp_t *udp, async_address_t *address) {
    return async__socket_address(&udp->socket_, false, address);
}

/* Passes on the outcome of a send or receive, and tells any idle limit of its datagram. */
static async_poll_t counted(async_poll_t poll, const async_future_t *future,
                            const async_context_t *cx) {
    if (async__traffic_is_watched(cx) && poll == ASYNC_READY && !future->error)
        async__traffic_note(cx);
    return poll;
}

static async__request_t send_request(async_udp_send_t *send) {
    return (async__request_t){.operation = ASYNC__OP_SEND, .send = send};
}

static async_poll_t send_poll(async_udp_send_t *self, async_context_t *cx) {
    return counted(operation_poll(&self->udp_->socket_, &self->future, send_request(self), cx),
                   &self->future, cx);
}

static async_poll_t send_drop(async_udp_send_t *self, async_context_t *cx) {
    return counted(operation_drop(&self->udp_->socket_, &self->future, send_request(self), cx),
                   &self->future, cx);
}

ASYNC_LEAF(async_udp_send_t, send_poll, send_drop);

async_udp_send_t async_udp_send_to(async_udp_t *udp, const void *data, size_t size,
                                   async_address_t to) {
    return ASYNC_NEW(async_udp_send_t, .udp_ = udp, .data_ = data, .size_ = size, .to_ = to);
}

async_udp_send_t async_udp_send(async_udp_t *udp, const void *data, size_t size) {
    return async_udp_send_to(udp, data, size, (async_address_t){0});
}

static async__request_t receive_request(async_udp_receive_t *receive) {
    return (async__request_t){.operation = ASYNC__OP_RECEIVE, .receive = receive};
}

static async_poll_t receive_poll(async_udp_receive_t *self, async_context_t *cx) {
    return counted(operation_poll(&self->udp_->socket_, &self->future, receive_request(self), cx),
                   &self->future, cx);
}

static async_poll_t receive_drop(async_udp_receive_t *self, async_context_t *cx) {
    return counted(operation_drop(&self->udp_->socket_, &self->future, receive_request(self), cx),
                   &self->future, cx);
}

ASYNC_LEAF(async_udp_receive_t, receive_poll, receive_drop);

async_udp_receive_t async_udp_receive(async_udp_t *udp, void *buffer, size_t size) {
    return ASYNC_NEW(async_udp_receive_t, .udp_ = udp, .buffer_ = buffer, .size_ = size);
}

async_close_t async_udp_close(async_udp_t *udp) { return async__socket_close(&udp->socket_); }
