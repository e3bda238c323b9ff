/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <libasync/internal/system_error.h>

int async__error_from_system(int number) {
    switch (number) {
    case 0: return 0;
    case EAGAIN: return ASYNC_EAGAIN;
    case EINVAL: return ASYNC_EINVAL;
    case ETIMEDOUT: return ASYNC_ETIMEDOUT;
    case EMSGSIZE: return ASYNC_EMSGSIZE;
    case ENOMEM:
    case ENOBUFS: return ASYNC_ENOMEM;
    case EMFILE:
    case ENFILE: return ASYNC_EMFILE;
    case EACCES:
    case EPERM: return ASYNC_EACCES;
    case EADDRINUSE: return ASYNC_EADDRINUSE;
    case EADDRNOTAVAIL: return ASYNC_EADDRNOTAVAIL;
    case ECONNREFUSED: return ASYNC_ECONNREFUSED;
    case ECONNRESET:
    case ECONNABORTED: return ASYNC_ECONNRESET;
    case ENOENT: return ASYNC_ENOTFOUND;
    case EPIPE: return ASYNC_EPIPE;
    case EDESTADDRREQ:
    case ENOTCONN: return ASYNC_ENOTCONN;
    case ENETDOWN:
    case ENETUNREACH:
    case EHOSTUNREACH: return ASYNC_EUNREACHABLE;
    case ENOSYS:
    case EOPNOTSUPP:
    case EAFNOSUPPORT: return ASYNC_ENOTSUP;
    default: return ASYNC_EOS(number);
    }
}

int async__last_error(void) { return async__error_from_system(errno); }
