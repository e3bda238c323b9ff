/* SPDX-License-Identifier: MIT */
#include <libasync/internal/system_error.h>
#include <windows.h>

int async__error_from_system(int number) {
    switch (number) {
    case 0: return 0;
    case WSAEWOULDBLOCK: return ASYNC_EAGAIN;
    case WSAEINVAL: return ASYNC_EINVAL;
    case WSAETIMEDOUT: return ASYNC_ETIMEDOUT;
    case WSAEMSGSIZE: return ASYNC_EMSGSIZE;
    case ERROR_NOT_ENOUGH_MEMORY:
    case WSAENOBUFS: return ASYNC_ENOMEM;
    case WSAEMFILE: return ASYNC_EMFILE;
    case WSAEACCES: return ASYNC_EACCES;
    case WSAEADDRINUSE: return ASYNC_EADDRINUSE;
    case WSAEADDRNOTAVAIL: return ASYNC_EADDRNOTAVAIL;
    case WSAECONNREFUSED: return ASYNC_ECONNREFUSED;
    case WSAECONNRESET:
    case WSAENETRESET:
    case WSAECONNABORTED: return ASYNC_ECONNRESET;
    case WSAESHUTDOWN: return ASYNC_EPIPE;
    case WSAEDESTADDRREQ:
    case WSAENOTCONN: return ASYNC_ENOTCONN;
    case WSAENETDOWN:
    case WSAENETUNREACH:
    case WSAEHOSTUNREACH: return ASYNC_EUNREACHABLE;
    case WSAEOPNOTSUPP:
    case WSAEAFNOSUPPORT: return ASYNC_ENOTSUP;
    default: return ASYNC_EOS(number);
    }
}

int async__last_error(void) { return async__error_from_system((int)GetLastError()); }
