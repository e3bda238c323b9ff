/* SPDX-License-Identifier: MIT */
/* The parts of platform.h that Windows goes without: Unix sockets, and pipes, which WSAPoll
 * refuses. */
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

int async__platform_prepare_pipe(async_fd_t fd) {
    (void)fd;
    return ASYNC_ENOTSUP;
}

int async__platform_pipe_read(async_fd_t fd, async_read_t *future) {
    (void)fd;
    (void)future;
    return ASYNC_ENOTSUP;
}

int async__platform_pipe_write(async_fd_t fd, async_write_t *write) {
    (void)fd;
    (void)write;
    return ASYNC_ENOTSUP;
}
