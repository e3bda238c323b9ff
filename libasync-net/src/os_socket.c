/* SPDX-License-Identifier: MIT */
/* Making, naming and closing the system's sockets. */
#include "os.h"
#include "os_address.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netinet/tcp.h>
#include <unistd.h>

static int set_flag(int fd, int level, int name, int on) {
    return setsockopt(fd, level, name, &on, sizeof on) ? async__os_error() : 0;
}

static int apply_options(int fd, int family, const async_socket_options_t *options) {
    int error = 0;
    if (options->no_delay) error = set_flag(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    if (!error && options->keep_alive) error = set_flag(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
    if (!error && options->reuse_address) error = set_flag(fd, SOL_SOCKET, SO_REUSEADDR, 1);
    if (!error && options->reuse_port) error = set_flag(fd, SOL_SOCKET, SO_REUSEPORT, 1);
    /* Systems differ in their default, so it is always stated. */
    if (!error && family == AF_INET6)
        error = set_flag(fd, IPPROTO_IPV6, IPV6_V6ONLY, options->ipv6_only);
    return error;
}

/* What makes a fresh descriptor into a socket of one kind. */
typedef int start_t(int fd, const os_address_t *address, const async_socket_options_t *options);

static int create(async__socket_t *created, uint8_t kind, start_t *start,
                  const async_address_t *address, const async_socket_options_t *options) {
    os_address_t os;
    int error = address_to_os(address, &os);
    if (error) return error;
    int fd = socket(os.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0) return async__os_error();
    error = apply_options(fd, os.any.sa_family, options);
    if (!error) error = start(fd, &os, options);
    if (error)
        close(fd);
    else
        async__socket_open(created, &async__os_network, fd, kind);
    return error;
}

/* The system lowers a backlog that is above its limit. */
static int start_listening(int fd, const os_address_t *address,
                           const async_socket_options_t *options) {
    if (options->backlog < 0) return ASYNC_EINVAL;
    if (bind(fd, &address->any, address->size) ||
        listen(fd, options->backlog ? options->backlog : INT_MAX))
        return async__os_error();
    return 0;
}

static int start_connecting(int fd, const os_address_t *address,
                            const async_socket_options_t *options) {
    (void)options;
    if (connect(fd, &address->any, address->size) == 0) return 0;
    return errno == EINPROGRESS || errno == EINTR ? 0 : async__os_error();
}

static int os_listen(async_reactor_t *reactor, async__socket_t *socket,
                     const async_address_t *address, const async_socket_options_t *options) {
    (void)reactor;
    return create(socket, ASYNC__KIND_TCP_LISTENER, start_listening, address, options);
}

static int os_connect(async_reactor_t *reactor, async__socket_t *socket,
                      const async_address_t *address, const async_socket_options_t *options) {
    (void)reactor;
    return create(socket, ASYNC__KIND_TCP, start_connecting, address, options);
}

static int os_address(const async__socket_t *socket, bool peer, async_address_t *address) {
    os_address_t os = {.size = sizeof os.v6};
    int failed = peer ? getpeername((int)socket->fd, &os.any, &os.size)
                      : getsockname((int)socket->fd, &os.any, &os.size);
    return failed ? async__os_error() : address_from_os(&os, address);
}

static void os_close(async__socket_t *socket) { close((int)socket->fd); }

const async__network_t async__os_network = {
    .listen = os_listen, .connect = os_connect, .address = os_address, .close = os_close};

int async__os_adopt(async__socket_t *socket, async_fd_t fd, uint8_t kind) {
    int type = 0;
    socklen_t size = sizeof type;
    if (getsockopt((int)fd, SOL_SOCKET, SO_TYPE, &type, &size)) return async__os_error();
    if (type != SOCK_STREAM) return ASYNC_EINVAL;
    int flags = fcntl((int)fd, F_GETFL);
    if (flags < 0 || fcntl((int)fd, F_SETFL, flags | O_NONBLOCK)) return async__os_error();
    async__socket_open(socket, &async__os_network, fd, kind);
    return 0;
}
