/* SPDX-License-Identifier: MIT */
/* system.h on Linux. */
#ifndef LIBASYNC_OS_PROCESS_SYSTEM_LINUX_H
#define LIBASYNC_OS_PROCESS_SYSTEM_LINUX_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

#define SPAWN_FLAGS 0
#define SPAWN_ADD_CHDIR posix_spawn_file_actions_addchdir_np
#define SPAWN_ENVIRONMENT environ

static inline int open_exit_descriptor(pid_t id) {
#ifdef SYS_pidfd_open
    return (int)syscall(SYS_pidfd_open, id, 0);
#else
    (void)id;
    return -1;
#endif
}

/* A pidfd cannot mistake a later child for one that someone else reaped. Linux 5.3 has pidfds but
 * cannot wait for them, and older C libraries lack the name P_PIDFD. */
static inline int wait_for(pid_t id, int exit_fd, siginfo_t *info, int flags) {
    const int by_pidfd = 3;
    if (exit_fd >= 0) {
        int result = waitid((idtype_t)by_pidfd, (id_t)exit_fd, info, flags);
        if (result == 0 || errno != EINVAL) return result;
    }
    return waitid(P_PID, (id_t)id, info, flags);
}

/* The entries of a folder of /proc that are numbers. opendir() would allocate. */
typedef struct {
    int fd;
    long size, offset;
    char records[2048];
} numbers_t;

static inline bool numbers_open(numbers_t *numbers, const char *path) {
    *numbers = (numbers_t){.fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    return numbers->fd >= 0;
}

/* Returns -1 at the end. */
static inline int numbers_next(numbers_t *numbers) {
    enum { LENGTH_AT = 16, NAME_AT = 19 }; /* in the kernel's linux_dirent64 */
    for (;;) {
        if (numbers->offset >= numbers->size) {
            numbers->offset = 0;
            numbers->size =
                syscall(SYS_getdents64, numbers->fd, numbers->records, sizeof numbers->records);
            if (numbers->size <= 0) return -1;
        }
        const char *record = numbers->records + numbers->offset;
        uint16_t length;
        memcpy(&length, record + LENGTH_AT, sizeof length);
        numbers->offset += length;
        if (record[NAME_AT] >= '0' && record[NAME_AT] <= '9')
            return (int)strtol(record + NAME_AT, NULL, 10);
    }
}

/* An orphan stays a zombie for as long as init neglects it, as a container's may. A process whose
 * first thread has ended looks like one too, but has more threads. */
static inline bool is_zombie(pid_t id) {
    enum { FIELDS_FROM_STATE_TO_THREADS = 17 };
    char text[512];
    (void)snprintf(text, sizeof text, "/proc/%d/stat", (int)id);
    int fd = open(text, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return false;
    ssize_t size = read(fd, text, sizeof text - 1);
    close(fd);
    text[size > 0 ? size : 0] = '\0';
    const char *field = strrchr(text, ')');
    if (!field || strncmp(field, ") Z ", 4) != 0) return false;
    for (int i = 0; field && i <= FIELDS_FROM_STATE_TO_THREADS; i++) field = strchr(field + 1, ' ');
    return field && strtol(field, NULL, 10) <= 1;
}

/* kill() cannot tell, since the leader counts until it is reaped. A list without the leader is of
 * another namespace, or hides things from us. */
static inline bool group_has_others(pid_t leader) {
    numbers_t ids;
    if (!numbers_open(&ids, "/proc")) return true;
    bool found = false, saw_leader = false;
    for (pid_t id; !found && (id = numbers_next(&ids)) >= 0;) {
        if (id == leader)
            saw_leader = true;
        else
            found = getpgid(id) == leader && !is_zombie(id);
    }
    close(ids.fd);
    return found || !saw_leader;
}

static inline int close_the_rest(posix_spawn_file_actions_t *actions) {
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 34)
    return posix_spawn_file_actions_addclosefrom_np(actions, STDERR_FILENO + 1);
#else
    numbers_t fds;
    if (!numbers_open(&fds, "/proc/self/fd"))
        return errno == EMFILE ? EMFILE : close_each_below(actions, sysconf(_SC_OPEN_MAX));
    int number = 0;
    for (int fd; !number && (fd = numbers_next(&fds)) >= 0;)
        number = close_if_inheritable(actions, fd);
    close(fds.fd);
    return number;
#endif
}

#endif
