/* SPDX-License-Identifier: MIT */
#include <libasync/error.h>

#if ASYNC_HOSTED && defined(_WIN32)
#include <windows.h>

typedef struct {
    int number;
    char text[252];
} description_t;

static void fetch_description(description_t *description, int number) {
    DWORD flags =
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    char *text = description->text;
    DWORD length =
        FormatMessageA(flags, NULL, (DWORD)number, 0, text, sizeof description->text, NULL);
    while (length > 0 && (text[length - 1] == '.' || (unsigned char)text[length - 1] <= ' '))
        text[--length] = '\0';
    if (length > 0) description->number = number;
}

/* Windows only copies a text out, and ours are constant, so the first that are asked for are kept.
 */
static const char *describe_os_error(int number) {
    static SRWLOCK lock = SRWLOCK_INIT;
    static description_t kept[64];
    const char *text = NULL;
    AcquireSRWLockExclusive(&lock);
    size_t i = 0, count = sizeof kept / sizeof *kept;
    while (i < count && kept[i].number && kept[i].number != number) i++;
    if (i < count && !kept[i].number) fetch_description(&kept[i], number);
    if (i < count && kept[i].number) text = kept[i].text;
    ReleaseSRWLockExclusive(&lock);
    return text ? text : "operating system error";
}
#elif ASYNC_HOSTED
#include <string.h>

static const char *describe_os_error(int number) { return strerror(number); }
#else
static const char *describe_os_error(int number) {
    (void)number;
    return "operating system error";
}
#endif

static const char *const descriptions[] = {
    [0] = "success",
    [-ASYNC_ECANCELED] = "cancelled",
    [-ASYNC_EINPROGRESS] = "not finished yet",
    [-ASYNC_ETIMEDOUT] = "timed out",
    [-ASYNC_EINVAL] = "invalid argument",
    [-ASYNC_EBUSY] = "still in use",
    [-ASYNC_EAGAIN] = "would have to wait",
    [-ASYNC_ECLOSED] = "closed",
    [-ASYNC_EFULL] = "no room left",
    [-ASYNC_EEMPTY] = "nothing to take",
    [-ASYNC_ESHUTDOWN] = "the executor is shutting down",
    [-ASYNC_EDEADLK] = "blocking on an executor's own thread",
    [-ASYNC_ESTALLED] = "deadlock: every task waits and nothing can wake one",
    [-ASYNC_ECONSUMED] = "the result was already taken",
    [-ASYNC_EBROKEN] = "the promise was abandoned",
    [-ASYNC_ENOTIMERS] = "the context has no timer queue",
    [-ASYNC_ENOREACTOR] = "the context has no I/O reactor",
    [-ASYNC_ENOEXECUTOR] = "the context has no executor",
    [-ASYNC_ENOBACKEND] = "no such reactor back end in this build",
    [-ASYNC_ENOTSUP] = "not supported",
    [-ASYNC_EEOF] = "the stream ended early",
    [-ASYNC_EMSGSIZE] = "message too long",
    [-ASYNC_ENOMEM] = "the system is out of memory",
    [-ASYNC_EMFILE] = "too many open descriptors",
    [-ASYNC_EACCES] = "permission denied",
    [-ASYNC_EADDRINUSE] = "address already in use",
    [-ASYNC_EADDRNOTAVAIL] = "address not available",
    [-ASYNC_ECONNREFUSED] = "connection refused",
    [-ASYNC_ECONNRESET] = "connection reset",
    [-ASYNC_EPIPE] = "the stream is shut for writing",
    [-ASYNC_ENOTCONN] = "not connected",
    [-ASYNC_EUNREACHABLE] = "host or network unreachable",
    [-ASYNC_ENOTFOUND] = "name not found",
};

int async_error_os_number(int error) {
    return error < ASYNC_EOS(0) && error > ASYNC_EUSER(0) ? ASYNC_EOS(0) - error : 0;
}

const char *async_strerror(int error) {
    if (error <= ASYNC_EUSER(0)) return "application error";
    if (error < ASYNC_EOS(0)) return describe_os_error(async_error_os_number(error));
    if (error > 0 || (size_t)-error >= sizeof descriptions / sizeof *descriptions)
        return "unknown error";
    return descriptions[-error];
}
