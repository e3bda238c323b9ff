/* SPDX-License-Identifier: MIT */
/* Linux's calls with the quirks of `double_system`, for sources that interpose.h precedes:
 *
 * - All: a connected datagram socket takes no address (EISCONN). A receive with no room returns 0,
 *   with no sender, when no datagram is there.
 * - macOS: F_SETNOSIGPIPE is EINVAL on a socket that is shut both ways. An accept that finds no
 * free descriptor drops the client. An unnamed pipe is on device 0. poll does not report that the
 * other end of a named FIFO has closed.
 * - OpenBSD: IPV6_V6ONLY cannot be turned off (EINVAL).
 *
 * F_SETNOSIGPIPE is not remembered: a writev raises SIGPIPE on any socket, and on nothing else. The
 * names in parentheses are Linux's own calls.
 */
#include "system.h"
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { PIPE_FILE_SYSTEM = 0x50495045 };

double_system_t double_system;

static int refuse(int number) {
    errno = number;
    return -1;
}

static bool is_socket(int fd) {
    struct stat status;
    return (fstat)(fd, &status) == 0 && S_ISSOCK(status.st_mode);
}

int double_fstat(int fd, struct stat *status) {
    struct statfs system;
    if ((fstat)(fd, status)) return -1;
    if (double_system == DOUBLE_MACOS && !fstatfs(fd, &system) && system.f_type == PIPE_FILE_SYSTEM)
        status->st_dev = 0;
    return 0;
}

bool double_hides_end(int fd) {
    struct stat status;
    return double_system == DOUBLE_MACOS && double_fstat(fd, &status) == 0 &&
           S_ISFIFO(status.st_mode) && status.st_dev != 0;
}

/* The end of a FIFO still ends the wait, but with no event. */
int double_poll(struct pollfd *set, nfds_t count, int timeout_ms) {
    int ready = (poll)(set, count, timeout_ms);
    for (nfds_t i = 0; ready > 0 && i < count; i++) {
        /* macOS reports a half-close, but only to one who asks about reading. */
        struct pollfd end = {.fd = set[i].fd, .events = POLLRDHUP};
        if (double_system == DOUBLE_MACOS && (set[i].revents & POLLIN) && (poll)(&end, 1, 0) == 1 &&
            (end.revents & POLLRDHUP))
            set[i].revents |= POLLHUP;
        if (!set[i].revents || !double_hides_end(set[i].fd)) continue;
        set[i].revents &= POLLIN | POLLOUT;
        ready -= !set[i].revents;
    }
    return ready;
}

/* Linux marks a socket that was never connected as hung up too, but not as shut for reading. */
static bool is_shut(int fd) {
    struct pollfd entry = {.fd = fd, .events = POLLRDHUP};
    return is_socket(fd) && (poll)(&entry, 1, 0) == 1 && (entry.revents & POLLHUP) &&
           (entry.revents & POLLRDHUP);
}

/* The library's commands take an int or nothing. */
int double_fcntl(int fd, int command, ...) {
    if (command == DOUBLE_SETNOSIGPIPE) return is_shut(fd) ? refuse(EINVAL) : 0;
    if (command == DOUBLE_GETNOSIGPIPE) return 0;
    if (command == F_GETFL || command == F_GETFD) return (fcntl)(fd, command);
    va_list arguments;
    va_start(arguments, command);
    int value = va_arg(arguments, int);
    va_end(arguments);
    return (fcntl)(fd, command, value);
}

int double_accept(int listener, struct sockaddr *address, socklen_t *size) {
    struct rlimit limit;
    int made = (accept)(listener, address, size);
    if (made >= 0 || errno != EMFILE || double_system != DOUBLE_MACOS) return made;
    if (getrlimit(RLIMIT_NOFILE, &limit)) return -1;
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    made = (accept)(listener, NULL, NULL);
    if (made >= 0) close(made);
    setrlimit(RLIMIT_NOFILE, &limit);
    return refuse(made < 0 ? EAGAIN : EMFILE);
}

ssize_t double_recvmsg(int fd, struct msghdr *message, int flags) {
    ssize_t count = (recvmsg)(fd, message, flags);
    if (count >= 0 || errno != EAGAIN || double_system == DOUBLE_GENERIC) return count;
    if (message->msg_iovlen != 1 || message->msg_iov[0].iov_len > 0) return count;
    message->msg_namelen = 0;
    message->msg_flags = 0;
    return 0;
}

ssize_t double_sendto(int fd, const void *data, size_t size, int flags, const struct sockaddr *to,
                      socklen_t to_size) {
    struct sockaddr_storage peer;
    if (to && double_system != DOUBLE_GENERIC &&
        getpeername(fd, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) == 0)
        return refuse(EISCONN);
    return (sendto)(fd, data, size, flags, to, to_size);
}

int double_setsockopt(int fd, int level, int name, const void *value, socklen_t size) {
    if (double_system == DOUBLE_OPENBSD && level == IPPROTO_IPV6 && name == IPV6_V6ONLY &&
        *(const int *)value == 0)
        return refuse(EINVAL);
    return (setsockopt)(fd, level, name, value, size);
}

ssize_t double_writev(int fd, const struct iovec *parts, int count) {
    struct sigaction previous;
    if (is_socket(fd)) return (writev)(fd, parts, count);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, &previous);
    ssize_t written = (writev)(fd, parts, count);
    sigaction(SIGPIPE, &previous, NULL);
    return written;
}
