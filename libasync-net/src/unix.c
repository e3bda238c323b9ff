/* SPDX-License-Identifier: MIT */
#include "connection.h"
#include "native.h"
#include <libasync/sleep.h>
#include <libasync/unix.h>
#include <string.h>

int async_unix_listen(async_unix_listener_t *listener, async_reactor_t *reactor, const char *path,
                      const async_socket_options_t *options) {
    async__endpoint_t endpoint = {
        .kind = ASYNC__KIND_UNIX_LISTENER, .path = path, .options = options};
    return async__socket_create(&listener->socket_, reactor, endpoint);
}

int async_unix_listener_adopt(async_unix_listener_t *listener, async_fd_t fd) {
    return async__native_adopt(&listener->socket_, fd, ASYNC__KIND_UNIX_LISTENER);
}

async_fd_t async_unix_listener_descriptor(const async_unix_listener_t *listener) {
    return socket_descriptor(&listener->socket_);
}

async_close_t async_unix_listener_close(async_unix_listener_t *listener) {
    return async__socket_close(&listener->socket_);
}

static async_poll_t accept_poll(async_unix_accept_t *self, async_context_t *cx) {
    return async__accept_poll(&self->future, &self->listener_->socket_, &self->out.stream, cx);
}

static async_poll_t accept_drop(async_unix_accept_t *self, async_context_t *cx) {
    return async__accept_drop(&self->future, &self->listener_->socket_, cx);
}

ASYNC_LEAF(async_unix_accept_t, accept_poll, accept_drop);

async_unix_accept_t async_unix_accept(async_unix_listener_t *listener) {
    return ASYNC_NEW(async_unix_accept_t, .listener_ = listener);
}

/* No event tells a client that a full backlog has room again, so it tries again after pauses that
 * double. The future's size is frozen, but it has no socket during a pause: the sleep lies where a
 * closed socket has nothing, from its sides on, and the last pause's length in `release_.outcome`.
 */
enum { STEP_PAUSED = STEP_RELEASING + 1, LONGEST_PAUSE_MS = 64 };

_Static_assert(offsetof(async__socket_t, sides) + _Alignof(async_sleep_t) + sizeof(async_sleep_t) <=
                   sizeof(async__socket_t),
               "a closed socket has room for a sleep");

static async_sleep_t *pause_of(async_unix_connect_t *self) {
    char *room = (char *)&self->out.socket_ + offsetof(async__socket_t, sides);
    return (async_sleep_t *)(void *)(room + (0 - (uintptr_t)room) % _Alignof(async_sleep_t));
}

static void begin_pause(async_unix_connect_t *self) {
    int *pause_ms = &self->release_.outcome;
    if (*pause_ms < LONGEST_PAUSE_MS) *pause_ms = *pause_ms ? 2 * *pause_ms : 1;
    async_sleep_t sleep = async_sleep(ASYNC_MS(*pause_ms));
    memcpy(pause_of(self), &sleep, sizeof sleep);
    self->future.step = STEP_PAUSED;
    self->future.error = ASYNC_EINPROGRESS;
}

static void end_pause(async_unix_connect_t *self) {
    memset(pause_of(self), 0, sizeof(async_sleep_t));
    self->future.step = STEP_UNPOLLED;
}

static async_poll_t connect_poll(async_unix_connect_t *self, async_context_t *cx) {
    async__endpoint_t endpoint = {.kind = ASYNC__KIND_UNIX, .path = self->path_};
    for (;;) {
        if (self->future.step == STEP_PAUSED) {
            if (async_future_poll(&pause_of(self)->future, cx) == ASYNC_PENDING)
                return ASYNC_PENDING;
            end_pause(self);
        }
        async_poll_t poll =
            async__connect_poll(&self->future, &self->out.stream, &self->release_, endpoint, cx);
        if (poll == ASYNC_PENDING || self->error != ASYNC_EAGAIN || !cx->timers) return poll;
        begin_pause(self);
    }
}

static async_poll_t connect_drop(async_unix_connect_t *self, async_context_t *cx) {
    if (self->future.step == STEP_PAUSED) {
        if (async_future_drop(&pause_of(self)->future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
        end_pause(self);
    }
    return async__connect_drop(&self->future, &self->out.stream, &self->release_, cx);
}

ASYNC_LEAF(async_unix_connect_t, connect_poll, connect_drop);

async_unix_connect_t async_unix_connect(const char *path) {
    return ASYNC_NEW(async_unix_connect_t, .path_ = path);
}

int async_unix_pair(async_unix_t *a, async_unix_t *b) {
    async_fd_t fds[2];
    *a = *b = (async_unix_t){0};
    int error = async__platform_socket_pair(fds);
    if (error) return error;
    async__socket_open(&a->socket_, &async__native_network, fds[0], ASYNC__KIND_UNIX);
    async__socket_open(&b->socket_, &async__native_network, fds[1], ASYNC__KIND_UNIX);
    a->stream.ops = b->stream.ops = &async__socket_stream_ops;
    return 0;
}

int async_unix_adopt(async_unix_t *connection, async_fd_t fd) {
    return connection_enable(&connection->stream,
                             async__native_adopt(&connection->socket_, fd, ASYNC__KIND_UNIX));
}

async_unix_t async_unix_take(async_unix_t *connection) {
    async_unix_t taken;
    async__connection_move(&taken.stream, &connection->stream);
    return taken;
}

async_fd_t async_unix_descriptor(const async_unix_t *connection) {
    return socket_descriptor(&connection->socket_);
}

async_close_t async_unix_close(async_unix_t *connection) {
    return async__socket_close(&connection->socket_);
}
