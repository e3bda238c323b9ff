/* SPDX-License-Identifier: MIT */
/* For a call that takes no MSG_NOSIGNAL: the signal is blocked, and consumed if that call raised
 * it. OpenBSD has no sigtimedwait. */
#ifndef LIBASYNC_POSIX_SIGPIPE_H
#define LIBASYNC_POSIX_SIGPIPE_H

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

typedef struct {
    sigset_t sigpipe, previous;
    bool was_pending;
} held_sigpipe_t;

static inline bool sigpipe_is_pending(void) {
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE);
}

static inline void hold_sigpipe(held_sigpipe_t *held) {
    sigemptyset(&held->sigpipe);
    sigaddset(&held->sigpipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &held->sigpipe, &held->previous);
    held->was_pending = sigismember(&held->previous, SIGPIPE) && sigpipe_is_pending();
}

/* Leaves `errno` alone. */
static inline void release_sigpipe(const held_sigpipe_t *held, bool may_have_raised) {
    int number = errno;
    if (may_have_raised && !held->was_pending && sigpipe_is_pending())
        sigwait(&held->sigpipe, &(int){0});
    pthread_sigmask(SIG_SETMASK, &held->previous, NULL);
    errno = number;
}

#endif
