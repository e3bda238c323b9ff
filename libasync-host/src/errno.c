/* SPDX-License-Identifier: MIT */
/* `errno` values and our codes. */
#include <errno.h>
#include <libasync/errno.h>

/* Either way, the first row that matches counts. */
static const struct {
    int number, error;
} pairs[] = {
    {0, 0},
    {EAGAIN, ASYNC_EAGAIN},
    {EWOULDBLOCK, ASYNC_EAGAIN},
    {EINVAL, ASYNC_EINVAL},
    {ETIMEDOUT, ASYNC_ETIMEDOUT},
    {EMSGSIZE, ASYNC_EMSGSIZE},
    {ENOMEM, ASYNC_ENOMEM},
    {ENOBUFS, ASYNC_ENOMEM},
    {EMFILE, ASYNC_EMFILE},
    {ENFILE, ASYNC_EMFILE},
    {EACCES, ASYNC_EACCES},
    {EPERM, ASYNC_EACCES},
    {EADDRINUSE, ASYNC_EADDRINUSE},
    {EADDRNOTAVAIL, ASYNC_EADDRNOTAVAIL},
    {ECONNREFUSED, ASYNC_ECONNREFUSED},
    {ECONNRESET, ASYNC_ECONNRESET},
    {ECONNABORTED, ASYNC_ECONNRESET},
    {EPIPE, ASYNC_EPIPE},
    {ENOTCONN, ASYNC_ENOTCONN},
    {EDESTADDRREQ, ASYNC_ENOTCONN},
    {EHOSTUNREACH, ASYNC_EUNREACHABLE},
    {ENETUNREACH, ASYNC_EUNREACHABLE},
    {ENETDOWN, ASYNC_EUNREACHABLE},
    {EOPNOTSUPP, ASYNC_ENOTSUP},
    {ENOTSUP, ASYNC_ENOTSUP},
    {ENOSYS, ASYNC_ENOTSUP},
    {EAFNOSUPPORT, ASYNC_ENOTSUP},
    {ENOENT, ASYNC_ENOENT},
    {EEXIST, ASYNC_EEXIST},
    {EISDIR, ASYNC_EISDIR},
    {ENOTDIR, ASYNC_ENOTDIR},
    {ENOTEMPTY, ASYNC_ENOTEMPTY},
    {ENOSPC, ASYNC_ENOSPC},
};

/* From our side only: the system's ECANCELED is no drop, its EINPROGRESS no unfinished future. */
static const struct {
    int error, number;
} nearest[] = {
    {ASYNC_ECANCELED, ECANCELED}, {ASYNC_EINPROGRESS, EINPROGRESS}, {ASYNC_EBUSY, EBUSY},
    {ASYNC_ECLOSED, EBADF},       {ASYNC_EFULL, ENOBUFS},           {ASYNC_EEMPTY, EAGAIN},
    {ASYNC_ESHUTDOWN, ECANCELED}, {ASYNC_EDEADLK, EDEADLK},         {ASYNC_ESTALLED, EDEADLK},
    {ASYNC_ENOBACKEND, ENOTSUP},  {ASYNC_ENOTFOUND, ENOENT},
};

int async_error_from_errno(int number) {
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if (pairs[i].number == number) return pairs[i].error;
    bool in_range = number > 0 && number < ASYNC_EOS(ASYNC__ERRNO_BASE) - ASYNC_EUSER(0);
    return in_range ? ASYNC_EOS(ASYNC__ERRNO_BASE + number) : ASYNC_EINVAL;
}

int async_error_to_errno(int error) {
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if (pairs[i].error == error) return pairs[i].number;
    for (size_t i = 0; i < sizeof nearest / sizeof *nearest; i++)
        if (nearest[i].error == error) return nearest[i].number;
    int number = async_error_os_number(error) - ASYNC__ERRNO_BASE;
    return number > 0 ? number : EIO;
}

int async__errno_failure(void) { return async_error_from_errno(errno ? errno : EIO); }
