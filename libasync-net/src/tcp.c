/* SPDX-License-Identifier: MIT */
#include "connection.h"
#include "native.h"
#include <libasync/tcp.h>

int async_tcp_listen(async_tcp_listener_t *listener, async_reactor_t *reactor,
                     async_address_t address, const async_socket_options_t *options) {
    async__endpoint_t endpoint = {ASYNC__KIND_TCP_LISTENER, address, NULL, options};
    return async__socket_create(&listener->socket_, reactor, endpoint);
}

int async_tcp_listener_adopt(async_tcp_listener_t *listener, async_fd_t fd) {
    return async__native_adopt(&listener->socket_, fd, ASYNC__KIND_TCP_LISTENER);
}

async_fd_t async_tcp_listener_descriptor(const async_tcp_listener_t *listener) {
    return socket_descriptor(&listener->socket_);
}

int async_tcp_listener_address(async_tcp_listener_t *listener, async_address_t *address) {
    return async__socket_address(&listener->socket_, false, address);
}

async_close_t async_tcp_listener_close(async_tcp_listener_t *listener) {
    return async__socket_close(&listener->socket_);
}

static async_poll_t accept_poll(async_tcp_accept_t *self, async_context_t *cx) {
    return async__accept_poll(&self->future, &self->listener_->socket_, &self->out.stream, cx);
}

static async_poll_t accept_drop(async_tcp_accept_t *self, async_context_t *cx) {
    return async__accept_drop(&self->future, &self->listener_->socket_, cx);
}

ASYNC_LEAF(async_tcp_accept_t, accept_poll, accept_drop);

async_tcp_accept_t async_tcp_accept(async_tcp_listener_t *listener) {
    return ASYNC_NEW(async_tcp_accept_t, .listener_ = listener);
}

static async_poll_t connect_poll(async_tcp_connect_t *self, async_context_t *cx) {
    async__endpoint_t endpoint = {ASYNC__KIND_TCP, self->address_, NULL, &self->options_};
    return async__connect_poll(&self->future, &self->out.stream, &self->release_, endpoint, cx);
}

static async_poll_t connect_drop(async_tcp_connect_t *self, async_context_t *cx) {
    return async__connect_drop(&self->future, &self->out.stream, &self->release_, cx);
}

ASYNC_LEAF(async_tcp_connect_t, connect_poll, connect_drop);

async_tcp_connect_t async_tcp_connect(async_address_t address,
                                      const async_socket_options_t *options) {
    async_tcp_connect_t connect = ASYNC_NEW(async_tcp_connect_t, .address_ = address);
    if (options) connect.options_ = *options;
    return connect;
}

int async_tcp_adopt(async_tcp_t *tcp, async_fd_t fd) {
    return connection_enable(&tcp->stream, async__native_adopt(&tcp->socket_, fd, ASYNC__KIND_TCP));
}

async_tcp_t async_tcp_take(async_tcp_t *tcp) {
    async_tcp_t taken;
    async__connection_move(&taken.stream, &tcp->stream);
    return taken;
}

async_fd_t async_tcp_descriptor(const async_tcp_t *tcp) { return socket_descriptor(&tcp->socket_); }

int async_tcp_local_address(async_tcp_t *tcp, async_address_t *address) {
    return async__socket_address(&tcp->socket_, false, address);
}

int async_tcp_peer_address(async_tcp_t *tcp, async_address_t *address) {
    return async__socket_address(&tcp->socket_, true, address);
}

async_close_t async_tcp_close(async_tcp_t *tcp) { return async__socket_close(&tcp->socket_); }
