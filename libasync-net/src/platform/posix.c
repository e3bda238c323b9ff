/* SPDX-License-Identifier: MIT */
/* platform.h on Linux, macOS and the BSDs. macOS cannot set a descriptor's flags as it makes it. */
#include "posix_fifo.h"
#include "posix_transfer.h"
#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <string.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

static int set_non_blocking(async_fd_t fd) {
    int flags = fcntl((int)fd, F_GETFL);
    return flags < 0 || fcntl((int)fd, F_SETFL, flags | O_NONBLOCK) ? async__last_error() : 0;
}

#ifdef F_SETNOSIGPIPE
/* macOS and NetBSD can turn SIGPIPE off for any descriptor. macOS says EINVAL for a socket whose
 * peer has closed, which may still have bytes to read; a send to that relies on MSG_NOSIGNAL. */
static int silence(async_fd_t fd) {
    return fcntl((int)fd, F_SETNOSIGPIPE, 1) && errno != EINVAL ? async__last_error() : 0;
}
#else
static int silence(async_fd_t fd) {
    (void)fd;
    return 0;
}
#endif

static int prepare(async_fd_t fd) {
    int error = silence(fd);
    return error ? error : set_non_blocking(fd);
}

#ifdef __APPLE__
enum { CREATION_FLAGS = 0 };

static int finish_creating(int fd) {
    return fcntl(fd, F_SETFD, FD_CLOEXEC) ? async__last_error() : prepare(fd);
}

/* macOS drops a client for whom it has no descriptor, so this first sees that one is free. */
static int accept_one(int listener) {
    int spare = fcntl(listener, F_DUPFD_CLOEXEC, 0);
    if (spare < 0) return -1;
    close(spare);
    return accept(listener, NULL, NULL);
}
#else
enum { CREATION_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC };

static int finish_creating(int fd) { return silence(fd); }
static int accept_one(int listener) { return accept4(listener, NULL, NULL, CREATION_FLAGS); }
#endif

/* Hands over `count` new descriptors, or closes them. */
static int created(const int *made, int count, async_fd_t *fds) {
    int error = 0;
    for (int i = 0; i < count; i++) {
        fds[i] = made[i];
        if (!error) error = finish_creating(made[i]);
    }
    for (int i = 0; error && i < count; i++) close(made[i]);
    return error;
}

int async__platform_socket(int family, int type, async_fd_t *fd) {
    int made = socket(family, type | CREATION_FLAGS, 0);
    return made < 0 ? async__last_error() : created(&made, 1, fd);
}

int async__platform_socket_pair(async_fd_t fds[2]) {
    int made[2];
    return socketpair(AF_UNIX, SOCK_STREAM | CREATION_FLAGS, 0, made) ? async__last_error()
                                                                      : created(made, 2, fds);
}

bool async__platform_is_clients_error(int number) {
#ifdef ENONET
    if (number == ENONET) return true;
#endif
    return number == ECONNABORTED || number == ECONNRESET || number == EPROTO ||
           number == ENOPROTOOPT || number == ENETDOWN || number == ENETUNREACH ||
           number == EHOSTDOWN || number == EHOSTUNREACH || number == EINTR;
}

int async__platform_accept(async_fd_t listener, async_fd_t *fd) {
    for (;;) {
        int made = accept_one((int)listener);
        if (made < 0 && !async__platform_is_clients_error(errno)) return async__last_error();
        if (made >= 0 && created(&made, 1, fd) == 0) return 0;
    }
}

void async__platform_close(async_fd_t fd) { close((int)fd); }

int async__platform_duplicate(async_fd_t fd, async_fd_t *duplicate) {
    *duplicate = fcntl((int)fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return *duplicate < 0 ? async__last_error() : 0;
}

int async__platform_prepare_socket(async_fd_t fd) { return prepare(fd); }

int async__platform_set_reuse(async_fd_t fd, const async_socket_options_t *options) {
    int error = options->reuse_address ? platform_set_flag(fd, SOL_SOCKET, SO_REUSEADDR, 1) : 0;
    return !error && options->reuse_port ? platform_set_flag(fd, SOL_SOCKET, SO_REUSEPORT, 1)
                                         : error;
}

int async__platform_path_address(const char *path, platform_address_t *address) {
    size_t length = path ? strnlen(path, sizeof address->local.sun_path) : 0;
    if (length == 0) return ASYNC_EINVAL;
    if (length == sizeof address->local.sun_path) return ASYNC_EMSGSIZE;
    *address =
        (platform_address_t){.local = {.sun_family = AF_UNIX}, .size = sizeof address->local};
    memcpy(address->local.sun_path, path, length);
    return 0;
}

int async__platform_interface_number(const char *name, size_t length, uint32_t *number) {
    char terminated[IF_NAMESIZE] = {0};
    if (length >= sizeof terminated) return ASYNC_ENOTFOUND;
    memcpy(terminated, name, length);
    errno = 0;
    *number = if_nametoindex(terminated);
    if (*number) return 0;
    return async__last_error() == ASYNC_EMFILE ? ASYNC_EMFILE : ASYNC_ENOTFOUND;
}

/* Linux's getpeername refuses a connection that has ended, but SO_PEERNAME does not. It takes no
 * more room than the address fills, which is as much as this end's does. */
int async__platform_peer_address(async_fd_t fd, platform_address_t *address) {
    address->size = sizeof address->v6;
    if (getpeername((int)fd, &address->any, &address->size) == 0) return 0;
    /* macOS says EINVAL once both directions are shut. */
    int error = errno == EINVAL ? ASYNC_ENOTCONN : async__last_error();
#ifdef __linux__
    if (error == ASYNC_ENOTCONN && getsockname((int)fd, &address->any, &address->size) == 0 &&
        getsockopt((int)fd, SOL_SOCKET, SO_PEERNAME, &address->any, &address->size) == 0)
        return 0;
#endif
    return error;
}

/* Linux says EAGAIN to a Unix listener's full backlog, where the others refuse. */
int async__platform_connect(async_fd_t fd, const platform_address_t *address) {
    if (connect((int)fd, &address->any, address->size) == 0 || errno == EINPROGRESS ||
        errno == EINTR)
        return 0;
    return async__last_error();
}

__attribute__((noinline)) static int send_vectored(int fd, async_write_t *write) {
    struct iovec parts[PLATFORM_MAX_SLICES];
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = (uint8_t)gather(write, parts)};
    return transferred(sendmsg(fd, &message, MSG_NOSIGNAL), &write->out);
}

