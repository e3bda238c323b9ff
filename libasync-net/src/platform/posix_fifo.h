/* SPDX-License-Identifier: MIT */
/* On macOS neither kqueue nor poll tells that the other end of a named FIFO has closed. Only
 * select, a read and a write do, so whoever waits on one has to look again now and then. */
#ifndef LIBASYNC_POSIX_FIFO_H
#define LIBASYNC_POSIX_FIFO_H

#include <stdbool.h>
#include <sys/stat.h>

enum { FIFO_CHECK_MS = 50 };

/* An unnamed pipe, which does report its end, is on no device. */
static inline bool fifo_ends_silently(int fd) {
#ifdef __APPLE__
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode) && status.st_dev != 0;
#else
    (void)fd;
    return false;
#endif
}

#endif
