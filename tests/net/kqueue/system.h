/* SPDX-License-Identifier: MIT */
/* The system that the double plays, and its calls other than kqueue's: see system.c. */
#ifndef TESTS_KQUEUE_SYSTEM_H
#define TESTS_KQUEUE_SYSTEM_H

#include <poll.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/stat.h>

typedef enum { DOUBLE_GENERIC, DOUBLE_MACOS, DOUBLE_NETBSD, DOUBLE_OPENBSD } double_system_t;

/* Set it only while no other thread calls the double. */
extern double_system_t double_system;

enum { DOUBLE_SETNOSIGPIPE = 7300, DOUBLE_GETNOSIGPIPE };

/* Whether `fd` is a named FIFO on macOS. */
bool double_hides_end(int fd);

int double_accept(int listener, struct sockaddr *address, socklen_t *size);
int double_fcntl(int fd, int command, ...);
int double_fstat(int fd, struct stat *status);
int double_poll(struct pollfd *set, nfds_t count, int timeout_ms);
ssize_t double_recvmsg(int fd, struct msghdr *message, int flags);
ssize_t double_sendto(int fd, const void *data, size_t size, int flags, const struct sockaddr *to,
                      socklen_t to_size);
int double_setsockopt(int fd, int level, int name, const void *value, socklen_t size);
ssize_t double_writev(int fd, const struct iovec *parts, int count);

#endif
