/* SPDX-License-Identifier: MIT */
/* The pipes and wake-ups of platform.h on Linux, macOS and the BSDs.
 *
 * O_NONBLOCK belongs to an open file description, which an adopted descriptor may share with other
 * pipes of ours, the shell and other programs. Whoever sets it clears it on closing, and any of
 * them may do so first. So each transfer checks the flag, and sets it again if need be. A lock,
 * chosen by the inode, keeps our own closes from coming between that check and the transfer.
 *
 * A borrowed descriptor has the flag only during a transfer, and only if posix_reopen.h cannot give
 * us a description of our own. */
#include "posix_reopen.h"
#include "posix_sigpipe.h"
#include "posix_transfer.h"
#include <errno.h>
#include <fcntl.h>
#include <libasync/internal/port.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

static ssize_t send_parts(int fd, const struct iovec *parts, int count, int flags) {
    struct msghdr message = {.msg_iov = (struct iovec *)parts, .msg_iovlen = (uint8_t)count};
    return sendmsg(fd, &message, flags | MSG_NOSIGNAL);
}

#ifdef F_SETNOSIGPIPE
/* Each descriptor has had SIGPIPE turned off, but for a borrowed one, and for a socket whose peer
 * had closed by then. */
static ssize_t write_quietly(int fd, const struct iovec *parts, int count,
                             const async__pipe_state_t *state) {
    ssize_t sent = send_parts(fd, parts, count, 0);
    if (sent >= 0 || errno != ENOTSOCK) return sent;
    bool loud = state->shared == SHARED_BORROWED && fcntl(fd, F_GETNOSIGPIPE) == 0;
    if (loud) (void)fcntl(fd, F_SETNOSIGPIPE, 1);
    sent = writev(fd, parts, count);
    int number = errno;
    if (loud) (void)fcntl(fd, F_SETNOSIGPIPE, 0);
    errno = number;
    return sent;
}
#else
static ssize_t write_quietly(int fd, const struct iovec *parts, int count,
                             const async__pipe_state_t *state) {
    (void)state;
    held_sigpipe_t held;
    hold_sigpipe(&held);
    ssize_t written = writev(fd, parts, count);
    release_sigpipe(&held, written < 0 && errno == EPIPE);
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

enum { LOCK_COUNT = 61 };

static async__lock_t flag_locks[LOCK_COUNT];

static void free_flag_locks(void) {
    for (size_t i = 0; i < LOCK_COUNT; i++) async__unlock(&flag_locks[i]);
}

/* A forked child has none of the threads that held a lock. */
__attribute__((constructor)) static void hook_forks(void) {
    (void)pthread_atfork(NULL, NULL, free_flag_locks);
}

/* Under the descriptor's lock. */
static int stop_blocking(int fd, async__pipe_state_t *state) {
    int flags = fcntl(fd, F_GETFL);
    if (flags < 0) return async__last_error();
    if (flags & O_NONBLOCK) return 0;
    /* Some systems say ENODEV or ENOTTY for a device that never blocks, such as /dev/null. */
    if (fcntl(fd, F_SETFL, flags | O_NONBLOCK))
        return errno == ENODEV || errno == ENOTTY ? 0 : async__last_error();
    state->made_nonblocking = true;
    return 0;
}

/* Under the descriptor's lock. */
static void resume_blocking(int fd, async__pipe_state_t *state) {
    int flags = state->made_nonblocking ? fcntl(fd, F_GETFL) : -1;
    if (flags >= 0) (void)fcntl(fd, F_SETFL, flags & ~O_NONBLOCK);
    state->made_nonblocking = false;
}

/* Each call is followed by end_use(), whatever it returns. */
static int begin_use(int fd, async__pipe_state_t *state) {
    if (state->shared == SHARED_NOT) return 0;
    async__lock(&flag_locks[state->lock]);
    return stop_blocking(fd, state);
}

static void end_use(int fd, async__pipe_state_t *state) {
    if (state->shared == SHARED_BORROWED) resume_blocking(fd, state);
    if (state->shared != SHARED_NOT) async__unlock(&flag_locks[state->lock]);
}

void async__platform_keep_private(async_fd_t fd) {
    if (fd > STDERR_FILENO) (void)fcntl((int)fd, F_SETFD, FD_CLOEXEC);
}

static int describe(int fd, struct stat *status, async__pipe_state_t *state) {
    if (fstat(fd, status)) return async__last_error();
    mode_t mode = status->st_mode;
    if (S_ISDIR(mode)) return ASYNC_EINVAL;
    *state = (async__pipe_state_t){.type = S_ISFIFO(mode)  ? PIPE_FIFO
                                           : S_ISCHR(mode) ? PIPE_DEVICE
                                                           : PIPE_PLAIN,
                                   .lock = (uint8_t)(status->st_ino % LOCK_COUNT),
                                   .shared = S_ISREG(mode) || S_ISBLK(mode) ? SHARED_NOT
                                                                            : SHARED_ADOPTED};
    return 0;
}

int async__platform_adopt_pipe(async_fd_t fd, async__pipe_state_t *state) {
    struct stat status;
    int error = describe((int)fd, &status, state);
    if (error) return error;
    error = begin_use((int)fd, state);
    end_use((int)fd, state);
    if (error) return error;
#ifdef F_SETNOSIGPIPE
    /* macOS refuses this for a socket whose peer has closed, which may still have data for us. */
    (void)fcntl((int)fd, F_SETNOSIGPIPE, 1);
#endif
    async__platform_keep_private(fd);
    return 0;
}

void async__platform_pipe_close(async__socket_t *pipe) {
    int fd = (int)pipe->fd;
    if (pipe->pipe.made_nonblocking) {
        async__lock(&flag_locks[pipe->pipe.lock]);
        resume_blocking(fd, &pipe->pipe);
        async__unlock(&flag_locks[pipe->pipe.lock]);
    }
    close(fd);
}

static int events_now(int fd) {
    struct pollfd entry = {.fd = fd, .events = POLLIN};
    while (poll(&entry, 1, 0) < 0)
        if (errno != EINTR) return POLLERR;
    return entry.revents;
}

/* macOS lets a send block in spite of MSG_DONTWAIT. */
#ifdef __APPLE__
enum { SOCKET_SHARING = SHARED_BORROWED };
#else
enum { SOCKET_SHARING = SHARED_SOCKET };
#endif

int async__platform_borrow_pipe(async_fd_t fd, async_fd_t *own, async__pipe_state_t *state) {
    struct stat status;
    int error = describe((int)fd, &status, state);
    if (error) return error;
    *own = reopen_descriptor((int)fd, &status);
    if (*own >= 0) {
        state->shared = SHARED_NOT;
        /* The new description would wait for a first writer, who has been and gone. */
        if (state->type == PIPE_FIFO && (events_now((int)fd) & POLLHUP)) state->type = PIPE_PLAIN;
        return 0;
    }
    state->shared = S_ISSOCK(status.st_mode) ? (uint8_t)SOCKET_SHARING : (uint8_t)SHARED_BORROWED;
    *own = fcntl((int)fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return *own < 0 ? async__last_error() : 0;
}

/* A FIFO reads as ended before its first writer too. Linux reports a hang-up only once a writer has
 * left, and an event follows whatever else changes. Other systems cannot be relied on to tell. */
static bool awaits_writer(const async__socket_t *pipe) {
#ifdef __linux__
    if (pipe->pipe.type != PIPE_FIFO) return false;
    int events = events_now((int)pipe->fd);
    return events == 0 || (events & POLLIN);
#else
    (void)pipe;
    return false;
#endif
}

/* A terminal says EIO for other reasons too, as to a read from the background. */
static bool has_hung_up(const async__socket_t *pipe) {
    return pipe->pipe.type == PIPE_DEVICE && (events_now((int)pipe->fd) & POLLHUP);
}

bool async__platform_pipe_has_peer(const async__socket_t *pipe) {
    struct stat status;
    if (pipe->pipe.type == PIPE_DEVICE) return isatty((int)pipe->fd) || has_hung_up(pipe);
    return fstat((int)pipe->fd, &status) || !(S_ISREG(status.st_mode) || S_ISBLK(status.st_mode));
}

int async__platform_pipe_read(async__socket_t *pipe, async_read_t *future) {
    int fd = (int)pipe->fd;
    if (pipe->pipe.shared == SHARED_SOCKET)
        return transferred(recv(fd, future->buffer, platform_size(future->size), MSG_DONTWAIT),
                           &future->out);
    int error = begin_use(fd, &pipe->pipe);
    if (!error)
        error = transferred(read(fd, future->buffer, platform_size(future->size)), &future->out);
    end_use(fd, &pipe->pipe);
    if (error == ASYNC_EOS(EIO) && has_hung_up(pipe)) {
        future->out = 0;
        return 0;
    }
    if (error) return error;
    if (pipe->pipe.type == PIPE_WAKEUP && future->out == future->size) async__wakeup_clear(fd);
    return future->out == 0 && future->size > 0 && awaits_writer(pipe) ? ASYNC_EAGAIN : 0;
}

/* A terminal's master side takes bytes after a hang-up until it is full, and stays so. */
int async__platform_pipe_write(async__socket_t *pipe, async_write_t *write) {
    struct iovec parts[PLATFORM_MAX_SLICES];
    int fd = (int)pipe->fd;
    int count = gather(write, parts);
    if (pipe->pipe.shared == SHARED_SOCKET)
        return transferred(send_parts(fd, parts, count, MSG_DONTWAIT), &write->out);
    int error = begin_use(fd, &pipe->pipe);
    if (!error) error = transferred(write_quietly(fd, parts, count, &pipe->pipe), &write->out);
    end_use(fd, &pipe->pipe);
    bool stuck = error == ASYNC_EAGAIN || error == ASYNC_EOS(EIO);
    return stuck && has_hung_up(pipe) ? ASYNC_EPIPE : error;
}

/* An open takes the lowest free number. It gives a higher one only if another thread came first. */
int async__platform_open_standard_descriptors(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) >= 0) continue;
        int opened = open("/dev/null", O_RDWR);
        if (opened < 0) return async__last_error();
        if (opened > STDERR_FILENO) close(opened);
    }
    return 0;
}

int async__wakeup_open(async_fd_t fds[2]) { return async__platform_pipe(fds); }

/* A full pipe is readable already. */
void async__wakeup_send(async_fd_t fd) {
    int number = errno;
    if (write((int)fd, "", 1) < 0) errno = number;
}

void async__wakeup_clear(async_fd_t fd) {
    char bytes[512];
    while (read((int)fd, bytes, sizeof bytes) == (ssize_t)sizeof bytes) {
    }
}

void async__wakeup_close(const async_fd_t fds[2]) {
    close((int)fds[0]);
    close((int)fds[1]);
}