int async__platform_send(async_fd_t fd, async_write_t *write) {
    if (write->rest_count > 0) return send_vectored((int)fd, write);
    return transferred(platform_send_slice(fd, write->first), &write->out);
}

static bool is_peer(int fd, const platform_address_t *address) {
    platform_address_t peer = {.size = sizeof peer.v6};
    if (getpeername(fd, &peer.any, &peer.size) || peer.any.sa_family != address->any.sa_family)
        return false;
    if (peer.any.sa_family == AF_INET)
        return peer.v4.sin_port == address->v4.sin_port &&
               peer.v4.sin_addr.s_addr == address->v4.sin_addr.s_addr;
    return peer.v6.sin6_port == address->v6.sin6_port &&
           peer.v6.sin6_scope_id == address->v6.sin6_scope_id &&
           memcmp(&peer.v6.sin6_addr, &address->v6.sin6_addr, sizeof peer.v6.sin6_addr) == 0;
}

/* On macOS and the BSDs a connected socket takes no address, not even its peer's. */
int async__platform_send_to(async_fd_t fd, const async_udp_send_t *datagram,
                            const platform_address_t *to) {
    size_t size = platform_size(datagram->size_);
    if (sendto((int)fd, datagram->data_, size, 0, to->size ? &to->any : NULL, to->size) >= 0)
        return 0;
    if (errno != EISCONN) return async__last_error();
    if (!is_peer((int)fd, to)) return ASYNC_ENOTSUP;
    return send((int)fd, datagram->data_, size, 0) < 0 ? async__last_error() : 0;
}

/* Given no room, the BSDs return at once, with no sender, when no datagram is there. */
int async__platform_receive_from(async_fd_t fd, async_udp_receive_t *receive,
                                 platform_address_t *from) {
    char spare;
    struct iovec part = {receive->buffer_, platform_size(receive->size_)};
    if (receive->size_ == 0) part = (struct iovec){&spare, 1};
    struct msghdr message = {
        .msg_name = &from->any, .msg_namelen = from->size, .msg_iov = &part, .msg_iovlen = 1};
    int error = transferred(recvmsg((int)fd, &message, 0), &receive->out);
    receive->truncated =
        !error && ((message.msg_flags & MSG_TRUNC) || receive->out > receive->size_);
    if (receive->size_ == 0) receive->out = 0;
    return error;
}

/* Whether select says that `entry` is ready. It takes only the lower descriptors. */
static bool is_selected(const platform_pollfd_t *entry) {
    fd_set reads, writes;
    if (entry->fd >= FD_SETSIZE) return false;
    FD_ZERO(&reads);
    FD_ZERO(&writes);
    if (entry->events & POLLIN) FD_SET((unsigned)entry->fd, &reads);
    if (entry->events & POLLOUT) FD_SET((unsigned)entry->fd, &writes);
    return select(entry->fd + 1, &reads, &writes, NULL, &(struct timeval){0}) > 0;
}

/* As poll, with the ends of FIFOs that the system's leaves out. It may return 0 early. A FIFO that
 * select finds ready, and poll afterwards does not, has lost its other end. */
static int poll_with_fifos(platform_pollfd_t *set, size_t count, int timeout_ms) {
    bool any = false;
    for (size_t i = 0; !any && i < count; i++) any = fifo_ends_silently(set[i].fd);
    if (any && (timeout_ms < 0 || timeout_ms > FIFO_CHECK_MS)) timeout_ms = FIFO_CHECK_MS;
    int ready = poll(set, (nfds_t)count, timeout_ms);
    for (size_t i = 0; any && ready >= 0 && i < count; i++) {
        if (set[i].revents || !fifo_ends_silently(set[i].fd) || !is_selected(&set[i])) continue;
        if (poll(&set[i], 1, 0) == 0) set[i].revents = POLLHUP;
        ready += set[i].revents != 0;
    }
    return ready;
}

int async__platform_poll(platform_pollfd_t *set, size_t count, int timeout_ms) {
    int ready = poll_with_fifos(set, count, timeout_ms);
    return ready >= 0 ? ready : errno == EINTR ? 0 : async__last_error();
}
