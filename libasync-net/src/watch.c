/* SPDX-License-Identifier: MIT */
#include "native.h"
#include "socket.h"
#include <libasync/watch.h>

int async_watch_init(async_watch_t *watch, async_fd_t fd) {
    async_fd_t duplicate;
    *watch = (async_watch_t){0};
    int error = async__platform_duplicate(fd, &duplicate);
    if (!error)
        async__socket_open(&watch->socket_, &async__native_network, duplicate, ASYNC__KIND_WATCH);
    return error;
}

static async__request_t wait_request(const async_watch_wait_t *wait) {
    return (async__request_t){.operation =
                                  wait->writable_ ? ASYNC__OP_WRITABLE : ASYNC__OP_READABLE};
}

static async_poll_t wait_poll(async_watch_wait_t *self, async_context_t *cx) {
    return operation_poll(&self->watch_->socket_, &self->future, wait_request(self), cx);
}

static async_poll_t wait_drop(async_watch_wait_t *self, async_context_t *cx) {
    return operation_drop(&self->watch_->socket_, &self->future, wait_request(self), cx);
}

ASYNC_LEAF(async_watch_wait_t, wait_poll, wait_drop);

async_watch_wait_t async_watch_readable(async_watch_t *watch) {
    return ASYNC_NEW(async_watch_wait_t, .watch_ = watch, .writable_ = false);
}

async_watch_wait_t async_watch_writable(async_watch_t *watch) {
    return ASYNC_NEW(async_watch_wait_t, .watch_ = watch, .writable_ = true);
}

async_close_t async_watch_close(async_watch_t *watch) {
    return async__socket_close(&watch->socket_);
}
