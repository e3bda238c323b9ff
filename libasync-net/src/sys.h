/* SPDX-License-Identifier: MIT */
/* The calls in which POSIX and Windows differ: sys_posix.c and sys_windows.c. Each returns 0 or one
 * of our errors, and each descriptor that one makes is non-blocking, is not inherited by child
 * processes, and raises no SIGPIPE. */
#ifndef LIBASYNC_SYS_H
#define LIBASYNC_SYS_H

#include "os.h"

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>

typedef SOCKET sys_fd_t;
typedef int sys_size_t;
typedef WSAPOLLFD sys_pollfd_t;
enum { SHUT_WR = SD_SEND, SYS_HAS_UNIX_SOCKETS = 0 };
#else
#include <arpa/inet.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

typedef int sys_fd_t;
typedef size_t sys_size_t;
typedef struct pollfd sys_pollfd_t;
enum { SYS_HAS_UNIX_SOCKETS = 1 };
#endif

/* The most that one call transfers: what every system's count can hold. */
static inline sys_size_t sys_size(size_t size) {
    return (sys_size_t)(size < INT32_MAX ? size : INT32_MAX);
}

/* The most slices that one vectored write takes. */
enum { SYS_MAX_SLICES = 64 };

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
} os_address_t;

int async__sys_socket(int family, int type, async_fd_t *fd);
int async__sys_socket_pair(async_fd_t fds[2]);
int async__sys_accept(async_fd_t listener, async_fd_t *fd);
void async__sys_close(async_fd_t fd);

/* A second descriptor for the same object, whose flags it leaves alone. */
int async__sys_duplicate(async_fd_t fd, async_fd_t *duplicate);

/* Makes someone else's socket non-blocking and free of SIGPIPE. */
int async__sys_prepare_socket(async_fd_t fd);

/* Sets `reuse_address` and `reuse_port`, whose meanings differ between systems. */
int async__sys_set_reuse(async_fd_t fd, const async_socket_options_t *options);

int async__sys_path_address(const char *path, os_address_t *address);

/* Returns 0 if it has connected or started to. */
int async__sys_connect(async_fd_t fd, const os_address_t *address);

/* These set the future's `out`. */
int async__sys_send(async_fd_t fd, async_write_t *write);
int async__sys_receive_from(async_fd_t fd, async_udp_receive_t *receive, os_address_t *from);

/* Returns the number of entries with events, which is 0 after a signal, or an error. */
int async__sys_poll(sys_pollfd_t *set, size_t count, int timeout_ms);

int async__sys_pipe(async_fd_t fds[2]);
int async__sys_prepare_pipe(async_fd_t fd);
int async__sys_pipe_read(async_fd_t fd, async_read_t *future);
int async__sys_pipe_write(async_fd_t fd, async_write_t *write);

/* A doorbell: two descriptors, of which the first polls as readable once the second has been rung,
 * until it is cleared. Ringing is safe in a signal handler. */
int async__sys_bell_open(async_fd_t fds[2]);
void async__sys_bell_ring(async_fd_t fd);
void async__sys_bell_clear(async_fd_t fd);
void async__sys_bell_close(const async_fd_t fds[2]);

static inline int sys_set_flag(async_fd_t fd, int level, int name, int on) {
    return setsockopt((sys_fd_t)fd, level, name, (const void *)&on, sizeof on) ? async__os_error()
                                                                               : 0;
}

static inline int sys_get_option(async_fd_t fd, int name, int *value) {
    socklen_t size = sizeof *value;
    return getsockopt((sys_fd_t)fd, SOL_SOCKET, name, (void *)value, &size) ? async__os_error() : 0;
}

#endif
