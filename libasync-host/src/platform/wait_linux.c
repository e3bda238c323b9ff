/* SPDX-License-Identifier: MIT */
/* Linux: the monotonic clock, and futexes. */
#include "platform.h"
#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Fixed by the kernel's ABI. Its headers do not come with musl. */
enum { FUTEX_WAIT_PRIVATE = 128, FUTEX_WAKE_PRIVATE = 129 };

/* A 32-bit system has one call for each width of time_t, or only the wide one. */
#if defined(SYS_futex_time64) && defined(SYS_futex)
#define FUTEX_CALL (sizeof(time_t) > sizeof(long) ? SYS_futex_time64 : SYS_futex)
#elif defined(SYS_futex_time64)
#define FUTEX_CALL SYS_futex_time64
#else
#define FUTEX_CALL SYS_futex
#endif

/* ThreadSanitizer puts a signal's handler off until the thread next calls into it, and the kernel
 * restarts a wait that has no limit without returning. A wait with a limit returns. */
#ifdef __SANITIZE_THREAD__
#define LONGEST_WAIT_NS ASYNC_SECONDS(1)
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define LONGEST_WAIT_NS ASYNC_SECONDS(1)
#endif
#endif

int64_t async_host_now(void) {
    struct timespec now;
    if (clock_gettime(CLOCK_MONOTONIC, &now) != 0)
        ASYNC_PANIC("cannot read the monotonic clock: allow clock_gettime");
    return (int64_t)now.tv_sec * ASYNC_SECONDS(1) + now.tv_nsec;
}

int async__address_wait(uint32_t *word, uint32_t expected, int64_t timeout_ns) {
#ifdef LONGEST_WAIT_NS
    if (timeout_ns == ASYNC_FOREVER) timeout_ns = LONGEST_WAIT_NS;
#endif
    int64_t seconds = timeout_ns / ASYNC_SECONDS(1);
    struct timespec timeout = {.tv_sec = (time_t)(seconds < INT32_MAX ? seconds : INT32_MAX),
                               .tv_nsec = (long)(timeout_ns % ASYNC_SECONDS(1))};
    if (syscall(FUTEX_CALL, word, FUTEX_WAIT_PRIVATE, expected,
                timeout_ns == ASYNC_FOREVER ? NULL : &timeout, NULL, 0) == 0)
        return 0;
    return errno == EAGAIN || errno == EINTR || errno == ETIMEDOUT ? 0 : ASYNC_EOS(errno);
}

void async__address_wake(uintptr_t address) {
    syscall(FUTEX_CALL, address, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}
