/* SPDX-License-Identifier: MIT */
/* The calls in which POSIX and Windows differ: posix.c and windows.c. Each returns 0 or one
 * of our errors, and each descriptor that one makes is non-blocking, is not inherited by child
 * processes, and raises no SIGPIPE. */
#ifndef LIBASYNC_PLATFORM_H
#define LIBASYNC_PLATFORM_H

#include <libasync/internal/backend.h>
#include <libasync/internal/system_error.h>

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>

typedef SOCKET platform_fd_t;
typedef int platform_size_t;
typedef WSAPOLLFD platform_pollfd_t;
enum { SHUT_WR = SD_SEND, PLATFORM_HAS_UNIX_SOCKETS = 0 };
#else
#include <arpa/inet.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

typedef int platform_fd_t;
typedef size_t platform_size_t;
typedef struct pollfd platform_pollfd_t;
enum { PLATFORM_HAS_UNIX_SOCKETS = 1 };
#endif

/* The event of a peer's half-close, or 0. Linux's alone can be waited for on a pipe too. */
#if defined(__linux__)
enum { PLATFORM_POLLRDHUP = POLLRDHUP, PLATFORM_AWAITS_HANGUP = 1 };
#elif defined(__FreeBSD__) && defined(POLLRDHUP)
enum { PLATFORM_POLLRDHUP = POLLRDHUP, PLATFORM_AWAITS_HANGUP = 0 };
#else
enum { PLATFORM_POLLRDHUP = 0, PLATFORM_AWAITS_HANGUP = 0 };
#endif

/* Linux's accept makes a socket before it looks for a client, which costs many times a poll. */
#ifdef __linux__
enum { PLATFORM_POLLS_BEFORE_ACCEPT = 1 };
#else
enum { PLATFORM_POLLS_BEFORE_ACCEPT = 0 };
#endif

/* The most that one call is asked to transfer. Linux lowers a large size itself; others refuse it.
 */
static inline platform_size_t platform_size(size_t size) {
#if defined(__linux__) && SIZE_MAX > UINT32_MAX
    return size;
#else
    return (platform_size_t)(size < INT32_MAX ? size : INT32_MAX);
#endif
}

/* The most slices that one vectored write takes. */
enum { PLATFORM_MAX_SLICES = 64 };

typedef struct {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
#ifndef _WIN32
        struct sockaddr_un local;
#endif
    };
    socklen_t size;
} platform_address_t;

int async__platform_socket(int family, int type, async_fd_t *fd);
int async__platform_socket_pair(async_fd_t fds[2]);
int async__platform_accept(async_fd_t listener, async_fd_t *fd);
void async__platform_close(async_fd_t fd);

/* Whether a failed accept's system error was the client's, so that the next one should be tried. */
bool async__platform_is_clients_error(int number);

/* A second descriptor for the same object, whose flags it leaves alone. */
int async__platform_duplicate(async_fd_t fd, async_fd_t *duplicate);

/* Makes someone else's socket non-blocking and free of SIGPIPE. */
int async__platform_prepare_socket(async_fd_t fd);

/* Sets `reuse_address` and `reuse_port`, whose meanings differ between systems. */
int async__platform_set_reuse(async_fd_t fd, const async_socket_options_t *options);

int async__platform_path_address(const char *path, platform_address_t *address);

/* The number of the network interface whose name is the `length` bytes at `name`. */
int async__platform_interface_number(const char *name, size_t length, uint32_t *number);

/* The peer's address, even after a reset where the system still has it. */
int async__platform_peer_address(async_fd_t fd, platform_address_t *address);

/* Returns 0 if it has connected or started to, and ASYNC_EAGAIN if a Unix listener has no room. No
 * event follows that. */
int async__platform_connect(async_fd_t fd, const platform_address_t *address);

/* These set the future's `out`. */
int async__platform_send(async_fd_t fd, async_write_t *write);
int async__platform_send_file(async_fd_t fd, async__file_part_t *part);
int async__platform_receive_from(async_fd_t fd, async_udp_receive_t *receive,
                                 platform_address_t *from);

/* Sends one datagram: to the connected peer if `to` has no size. */
int async__platform_send_to(async_fd_t fd, const async_udp_send_t *datagram,
                            const platform_address_t *to);

/* Only on Linux: the `fill` and `send_some` of an async__datagram_calls_t. */
int async__platform_fill_buffers(async__socket_t *udp, size_t count, bool *drained);
int async__platform_send_some(async__socket_t *udp, async_udp_send_many_t *send);

/* Returns the number of entries with events, which may be 0 before the timeout, or an error. */
int async__platform_poll(platform_pollfd_t *set, size_t count, int timeout_ms);

int async__platform_pipe(async_fd_t fds[2]);

/* The `type` of an async__pipe_state_t. A read of a wake-up pipe empties it, and one of a signal
 * set's takes a signal instead of bytes. */
enum { PIPE_PLAIN, PIPE_FIFO, PIPE_DEVICE, PIPE_WAKEUP, PIPE_SIGNAL_SET };

/* Its `shared`: the flags are ours alone; or we keep it non-blocking until the close; or only for
 * the length of each call; or it is a socket, and each call asks not to block. */
enum { SHARED_NOT, SHARED_ADOPTED, SHARED_BORROWED, SHARED_SOCKET };

/* Gives a new descriptor for what `fd` refers to, and leaves the flags of `fd` alone. */
int async__platform_borrow_pipe(async_fd_t fd, async_fd_t *own, async__pipe_state_t *state);

/* Makes someone else's descriptor ready for the calls below. After an error it is unchanged. */
int async__platform_adopt_pipe(async_fd_t fd, async__pipe_state_t *state);
int async__platform_pipe_read(async__socket_t *pipe, async_read_t *future);
int async__platform_pipe_write(async__socket_t *pipe, async_write_t *write);
void async__platform_pipe_close(async__socket_t *pipe);

/* Whether it has another end that could hang up, as a file has not. */
bool async__platform_pipe_has_peer(const async__socket_t *pipe);

/* Keeps an adopted descriptor from the programs that we start, unless it is a standard one. */
void async__platform_keep_private(async_fd_t fd);

/* Opens on the null device those of descriptors 0 to 2 that are closed. Children inherit them. */
int async__platform_open_standard_descriptors(void);

/* A wake-up pipe: two descriptors, of which the first polls as readable from a send on the second
 * until it is cleared. A send is safe in a signal handler. */
int async__wakeup_open(async_fd_t fds[2]);
void async__wakeup_send(async_fd_t fd);
void async__wakeup_clear(async_fd_t fd);
void async__wakeup_close(const async_fd_t fds[2]);

/* async__platform_send() of one slice, in line. It returns the count, or -1 with the system's
 * error. */
static inline ptrdiff_t platform_send_slice(async_fd_t fd, async_slice_t slice) {
#ifdef _WIN32
    return send((platform_fd_t)fd, slice.data, platform_size(slice.size), 0);
#else
    return send((platform_fd_t)fd, slice.data, platform_size(slice.size), MSG_NOSIGNAL);
#endif
}

static inline int platform_set_flag(async_fd_t fd, int level, int name, int on) {
    return setsockopt((platform_fd_t)fd, level, name, (const void *)&on, sizeof on)
               ? async__last_error()
               : 0;
}

static inline int platform_get_option(async_fd_t fd, int name, int *value) {
    socklen_t size = sizeof *value;
    return getsockopt((platform_fd_t)fd, SOL_SOCKET, name, (void *)value, &size)
               ? async__last_error()
               : 0;
}

#endif
