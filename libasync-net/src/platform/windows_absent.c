/* SPDX-License-Identifier: MIT */
/* The parts of platform.h that Windows goes without: Unix sockets, sendfile, and pipes, which
 * WSAPoll refuses. */
#include "platform.h"

int async__platform_socket_pair(async_fd_t fds[2]) {
    (void)fds;
    return ASYNC_ENOTSUP;
}

int async__platform_path_address(const char *path, platform_address_t *address) {
    (void)path;
    (void)address;
    return ASYNC_ENOTSUP;
}

int async__platform_pipe(async_fd_t fds[2]) {
    (void)fds;
    return ASYNC_ENOTSUP;
}

int async__platform_adopt_pipe(async_fd_t fd, async__pipe_state_t *state) {
    (void)fd;
    (void)state;
    return ASYNC_ENOTSUP;
}

int async__platform_borrow_pipe(async_fd_t fd, async_fd_t *own, async__pipe_state_t *state) {
    *own = -1;
    return async__platform_adopt_pipe(fd, state);
}

int async__platform_send_file(async_fd_t fd, async__file_part_t *part) {
    (void)fd;
    (void)part;
    return ASYNC_ENOTSUP;
}

/* The only pipe here is a wake-up pipe, which is a socket. */
int async__platform_pipe_read(async__socket_t *pipe, async_read_t *future) {
    int count = recv((SOCKET)pipe->fd, future->buffer, platform_size(future->size), 0);
    if (count < 0) return async__last_error();
    future->out = (size_t)count;
    async__wakeup_clear(pipe->fd);
    return 0;
}

int async__platform_pipe_write(async__socket_t *pipe, async_write_t *write) {
    (void)pipe;
    (void)write;
    return ASYNC_ENOTSUP;
}

void async__platform_pipe_close(async__socket_t *pipe) { async__platform_close(pipe->fd); }

void async__platform_keep_private(async_fd_t fd) { (void)fd; }

bool async__platform_pipe_has_peer(const async__socket_t *pipe) {
    (void)pipe;
    return false;
}
