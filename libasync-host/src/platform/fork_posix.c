/* SPDX-License-Identifier: MIT */
#include <libasync/error.h>
#include <libasync/internal/fork.h>
#include <libasync/internal/port.h>
#include <pthread.h>

uintptr_t async__generation = 1;

static ASYNC__THREAD_LOCAL void (*forget_thread)(void);

void async__thread_on_fork(void (*forget)(void)) { forget_thread = forget; }

static void enter_child(void) {
    async__generation++;
    if (forget_thread) forget_thread();
    forget_thread = NULL;
}

/* At load, because a registration at first use could itself race a fork. */
__attribute__((constructor)) static void count_forks(void) {
    if (pthread_atfork(NULL, NULL, enter_child) != 0)
        ASYNC_PANIC("cannot register a fork handler: free some memory");
}
