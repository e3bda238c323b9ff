/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <libasync/errno.h>
#include <libasync/internal/system_error.h>

/* Sockets and pipes report a file's errors as they did before those had names. */
int async__error_from_system(int number) {
    if (number == ENOENT) return ASYNC_ENOTFOUND;
    if (number == EAGAIN) return ASYNC_EAGAIN; /* the usual one, without a search */
    int error = async_error_from_errno(number);
    return error <= ASYNC_EEXIST && error >= ASYNC_ENOSPC ? ASYNC_EOS(number) : error;
}

int async__last_error(void) { return async__error_from_system(errno); }
