/* SPDX-License-Identifier: MIT */
#include "form.h"
#include <libasync/error.h>
#include FORM_SYSTEM_H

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
    [-ASYNC_ELAGGED] = "fell behind, and missed values",
    [-ASYNC_ENOENT] = "no such file or directory",
    [-ASYNC_EEXIST] = "the file exists",
    [-ASYNC_EISDIR] = "is a directory",
    [-ASYNC_ENOTDIR] = "not a directory",
    [-ASYNC_ENOTEMPTY] = "the directory is not empty",
    [-ASYNC_ENOSPC] = "no space left on the disk",
    [-ASYNC_EBADADDRESS] = "not HOST:PORT or [IPV6]:PORT, with a port from 0 to 65535",
    [-ASYNC_ENOPOOL] = "the runtime has no blocking pool",
    [-ASYNC_ETLS] = "TLS failed",
    [-ASYNC_ENOTTLS] = "the peer does not speak TLS",
    [-ASYNC_ECERTEXPIRED] = "the certificate has expired, or is not valid yet",
    [-ASYNC_ECERTNAME] = "the certificate is for another name",
    [-ASYNC_ECERTISSUER] = "the certificate is from an unknown issuer",
    [-ASYNC_ECERTREQUIRED] = "a client certificate is required",
};

int async_error_os_number(int error) {
    return error < ASYNC_EOS(0) && error > ASYNC_EUSER(0) ? ASYNC_EOS(0) - error : 0;
}

static const char *describe_os_error(int number) {
    const char *text = async__os_error_text(number);
    return text ? text : "operating system error";
}

const char *async_strerror(int error) {
    if (error <= ASYNC_EUSER(0)) return "application error";
    if (error < ASYNC_EOS(0)) return describe_os_error(async_error_os_number(error));
    if (error > 0 || (size_t)-error >= sizeof descriptions / sizeof *descriptions)
        return "unknown error";
    return descriptions[-error];
}

const char *async_version(void) { return ASYNC_VERSION; }
