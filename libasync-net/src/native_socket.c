/* SPDX-License-Identifier: MIT */
/* Making, naming and closing the system's sockets. */
#include "native_address.h"
#include <limits.h>

/* Systems differ in their default, so it is always stated. OpenBSD's IPv6 sockets never take IPv4,
 * and it says EINVAL when one is asked to. */
static int set_ipv6_only(async_fd_t fd, bool only) {
    int error = platform_set_flag(fd, IPPROTO_IPV6, IPV6_V6ONLY, only);
    return error == ASYNC_EINVAL && !only ? 0 : error;
}

static int apply_options(async_fd_t fd, const async__endpoint_t *endpoint) {
    const async_socket_options_t *options = endpoint->options;
    bool tcp = endpoint->kind != ASYNC__KIND_UDP;
    /* A listener only gets past its forerunner's connections by this. UDP would share its port. */
    async_socket_options_t reuse = *options;
    if (endpoint->kind == ASYNC__KIND_TCP_LISTENER) reuse.reuse_address = true;
    int error = async__platform_set_reuse(fd, &reuse);
    if (!error && tcp && options->no_delay)
        error = platform_set_flag(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    if (!error && tcp && options->keep_alive)
        error = platform_set_flag(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
    if (!error && endpoint->address.family == ASYNC_IPV6)
        error = set_ipv6_only(fd, options->ipv6_only);
    return error;
}

/* The system lowers a backlog that is above its limit. */
static int start(async_fd_t fd, const async__endpoint_t *endpoint,
                 const platform_address_t *address) {
    int backlog = endpoint->options->backlog;
    if (endpoint->kind == ASYNC__KIND_TCP || endpoint->kind == ASYNC__KIND_UNIX)
        return async__platform_connect(fd, address);
    if (backlog < 0 && endpoint->kind != ASYNC__KIND_UDP) return ASYNC_EINVAL;
    if (bind((platform_fd_t)fd, &address->any, address->size)) return async__last_error();
    if (endpoint->kind == ASYNC__KIND_UDP) return 0;
    return listen((platform_fd_t)fd, backlog ? backlog : INT_MAX) ? async__last_error() : 0;
}

static int type_of(uint8_t kind) { return kind == ASYNC__KIND_UDP ? SOCK_DGRAM : SOCK_STREAM; }

static void open_native(async__socket_t *socket, async_fd_t fd, uint8_t kind, int family) {
    async__socket_open(socket, &async__native_network, fd, kind);
    if (kind == ASYNC__KIND_UDP) socket->udp.ipv6 = family == AF_INET6;
}

static int native_create(async_reactor_t *reactor, async__socket_t *socket,
                         const async__endpoint_t *endpoint) {
    bool local = async__kind_is_unix(endpoint->kind);
    platform_address_t address;
    async_fd_t fd;
    (void)reactor;
    int error = local ? async__platform_path_address(endpoint->path, &address)
                      : address_to_native(&endpoint->address, &address);
    if (!error) error = async__platform_socket(address.any.sa_family, type_of(endpoint->kind), &fd);
    if (error) return error;

    if (!local) error = apply_options(fd, endpoint);
    if (!error) error = start(fd, endpoint, &address);
    if (error)
        async__platform_close(fd);
    else
        open_native(socket, fd, endpoint->kind, address.any.sa_family);
    return error;
}

static int native_set_peer(async__socket_t *udp, const async_address_t *peer) {
    platform_address_t address;
    int error = destination_to_native(udp, peer, &address);
    return error ? error : async__platform_connect(udp->fd, &address);
}

static int local_address(async_fd_t fd, platform_address_t *os) {
    *os = (platform_address_t){.size = sizeof os->v6};
    return getsockname((platform_fd_t)fd, &os->any, &os->size) ? async__last_error() : 0;
}

static int native_address(const async__socket_t *socket, bool peer, async_address_t *address) {
    platform_address_t os;
    int error =
        peer ? async__platform_peer_address(socket->fd, &os) : local_address(socket->fd, &os);
    return error ? error : address_from_native(&os, address);
}

static void native_close(async__socket_t *socket) {
    if (socket->kind == ASYNC__KIND_PIPE)
        async__platform_pipe_close(socket);
    else
        async__platform_close(socket->fd);
}

const async__network_t async__native_network = {.create = native_create,
                                                .set_peer = native_set_peer,
                                                .address = native_address,
                                                .close = native_close};

void async__native_reset_on_close(const async__socket_t *socket) {
    const struct linger none = {.l_onoff = 1};
    (void)setsockopt((platform_fd_t)socket->fd, SOL_SOCKET, SO_LINGER, (const void *)&none,
                     sizeof none);
}

/* Some BSDs give a Unix socket that has no name no family either. */
static bool family_suits(int family, uint8_t kind) {
    return async__kind_is_unix(kind) ? family == AF_UNIX || family == AF_UNSPEC
                                     : family == AF_INET || family == AF_INET6;
}

/* A system that will not say whether a socket listens, as macOS, leaves the caller to be right. */
static bool state_suits(async_fd_t fd, uint8_t kind) {
    int listening = 0;
    if (kind == ASYNC__KIND_UDP || platform_get_option(fd, SO_ACCEPTCONN, &listening)) return true;
    return (listening != 0) ==
           (kind == ASYNC__KIND_TCP_LISTENER || kind == ASYNC__KIND_UNIX_LISTENER);
}

/* Changes nothing about a descriptor that it refuses. */
static int check_kind(async_fd_t fd, uint8_t kind, platform_address_t *local) {
    int type = 0;
    int error = platform_get_option(fd, SO_TYPE, &type);
    if (!error) error = type == type_of(kind) ? local_address(fd, local) : ASYNC_EINVAL;
    if (error) return error;
    return family_suits(local->any.sa_family, kind) && state_suits(fd, kind) ? 0 : ASYNC_EINVAL;
}

int async__native_adopt(async__socket_t *socket, async_fd_t fd, uint8_t kind) {
    platform_address_t local = {0};
    *socket = (async__socket_t){0};
    if (async__kind_is_unix(kind) && !PLATFORM_HAS_UNIX_SOCKETS) return ASYNC_ENOTSUP;
    int error = check_kind(fd, kind, &local);
    if (!error) error = async__platform_prepare_socket(fd);
    if (!error) async__platform_keep_private(fd);
    if (!error) open_native(socket, fd, kind, local.any.sa_family);
    return error;
}

void async__native_open_accepted(async__socket_t *accepted, const async__socket_t *listener,
                                 async_fd_t fd) {
    async__socket_open(accepted, &async__native_network, fd,
                       listener->kind == ASYNC__KIND_TCP_LISTENER ? ASYNC__KIND_TCP
                                                                  : ASYNC__KIND_UNIX);
}
