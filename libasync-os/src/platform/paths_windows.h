/* SPDX-License-Identifier: MIT */
/* What replace_windows.c takes from paths_windows.c. */
#ifndef LIBASYNC_OS_PLATFORM_PATHS_WINDOWS_H
#define LIBASYNC_OS_PLATFORM_PATHS_WINDOWS_H

#include "paths.h"
#include "windows_common.h"

/* Opens a file or directory, through any links, to ask about it. It locks nobody out. */
HANDLE async__open_to_look(const wchar_t *path);

/* The error of the call on `path` that has just failed. */
int async__path_failure(const wchar_t *path);

/* async__os_rename(), which returns when the change is on the disk. */
int async__move(const wchar_t *from, const wchar_t *to);

#endif
