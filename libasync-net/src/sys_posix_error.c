/* SPDX-License-Identifier: MIT */
#include "os.h"
#include <errno.h>

int async__os_error_from(int number) {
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

int async__os_error(void) { return async__os_error_from(errno); }
