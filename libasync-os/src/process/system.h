/* SPDX-License-Identifier: MIT */
/* What differs among POSIX systems. Each of the two files has:
 *
 *     int open_exit_descriptor(pid_t id)         readable once the child has ended, or -1
 *     int wait_for(pid_t id, int exit_fd, siginfo_t *info, int flags)      as waitid()
 *     bool group_has_others(pid_t leader)        true if there is no telling
 *     int close_the_rest(posix_spawn_file_actions_t *actions)      above 2; 0 or an errno value
 *     SPAWN_FLAGS, SPAWN_ADD_CHDIR, SPAWN_ENVIRONMENT
 */
#ifndef LIBASYNC_OS_PROCESS_SYSTEM_H
#define LIBASYNC_OS_PROCESS_SYSTEM_H

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <sys/types.h>
#include <sys/wait.h>
#include <unistd.h>

/* These are for C libraries that cannot close a range. Without an atomic action, a descriptor that
 * another thread opens meanwhile, and not close-on-exec, still gets through. */
static inline int close_if_inheritable(posix_spawn_file_actions_t *actions, int fd) {
    int flags = fd > STDERR_FILENO ? fcntl(fd, F_GETFD) : -1;
    return flags < 0 || (flags & FD_CLOEXEC) ? 0 : posix_spawn_file_actions_addclose(actions, fd);
}

static inline int close_each_below(posix_spawn_file_actions_t *actions, long limit) {
    int number = 0;
    for (int fd = 0; !number && fd < limit; fd++) number = close_if_inheritable(actions, fd);
    return number;
}

#ifdef __linux__
#include "system_linux.h"
#else
#include "system_bsd.h"
#endif

#endif
