/* SPDX-License-Identifier: MIT */
/* Telling what this process made from what it inherited through fork.
 *
 * An object that relies on threads, or on a kernel object that a child would share, notes the
 * generation. In a child it refuses work before it takes any lock, since a thread that the child
 * lacks may have held that lock. */
#ifndef LIBASYNC_INTERNAL_FORK_H
#define LIBASYNC_INTERNAL_FORK_H

#include <libasync/base.h>

ASYNC__BEGIN_DECLS

#ifdef _WIN32
#define async__generation ((uintptr_t)1)
#else
/* 1, and one more in each child. It changes only while the process has one thread. */
ASYNC__EXPORTED extern uintptr_t async__generation;
#endif

/* `generation` is 0 for an object that has noted none. */
static inline bool async__is_inherited(uintptr_t generation) {
    return generation != async__generation && generation != 0;
}

/* If this thread forks, the child calls `forget`, to clear what says whose thread it is. */
ASYNC__API void async__thread_on_fork(void (*forget)(void));

ASYNC__END_DECLS

#endif
