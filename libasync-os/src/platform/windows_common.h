/* SPDX-License-Identifier: MIT */
/* What files and paths share on Windows. */
#ifndef LIBASYNC_OS_PLATFORM_WINDOWS_COMMON_H
#define LIBASYNC_OS_PLATFORM_WINDOWS_COMMON_H

#include <libasync/error.h>
#include <windows.h>

/* A path's most UTF-16 units, with its terminator. */
enum { WIDE_PATH_SIZE = 4096 };

/* Returns 0, ASYNC_EINVAL if `path` is not UTF-8, or ENAMETOOLONG's code. */
int async__widen_path(const char *path, wchar_t wide[WIDE_PATH_SIZE]);

/* GetLastError(), as the code that other systems give for the same cause. */
int async__last_file_error(void);

#endif
