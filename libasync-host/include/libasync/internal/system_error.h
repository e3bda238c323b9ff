/* SPDX-License-Identifier: MIT */
/* The system's error numbers as our codes: `errno` values, or on Windows those of GetLastError().
 */
#ifndef LIBASYNC_INTERNAL_SYSTEM_ERROR_H
#define LIBASYNC_INTERNAL_SYSTEM_ERROR_H

#include <libasync/error.h>

ASYNC__BEGIN_DECLS

ASYNC__API int async__error_from_system(int number);

/* The code of the system call that has just failed. */
ASYNC__API int async__last_error(void);

ASYNC__END_DECLS

#endif
