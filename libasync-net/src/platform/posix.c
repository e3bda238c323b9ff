/* SPDX-License-Identifier: MIT */
/* platform.h on Linux, macOS and the BSDs. macOS cannot set a descriptor's flags as it makes it. */
#include "posix_transfer.h"
#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

static int set_non_blocking(async_fd_t fd) {
    int flags = fcntl((int)fd, F_GETFL);
    return flags < 0 || fcntl((int)fd, F_SETFL, flags | O_NONBLOCK) ? async__last_error() : 0;
}

#ifdef F_SETNOSIGPIPE
/* macOS and NetBSD can turn SIGPIPE off for any descriptor. */
static int silence(async_fd_t fd) {
    return fcntl((int)fd, F_SETNOSIGPIPE, 1) ? async__last_error() : 0;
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
enum { CREATION_FLAGS = 0, SEND_FLAGS = 0 };

static int finish_creating(int fd) {
    return fcntl(fd, F_SETFD, FD_CLOEXEC) ? async__last_error() : prepare(fd);
}

static int accept_one(int listener) { return accept(listener, NULL, NULL); }
#else
enum { CREATION_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC, SEND_FLAGS = MSG_NOSIGNAL };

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
    *duplicate = fcntl((int)fd, F_DUPFD_CLOEXEC, 0);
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
    return transferred(sendmsg(fd, &message, SEND_FLAGS), &write->out);
}

int async__platform_send(async_fd_t fd, async_write_t *write) {
    if (write->rest_count > 0) return send_vectored((int)fd, write);
    return transferred(
        send((int)fd, write->first.data, platform_size(write->first.size), SEND_FLAGS),
        &write->out);
}

int async__platform_receive_from(async_fd_t fd, async_udp_receive_t *receive,
                                 platform_address_t *from) {
    struct iovec part = {receive->buffer_, platform_size(receive->size_)};
    struct msghdr message = {
        .msg_name = &from->any, .msg_namelen = from->size, .msg_iov = &part, .msg_iovlen = 1};
    int error = transferred(recvmsg((int)fd, &message, 0), &receive->out);
    receive->truncated = !error && (message.msg_flags & MSG_TRUNC);
    return error;
}

int async__platform_poll(platform_pollfd_t *set, size_t count, int timeout_ms) {
    int ready = poll(set, (nfds_t)count, timeout_ms);
    return ready >= 0 ? ready : errno == EINTR ? 0 : async__last_error();
}
