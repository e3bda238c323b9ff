/* SPDX-License-Identifier: MIT */
/** @file
 * The C library's `errno`, as our codes and back. Every call may be made from any thread.
 *
 *     ASYNC_TRY_ERRNO(self->fd = open(path, O_RDONLY));
 */
#ifndef LIBASYNC_ERRNO_H
#define LIBASYNC_ERRNO_H

#include <libasync/coro.h>

ASYNC__BEGIN_DECLS

/** The code for an `errno` value: a named one where there is one, or else ASYNC_EOS(). 0 gives 0.
 */
ASYNC__API int async_error_from_errno(int number);

/** The `errno` value that is nearest to a code, or `EIO` if none is near. 0 gives 0. */
ASYNC__API int async_error_to_errno(int error);

/** ASYNC_TRY() for a call that returns -1 and sets `errno`. Its result may be of any signed type.
 */
#define ASYNC_TRY_ERRNO(...)                                       \
    do {                                                           \
        if ((__VA_ARGS__) < 0) ASYNC_FAIL(async__errno_failure()); \
    } while (0)

/** @cond PRIVATE */
/* The code for `errno`, which is never 0. */
ASYNC__API int async__errno_failure(void);
/** @endcond */

ASYNC__END_DECLS

#endif
