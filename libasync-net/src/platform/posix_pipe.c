/* SPDX-License-Identifier: MIT */
/* The pipes and wake-ups of platform.h on Linux, macOS and the BSDs. */
#include "posix_transfer.h"
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef F_SETNOSIGPIPE
/* Each descriptor has had SIGPIPE turned off, but for a socket whose peer had closed by then. */
static ssize_t write_quietly(int fd, const struct iovec *parts, int count) {
    struct msghdr message = {.msg_iov = (struct iovec *)parts, .msg_iovlen = (uint8_t)count};
    ssize_t sent = sendmsg(fd, &message, MSG_NOSIGNAL);
    return sent < 0 && errno == ENOTSOCK ? writev(fd, parts, count) : sent;
}
#else
static bool sigpipe_is_pending(void) {
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE);
}

/* A pipe takes no MSG_NOSIGNAL, so the signal is blocked, and consumed if this write raised it.
 * OpenBSD has no sigtimedwait. */
static ssize_t write_quietly(int fd, const struct iovec *parts, int count) {
    sigset_t sigpipe, previous;
    sigemptyset(&sigpipe);
    sigaddset(&sigpipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &sigpipe, &previous);
    bool already = sigismember(&previous, SIGPIPE) && sigpipe_is_pending();
    ssize_t written = writev(fd, parts, count);
    int number = errno;
    if (written < 0 && number == EPIPE && !already && sigpipe_is_pending())
        sigwait(&sigpipe, &(int){0});
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    errno = number;
    return written;
}
#endif

#ifdef __APPLE__
static int make_pipe(int fds[2]) {
    return pipe(fds) || fcntl(fds[0], F_SETFD, FD_CLOEXEC) || fcntl(fds[1], F_SETFD, FD_CLOEXEC);
}
#else
static int make_pipe(int fds[2]) { return pipe2(fds, O_NONBLOCK | O_CLOEXEC); }
#endif

int async__platform_pipe(async_fd_t fds[2]) {
    int made[2];
    if (make_pipe(made)) return async__last_error();
    fds[0] = made[0];
    fds[1] = made[1];
    int error = 0;
#ifdef F_SETNOSIGPIPE
    for (int i = 0; !error && i < 2; i++) error = async__platform_prepare_socket(fds[i]);
#endif
    if (error) async__wakeup_close(fds);
    return error;
}

int async__platform_prepare_pipe(async_fd_t fd) {
    struct stat status;
    if (fstat((int)fd, &status)) return async__last_error();
    if (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) return ASYNC_EINVAL;
    return async__platform_prepare_socket(fd);
}

int async__platform_pipe_read(async_fd_t fd, async_read_t *future) {
    return transferred(read((int)fd, future->buffer, platform_size(future->size)), &future->out);
}

int async__platform_pipe_write(async_fd_t fd, async_write_t *write) {
    struct iovec parts[PLATFORM_MAX_SLICES];
    return transferred(write_quietly((int)fd, parts, gather(write, parts)), &write->out);
}

int async__wakeup_open(async_fd_t fds[2]) { return async__platform_pipe(fds); }

/* A full pipe is readable already. */
void async__wakeup_send(async_fd_t fd) {
    int number = errno;
    if (write((int)fd, "", 1) < 0) errno = number;
}

void async__wakeup_clear(async_fd_t fd) {
    char bytes[64];
    while (read((int)fd, bytes, sizeof bytes) == (ssize_t)sizeof bytes) {
    }
}

void async__wakeup_close(const async_fd_t fds[2]) {
    close((int)fds[0]);
    close((int)fds[1]);
}
