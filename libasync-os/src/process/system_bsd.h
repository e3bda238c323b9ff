/* SPDX-License-Identifier: MIT */
/* system.h on macOS, FreeBSD and NetBSD. */
#ifndef LIBASYNC_OS_PROCESS_SYSTEM_BSD_H
#define LIBASYNC_OS_PROCESS_SYSTEM_BSD_H

#include <sys/param.h>

#include <sys/event.h>
#include <sys/sysctl.h>

#if defined(__APPLE__)
#include <crt_externs.h>
#define SPAWN_FLAGS POSIX_SPAWN_CLOEXEC_DEFAULT
#define SPAWN_ADD_CHDIR posix_spawn_file_actions_addchdir_np
#define SPAWN_ENVIRONMENT (*_NSGetEnviron())
#define CLOSE_THE_REST(actions) ((void)(actions), 0)
#define MEMBERS_QUERY(group) \
    { CTL_KERN, KERN_PROC, KERN_PROC_PGRP, (group) }
#define MEMBER_ID kp_proc.p_pid
typedef struct kinfo_proc member_t;
#elif defined(__FreeBSD__)
#include <sys/user.h>
#define SPAWN_ADD_CHDIR posix_spawn_file_actions_addchdir_np
#define CLOSE_THE_REST(actions) posix_spawn_file_actions_addclosefrom_np(actions, STDERR_FILENO + 1)
#define MEMBERS_QUERY(group) \
    { CTL_KERN, KERN_PROC, KERN_PROC_PGRP, (group) }
#define MEMBER_ID ki_pid
typedef struct kinfo_proc member_t;
#else
#define SPAWN_ADD_CHDIR posix_spawn_file_actions_addchdir
#define CLOSE_THE_REST(actions) close_each_below(actions, fcntl(0, F_MAXFD) + 1L)
#define MEMBERS_QUERY(group) \
    { CTL_KERN, KERN_PROC2, KERN_PROC_PGRP, (group), sizeof(member_t), 2 }
#define MEMBER_ID p_pid
typedef struct kinfo_proc2 member_t;
#endif

#ifndef __APPLE__
#define SPAWN_FLAGS 0
/* Only programs define it, so a library that must have no undefined symbol needs it weak. */
extern char **environ __attribute__((weak));
#define SPAWN_ENVIRONMENT environ
#endif

/* A queue of its own is readable while it holds the event, which any back end can watch for. */
static inline int open_exit_descriptor(pid_t id) {
    int queue = kqueue();
    if (queue < 0) return -1;
    struct kevent change;
    EV_SET(&change, (uintptr_t)id, EVFILT_PROC, EV_ADD, NOTE_EXIT, 0, 0);
    if (kevent(queue, &change, 1, NULL, 0, NULL) == 0) return queue;
    close(queue);
    return -1;
}

static inline int wait_for(pid_t id, int exit_fd, siginfo_t *info, int flags) {
    (void)exit_fd;
    return waitid(P_PID, (id_t)id, info, flags);
}

/* More members than there is room for is ENOMEM. */
static inline bool group_has_others(pid_t leader) {
    member_t members[2];
    int query[] = MEMBERS_QUERY(leader);
    size_t size = sizeof members;
    if (sysctl(query, sizeof query / sizeof *query, members, &size, NULL, 0)) return errno != ESRCH;
    return size > sizeof *members || (size > 0 && members[0].MEMBER_ID != leader);
}

static inline int close_the_rest(posix_spawn_file_actions_t *actions) {
    return CLOSE_THE_REST(actions);
}

#endif
