/* SPDX-License-Identifier: MIT */
/* Operations as plain non-blocking system calls. */
#include "os.h"
#include "os_address.h"
#include <errno.h>

/* A short read has emptied a TCP socket's buffer, which saves the call that would say so. */
static int perform_read(const async__socket_t *socket, async__request_t *request) {
    async_read_t *read = request->read;
    ssize_t count = recv((int)socket->fd, read->buffer, read->size, 0);
    if (count < 0) return async__os_error();
    read->out = (size_t)count;
    request->drained = count > 0 && read->out < read->size && socket->kind == ASYNC__KIND_TCP;
    return 0;
}

static int perform_write(const async__socket_t *socket, async_write_t *write) {
    ssize_t count = send((int)socket->fd, write->first.data, write->first.size, MSG_NOSIGNAL);
    if (count < 0) return async__os_error();
    write->out = (size_t)count;
    return 0;
}

/* Errors of the connection that was being accepted, not of the listener. */
static bool is_clients_error(int number) {
    return number == ECONNABORTED || number == ECONNRESET || number == EPROTO ||
           number == ENOPROTOOPT || number == ENETDOWN || number == ENETUNREACH ||
           number == EHOSTDOWN || number == EHOSTUNREACH || number == ENONET || number == EINTR;
}

static int perform_accept(const async__socket_t *listener, async__socket_t *accepted) {
    int fd;
    do fd = accept4((int)listener->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    while (fd < 0 && is_clients_error(errno));
    if (fd < 0) return async__os_error();
    async__socket_open(accepted, &async__os_network, fd, ASYNC__KIND_TCP);
    return 0;
}

/* Trusts no event: the connect has ended only if there is a peer or an error. */
static int perform_connect(const async__socket_t *socket) {
    os_address_t peer = {.size = sizeof peer.v6};
    if (getpeername((int)socket->fd, &peer.any, &peer.size) == 0) return 0;
    int number = 0;
    socklen_t size = sizeof number;
    if (getsockopt((int)socket->fd, SOL_SOCKET, SO_ERROR, &number, &size)) return async__os_error();
    return number ? async__os_error_from(number) : ASYNC_EAGAIN;
}

int async__os_perform(async__socket_t *socket, async__request_t *request) {
    switch (request->operation) {
    case ASYNC__OP_READ: return perform_read(socket, request);
    case ASYNC__OP_WRITE: return perform_write(socket, request->write);
    case ASYNC__OP_ACCEPT: return perform_accept(socket, request->accepted);
    case ASYNC__OP_CONNECT: return perform_connect(socket);
    case ASYNC__OP_SHUTDOWN: return shutdown((int)socket->fd, SHUT_WR) ? async__os_error() : 0;
    }
    return ASYNC_ENOTSUP;
}
