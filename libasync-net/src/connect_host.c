/* SPDX-License-Identifier: MIT */
/* Connecting by name: a look-up, and then a connect to each address in turn. */
#include "connection.h"
#include <libasync/resolver.h>

static async_poll_t end_with_connect(async_tcp_connect_host_t *self) {
    if (async_succeeded(&self->connect_)) self->out = async_tcp_take(&self->connect_.out);
    return async_future_finish(&self->future, self->connect_.error);
}

static void try_next(async_tcp_connect_host_t *self) {
    self->connect_ = async_tcp_connect(self->addresses_[self->tried_++], &self->options_);
}

static async_poll_t connect_host_poll(async_tcp_connect_host_t *self, async_context_t *cx) {
    if (self->tried_ == 0) {
        self->resolve_.addresses_ = self->addresses_; /* the future has stopped moving only now */
        if (async_future_poll(&self->resolve_.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
        if (self->resolve_.error) return async_future_finish(&self->future, self->resolve_.error);
        try_next(self);
    }
    while (async_future_poll(&self->connect_.future, cx) == ASYNC_READY) {
        if (!self->connect_.error) return end_with_connect(self);
        int *failure = &self->resolve_.error; /* free, and 0, since the look-up succeeded */
        *failure = async__connect_error_to_report(*failure, self->connect_.error);
        if (self->tried_ == self->resolve_.out) return async_future_finish(&self->future, *failure);
        try_next(self);
    }
    return ASYNC_PENDING;
}

static async_poll_t connect_host_drop(async_tcp_connect_host_t *self, async_context_t *cx) {
    if (self->tried_ == 0) return async_future_drop(&self->resolve_.future, cx);
    if (async_future_drop(&self->connect_.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    return self->connect_.error ? ASYNC_READY : end_with_connect(self);
}

ASYNC_LEAF(async_tcp_connect_host_t, connect_host_poll, connect_host_drop);

async_tcp_connect_host_t async_tcp_connect_host(async_resolver_t *resolver, const char *host,
                                                uint16_t port,
                                                const async_socket_options_t *options) {
    async_tcp_connect_host_t connect =
        ASYNC_NEW(async_tcp_connect_host_t,
                  .resolve_ = async_resolve(resolver, host, port, NULL, ASYNC_MAX_ADDRESSES));
    if (options) connect.options_ = *options;
    return connect;
}
