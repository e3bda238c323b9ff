/* SPDX-License-Identifier: MIT */
/* Starting a child. Each of its three descriptors is first made here, close-on-exec and above 2, so
 * that no redirection can overwrite the source of another, or be of a descriptor onto itself. */
#include "child.h"
#include "system.h"
#include <libasync/errno.h>
#include <limits.h>
#include <string.h>

enum { STREAMS = 3 };

typedef struct {
    async_stdio_t choice;
    async_pipe_t *pipe;
    int theirs, ours; /* or -1 */
} stdio_t;

static int duplicate(int fd, int *copy) {
    *copy = fcntl(fd, F_DUPFD_CLOEXEC, STREAMS);
    return *copy < 0 ? async__errno_failure() : 0;
}

static int move_up(int *fd) {
    int low = *fd;
    if (low >= STREAMS) return 0;
    int error = duplicate(low, fd);
    close(low);
    return error;
}

static int open_null(stdio_t *stdio) {
    stdio->theirs = open("/dev/null", O_RDWR | O_CLOEXEC);
    return stdio->theirs < 0 ? async__errno_failure() : move_up(&stdio->theirs);
}

/* Only our end becomes non-blocking. */
static int open_pipe(stdio_t *stdio, bool child_reads) {
    int ends[2];
#ifdef __APPLE__
    if (pipe(ends)) return async__errno_failure();
    for (int i = 0; i < 2; i++) (void)fcntl(ends[i], F_SETFD, FD_CLOEXEC);
#else
    if (pipe2(ends, O_CLOEXEC)) return async__errno_failure();
#endif
    stdio->theirs = ends[!child_reads];
    stdio->ours = ends[child_reads];
    int error = move_up(&stdio->theirs);
    if (!error) error = move_up(&stdio->ours);
    return error ? error : async_pipe_adopt(stdio->pipe, stdio->ours);
}

static int prepare(stdio_t *all, int number) {
    stdio_t *stdio = &all[number];
    switch (stdio->choice) {
    case ASYNC_STDIO_INHERIT: {
        int flags = fcntl(number, F_GETFD);
        return flags < 0 || (flags & FD_CLOEXEC) ? open_null(stdio)
                                                 : duplicate(number, &stdio->theirs);
    }
    case ASYNC_STDIO_NULL: return open_null(stdio);
    case ASYNC_STDIO_PIPE: return open_pipe(stdio, number == STDIN_FILENO);
    case ASYNC_STDIO_OUTPUT: return duplicate(all[STDOUT_FILENO].theirs, &stdio->theirs);
    default: return duplicate((int)(stdio->choice - ASYNC_STDIO_FD(0)), &stdio->theirs);
    }
}

/* This comes first: a descriptor that is closed might be the next that we open. */
static int check(async_stdio_t choice, int number) {
    if (choice >= ASYNC_STDIO_INHERIT && choice <= ASYNC_STDIO_PIPE) return 0;
    if (choice == ASYNC_STDIO_OUTPUT && number == STDERR_FILENO) return 0;
    if (choice < ASYNC_STDIO_FD(0) || choice >= INT_MAX) return ASYNC_EINVAL;
    return fcntl((int)(choice - ASYNC_STDIO_FD(0)), F_GETFD) < 0 ? async__errno_failure() : 0;
}

/* These three return an errno value. */

static int set_actions(posix_spawn_file_actions_t *actions, const stdio_t *all,
                       const char *directory) {
    int number = directory ? SPAWN_ADD_CHDIR(actions, directory) : 0;
    for (int i = 0; !number && i < STREAMS; i++)
        number = posix_spawn_file_actions_adddup2(actions, all[i].theirs, i);
    return number ? number : close_the_rest(actions);
}

static int set_attributes(posix_spawnattr_t *attributes, bool own_group) {
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
#ifdef __GLIBC__
    memset(&all, 0xff, sizeof all); /* or the child ignores the two that glibc keeps for itself */
#endif
    sigdelset(&all, SIGKILL);
    sigdelset(&all, SIGSTOP);
    int flags = SPAWN_FLAGS | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
    if (own_group) flags |= POSIX_SPAWN_SETPGROUP;
    int number = posix_spawnattr_setsigmask(attributes, &none);
    if (!number) number = posix_spawnattr_setsigdefault(attributes, &all);
    return number ? number : posix_spawnattr_setflags(attributes, (short)flags);
}

static int spawn(pid_t *id, const char *const *arguments, const async_process_options_t *options,
                 const stdio_t *all) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int number = posix_spawnattr_init(&attributes);
    if (number) return number;
    number = posix_spawn_file_actions_init(&actions);
    if (!number) {
        char *const *environment =
            options->environment ? (char *const *)options->environment : SPAWN_ENVIRONMENT;
        number = set_actions(&actions, all, options->directory);
        if (!number) number = set_attributes(&attributes, options->own_group);
        if (!number)
            number = posix_spawnp(id, arguments[0], &actions, &attributes, (char *const *)arguments,
                                  environment);
        posix_spawn_file_actions_destroy(&actions);
    }
    posix_spawnattr_destroy(&attributes);
    return number;
}

/* Returns whether that changed it. */
static bool set_blocking(int fd, bool blocking) {
    int flags = fcntl(fd, F_GETFL);
    if (flags < 0 || !(flags & O_NONBLOCK) == blocking) return false;
    return fcntl(fd, F_SETFL, flags ^ O_NONBLOCK) == 0;
}

int async__child_spawn(async_process_t *process, const char *const *arguments,
                       const async_process_options_t *options) {
    stdio_t all[STREAMS] = {{options->input, &process->input, -1, -1},
                            {options->output, &process->output, -1, -1},
                            {options->errors, &process->errors, -1, -1}};
    bool changed[STREAMS] = {false};
    pid_t id = 0;
    int error = 0;
    for (int i = 0; !error && i < STREAMS; i++) error = check(all[i].choice, i);
    for (int i = 0; !error && i < STREAMS; i++) error = prepare(all, i);
    for (int i = 0; !error && i < STREAMS; i++)
        changed[i] = all[i].choice >= ASYNC_STDIO_FD(0) && set_blocking(all[i].theirs, true);
    if (!error) error = async_error_from_errno(spawn(&id, arguments, options, all));
    for (int i = 0; i < STREAMS; i++) {
        if (error && changed[i]) (void)set_blocking(all[i].theirs, false);
        if (error && all[i].ours >= 0) close(all[i].ours);
        if (all[i].theirs >= 0) close(all[i].theirs);
    }
    process->id_ = id;
    return error;
}
