/* SPDX-License-Identifier: MIT */
/* Operations as plain non-blocking system calls. */
#include "native_address.h"
#include <libasync/internal/datagram_io.h>
#include <libasync/signal_set.h>

/* The call is indirect so that a static program with no set links no signal routing. */
static int read_pipe(async__socket_t *pipe, async_read_t *read) {
    if (pipe->pipe.type != PIPE_SIGNAL_SET) return async__platform_pipe_read(pipe, read);
    async_signal_set_t *set = ASYNC_CONTAINER_OF(pipe, async_signal_set_t, socket_);
    return set->take_(set, &read->out);
}

/* A short read has emptied a TCP socket's buffer, which saves the call that would say so. */
static int perform_read(async__socket_t *socket, async__request_t *request) {
    async_read_t *read = request->read;
    if (socket->kind == ASYNC__KIND_PIPE) return read_pipe(socket, read);
    platform_size_t size = platform_size(read->size);
    ptrdiff_t count = recv((platform_fd_t)socket->fd, read->buffer, size, 0);
    if (count < 0) return async__last_error();
    read->out = (size_t)count;
    request->drained =
        count > 0 && (platform_size_t)count < size && socket->kind == ASYNC__KIND_TCP;
    return 0;
}

static int perform_write(async__socket_t *socket, async_write_t *write) {
    return socket->kind == ASYNC__KIND_PIPE ? async__platform_pipe_write(socket, write)
                                            : async__platform_send(socket->fd, write);
}

static int check_ready(const async__socket_t *socket, short events) {
    platform_pollfd_t entry = {.fd = (platform_fd_t)socket->fd, .events = events};
    int count = async__platform_poll(&entry, 1, 0);
    return count < 0 ? count : count == 0 ? ASYNC_EAGAIN : 0;
}

/* The polls before so many accepts cost as much as the one failed accept that they spare. */
enum { LONG_BURST = 8 };

static int perform_accept(async__socket_t *listener, const async__request_t *request) {
    async__listener_state_t *state = &listener->listener;
    bool polls = PLATFORM_POLLS_BEFORE_ACCEPT && request->guess && state->burst < LONG_BURST &&
                 state->last_burst < LONG_BURST;
    async_fd_t fd = -1;
    int error = polls && check_ready(listener, POLLIN) == ASYNC_EAGAIN
                    ? ASYNC_EAGAIN
                    : async__platform_accept(listener->fd, &fd);
    if (error == ASYNC_EAGAIN && state->burst > 0)
        *state = (async__listener_state_t){.last_burst = state->burst};
    if (error) return error;
    if (state->burst < LONG_BURST) state->burst++;
    async__native_open_accepted(request->accepted, listener, fd);
    return 0;
}

static int perform_receive(async__socket_t *socket, async_udp_receive_t *receive) {
    platform_address_t from = {.size = sizeof from.v6};
    int error = async__platform_receive_from(socket->fd, receive, &from);
    return error ? error : address_from_native(&from, &receive->from);
}

static int perform_send(async__socket_t *socket, const async_udp_send_t *send) {
    platform_address_t to = {0};
    if (send->to_.family != ASYNC_NO_FAMILY && destination_to_native(socket, &send->to_, &to))
        return ASYNC_EINVAL;
    return async__platform_send_to(socket->fd, send, &to);
}

static const async__datagram_calls_t datagram_calls = {
    .receive = perform_receive,
    .send = perform_send,
#ifdef __linux__
    .fill = async__platform_fill_buffers,
    .send_some = async__platform_send_some,
#endif
};

/* macOS and Windows report a half-close as POLLHUP. Where nothing does, it shows only as an end of
 * stream with no byte before it. POLLERR is a pipe's lost reader, but may be a socket's queue of
 * errors, which ends nothing. */
static int perform_hangup(const async__socket_t *socket, async__request_t *request) {
    bool pipe = socket->kind == ASYNC__KIND_PIPE;
    platform_pollfd_t entry = {.fd = (platform_fd_t)socket->fd,
                               .events = POLLIN | PLATFORM_POLLRDHUP};
    if (pipe && !async__platform_pipe_has_peer(socket)) return ASYNC_ENOTSUP;
    int count = async__platform_poll(&entry, 1, 0);
    if (count < 0) return count;
    if (entry.revents & (POLLHUP | PLATFORM_POLLRDHUP | (pipe ? POLLERR : 0))) return 0;
    if (entry.revents & POLLNVAL) return ASYNC_ENOTSUP;
    request->unread = entry.revents & POLLIN;
    if (PLATFORM_AWAITS_HANGUP || pipe || !entry.revents) return ASYNC_EAGAIN;
    char byte;
    ptrdiff_t peeked = recv(entry.fd, &byte, 1, MSG_PEEK);
    return peeked > 0 || (peeked < 0 && async__last_error() == ASYNC_EAGAIN) ? ASYNC_EAGAIN : 0;
}

/* Trusts no event: it asks whether the connect has ended, and then how. */
static int perform_connect(const async__socket_t *socket) {
    int number = 0;
    int error = check_ready(socket, POLLOUT);
    if (!error) error = platform_get_option(socket->fd, SO_ERROR, &number);
    return error ? error : async__error_from_system(number);
}

static int perform_shutdown(const async__socket_t *socket) {
    if (socket->kind == ASYNC__KIND_PIPE) return ASYNC_ENOTSUP;
    return shutdown((platform_fd_t)socket->fd, SHUT_WR) ? async__last_error() : 0;
}

int async__native_perform(async__socket_t *socket, async__request_t *request) {
    switch (request->operation) {
    case ASYNC__OP_READ: return perform_read(socket, request);
    case ASYNC__OP_ACCEPT: return perform_accept(socket, request);
    case ASYNC__OP_RECEIVE:
    case ASYNC__OP_RECEIVE_MANY:
    case ASYNC__OP_SEND:
    case ASYNC__OP_SEND_MANY: return async__datagram_perform(socket, request, &datagram_calls);
    case ASYNC__OP_READABLE: return check_ready(socket, POLLIN);
    case ASYNC__OP_HANGUP: return perform_hangup(socket, request);
    case ASYNC__OP_WRITE: return perform_write(socket, request->write);
    case ASYNC__OP_WRITABLE: return check_ready(socket, POLLOUT);
    case ASYNC__OP_CONNECT: return perform_connect(socket);
    case ASYNC__OP_SHUTDOWN: return perform_shutdown(socket);
    case ASYNC__OP_SEND_FILE: return async__platform_send_file(socket->fd, request->part);
    }
    return ASYNC_ENOTSUP;
}
