/* SPDX-License-Identifier: MIT */
/* A connected socket as a stream. */
#include "connection.h"

static async_poll_t poll_read(async_read_t *read, async_context_t *cx) {
    async__request_t request = {.operation = ASYNC__OP_READ, .read = read};
    return async__socket_poll(socket_of(read->stream), &read->future, &request, cx);
}

static async_poll_t drop_read(async_read_t *read, async_context_t *cx) {
    async__request_t request = {.operation = ASYNC__OP_READ, .read = read};
    return async__socket_drop(socket_of(read->stream), &read->future, &request, cx);
}

static async_poll_t poll_write(async_write_t *write, async_context_t *cx) {
    async__request_t request = {.operation = ASYNC__OP_WRITE, .write = write};
    return async__socket_poll(socket_of(write->stream), &write->future, &request, cx);
}

static async_poll_t drop_write(async_write_t *write, async_context_t *cx) {
    async__request_t request = {.operation = ASYNC__OP_WRITE, .write = write};
    return async__socket_drop(socket_of(write->stream), &write->future, &request, cx);
}

static async_poll_t poll_shutdown(async_shutdown_t *shutdown, async_context_t *cx) {
    async__request_t request = {.operation = ASYNC__OP_SHUTDOWN};
    return async__socket_poll(socket_of(shutdown->stream), &shutdown->future, &request, cx);
}

static async_poll_t drop_shutdown(async_shutdown_t *shutdown, async_context_t *cx) {
    async__request_t request = {.operation = ASYNC__OP_SHUTDOWN};
    return async__socket_drop(socket_of(shutdown->stream), &shutdown->future, &request, cx);
}

const async_stream_ops_t async__socket_stream_ops = {
    .read = poll_read,
    .write = poll_write,
    .shutdown = poll_shutdown,
    .drop_read = drop_read,
    .drop_write = drop_write,
    .drop_shutdown = drop_shutdown,
};
