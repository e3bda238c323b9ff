/* SPDX-License-Identifier: MIT */
/* The threads that the library starts. They block every signal, which is left to the user's. */
#ifndef LIBASYNC_INTERNAL_THREAD_H
#define LIBASYNC_INTERNAL_THREAD_H

#include <libasync/base.h>

ASYNC__BEGIN_DECLS

/* Stays put from its start until it is joined. */
typedef struct async__thread_t {
    uintptr_t handle;
    void (*run)(void *data);
    void *data;
} async__thread_t;

/* Returns 0, or the system's error with no thread started. */
ASYNC__API int async__thread_start(async__thread_t *thread, void (*run)(void *data), void *data);

ASYNC__API void async__thread_join(async__thread_t *thread);

ASYNC__END_DECLS

#endif
