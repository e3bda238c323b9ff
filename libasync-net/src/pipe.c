/* SPDX-License-Identifier: MIT */
#include "connection.h"
#include "native.h"
#include <libasync/pipe.h>

static void open_pipe(async_pipe_t *pipe, async_fd_t fd) {
    async__socket_open(&pipe->socket_, &async__native_network, fd, ASYNC__KIND_PIPE);
    pipe->stream.ops = &async__socket_stream_ops;
}

int async_pipe_pair(async_pipe_t *reader, async_pipe_t *writer) {
    async_fd_t fds[2];
    *reader = *writer = (async_pipe_t){0};
    int error = async__platform_pipe(fds);
    if (error) return error;
    open_pipe(reader, fds[0]);
    open_pipe(writer, fds[1]);
    return 0;
}

int async_pipe_adopt(async_pipe_t *pipe, async_fd_t fd) {
    *pipe = (async_pipe_t){0};
    async__pipe_state_t state;
    int error = async__platform_adopt_pipe(fd, &state);
    if (error) return error;
    open_pipe(pipe, fd);
    pipe->socket_.pipe = state;
    return 0;
}

int async__pipe_borrow(async_pipe_t *pipe, async_fd_t fd) {
    *pipe = (async_pipe_t){0};
    async__pipe_state_t state;
    async_fd_t own;
    int error = async__platform_borrow_pipe(fd, &own, &state);
    if (error) return error;
    open_pipe(pipe, own);
    pipe->socket_.pipe = state;
    return 0;
}

async_fd_t async_pipe_descriptor(const async_pipe_t *pipe) {
    return socket_descriptor(&pipe->socket_);
}

async_close_t async_pipe_close(async_pipe_t *pipe) { return async__socket_close(&pipe->socket_); }
