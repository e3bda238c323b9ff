/* SPDX-License-Identifier: MIT */
/* The port's slow paths on an operating system. */
#include "hosted/system.h"

#ifdef _WIN32
#include "hosted/win32.h"
#else
#include "hosted/posix.h"
#endif

enum { FIRST_READ = 32, SPIN_ATTEMPTS = 96, YIELD_ATTEMPTS = 8 };

static void pause_processor(void) {
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* Yielding does not let a holder of lower priority run, so the last resort is to sleep. */
void async__backoff(unsigned attempt) {
    if (attempt < SPIN_ATTEMPTS)
        pause_processor();
    else if (attempt < SPIN_ATTEMPTS + YIELD_ATTEMPTS)
        yield_thread();
    else
        sleep_briefly();
}

void async__lock_await_free(async__lock_t *lock) {
    /* Each read takes the cache line from the holder, so the first comes only after a pause. */
    for (unsigned attempt = 0; attempt < FIRST_READ || async__load(&lock->word, ACQUIRE); attempt++)
        async__backoff(attempt);
}

const char *async__os_error_text(int number) { return describe_os_error(number); }

ASYNC__THREAD_LOCAL async_executor_t *async__current;

async_executor_t *async__current_get(void) { return async__current; }

async_executor_t *async__current_set(async_executor_t *executor) {
    async_executor_t *previous = async__current;
    async__current = executor;
    return previous;
}
