/* SPDX-License-Identifier: MIT */
/* Opening a pipe or a terminal a second time, for flags that nobody else sees. */
#ifndef LIBASYNC_POSIX_REOPEN_H
#define LIBASYNC_POSIX_REOPEN_H

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/syscall.h>

/* The C libraries disagree on the type of an ioctl's request. Returns -1 if it is refused. */
static inline int64_t terminal_number(int fd, unsigned long request) {
    unsigned number = 0;
    return syscall(SYS_ioctl, (long)fd, request, &number) == 0 ? (int64_t)number : -1;
}

/* Opening a terminal's master side again would make a new terminal. */
static inline bool name_for_reopening(int fd, mode_t mode, char *name, size_t size) {
    bool terminal = isatty(fd) && terminal_number(fd, TIOCGPTN) < 0;
    return (S_ISFIFO(mode) || terminal) && snprintf(name, size, "/proc/self/fd/%d", fd) > 0;
}

/* /dev/tty and /dev/console stand for different terminals at different times. */
static inline bool is_same_terminal(int fd, int other) {
    int64_t device = terminal_number(fd, TIOCGDEV);
    return device >= 0 && device == terminal_number(other, TIOCGDEV);
}
#else
/* Here /dev/fd only duplicates, so a pipe has no name. Only a master side has a ptsname(). */
static inline bool name_for_reopening(int fd, mode_t mode, char *name, size_t size) {
    return S_ISCHR(mode) && ttyname_r(fd, name, size) == 0 && !ptsname(fd);
}

static inline bool is_same_terminal(int fd, int other) { return tcgetpgrp(fd) == tcgetpgrp(other); }
#endif

/* Returns a non-blocking descriptor above 2, or -1: it may be another user's, for one. */
static inline int reopen_descriptor(int fd, const struct stat *status) {
    char name[128];
    int flags = fcntl(fd, F_GETFL);
    if (flags < 0 || !name_for_reopening(fd, status->st_mode, name, sizeof name)) return -1;
    int opened = open(name, (flags & O_ACCMODE) | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (opened < 0) return -1;
    struct stat now;
    bool same = fstat(opened, &now) == 0 && now.st_dev == status->st_dev &&
                now.st_ino == status->st_ino &&
                (S_ISFIFO(now.st_mode) || is_same_terminal(fd, opened));
    if (same && opened > STDERR_FILENO) return opened;
    int moved = same ? fcntl(opened, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
    close(opened);
    return moved;
}

#endif
