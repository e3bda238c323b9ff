/* SPDX-License-Identifier: MIT */
/* Looking at, signalling and reaping a child. */
#include "child.h"
#include "system.h"
#include <libasync/errno.h>

void async__child_watch(async_process_t *process) {
    int fd = open_exit_descriptor(process->id_);
    if (fd < 0) return;
    if (async_watch_init(&process->exit_, fd)) process->exit_ = (async_watch_t){0};
    close(fd);
}

static int get_status(const async_process_t *process, async_process_status_t *status, int flags) {
    const async__socket_t *watch = &process->exit_.socket_;
    siginfo_t info = {0};
    while (wait_for(process->id_, watch->network ? (int)watch->fd : -1, &info, WEXITED | flags))
        if (errno != EINTR) return async__errno_failure();
    if (info.si_pid == 0) return ASYNC_EINPROGRESS;
    if (info.si_code == CLD_EXITED)
        *status = (async_process_status_t){.code = info.si_status & 0xff};
    else if (info.si_code == CLD_KILLED || info.si_code == CLD_DUMPED)
        *status = (async_process_status_t){.code = -1, .signal = info.si_status};
    else
        return ASYNC_EINPROGRESS;
    return 0;
}

int async__child_look(const async_process_t *process, async_process_status_t *status) {
    return get_status(process, status, WNOHANG | WNOWAIT);
}

void async__child_reap(async_process_t *process) { (void)get_status(process, &process->status, 0); }

/* Where only zombies are left, some systems say ESRCH, and macOS says EPERM. */
static int send_to(pid_t target, int number, bool ended) {
    if (kill(target, number) == 0 || errno == ESRCH || (ended && errno == EPERM)) return 0;
    return async__errno_failure();
}

int async__child_signal(const async_process_t *process, int number) {
    async_process_status_t status;
    int state = async__child_look(process, &status);
    if (state && state != ASYNC_EINPROGRESS) return state;
    pid_t id = process->id_;
    if (process->own_group_) {
        int error = send_to(-id, number, state == 0);
        /* A leader may have moved to another group. */
        if (error || state == 0 || getpgid(id) == id) return error;
    }
    return send_to(id, number, state == 0);
}

/* One that is stopped would not see the TERM. */
void async__child_terminate(const async_process_t *process) {
    if (async__child_signal(process, SIGTERM) == 0) (void)async__child_signal(process, SIGCONT);
}

void async__child_kill(const async_process_t *process) {
    (void)async__child_signal(process, SIGKILL);
}

bool async__child_has_survivors(const async_process_t *process) {
    return process->own_group_ && group_has_others(process->id_);
}
