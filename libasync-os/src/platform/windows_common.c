/* SPDX-License-Identifier: MIT */
#include "windows_common.h"
#include <errno.h>
#include <libasync/errno.h>
#include <libasync/internal/system_error.h>
#include <wchar.h>

/* Windows takes a long path only if it is absolute and starts with a prefix, which for a share
 * takes the place of the first backslash. A directory must leave room for a short name. */
static int lift_length_limit(wchar_t wide[WIDE_PATH_SIZE]) {
    wchar_t full[WIDE_PATH_SIZE - 8];
    DWORD length = GetFullPathNameW(wide, WIDE_PATH_SIZE - 8, full, NULL);
    if (length >= WIDE_PATH_SIZE - 8) return async_error_from_errno(ENAMETOOLONG);
    if (length < MAX_PATH - 12) return 0;
    bool share = full[0] == L'\\';
    if (share && (full[2] == L'?' || full[2] == L'.') && full[3] == L'\\') return 0;
    wcscpy(wide, share ? L"\\\\?\\UNC" : L"\\\\?\\");
    wcscat(wide, full + share);
    return 0;
}

int async__widen_path(const char *path, wchar_t wide[WIDE_PATH_SIZE]) {
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, WIDE_PATH_SIZE))
        return lift_length_limit(wide);
    return GetLastError() == ERROR_INSUFFICIENT_BUFFER ? async_error_from_errno(ENAMETOOLONG)
                                                       : ASYNC_EINVAL;
}

int async__last_file_error(void) {
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME: return ASYNC_ENOENT;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return ASYNC_EEXIST;
    case ERROR_DIRECTORY: return ASYNC_ENOTDIR;
    case ERROR_DIR_NOT_EMPTY: return ASYNC_ENOTEMPTY;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return ASYNC_ENOSPC;
    case ERROR_ACCESS_DENIED: return ASYNC_EACCES;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION: return ASYNC_EBUSY;
    case ERROR_TOO_MANY_OPEN_FILES: return ASYNC_EMFILE;
    case ERROR_OUTOFMEMORY: return ASYNC_ENOMEM;
    case ERROR_INVALID_PARAMETER:
    case ERROR_NEGATIVE_SEEK: return ASYNC_EINVAL;
    case ERROR_INVALID_FUNCTION:
    case ERROR_NOT_SUPPORTED: return ASYNC_ENOTSUP;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA: return ASYNC_EPIPE;
    case ERROR_INVALID_HANDLE: return async_error_from_errno(EBADF);
    case ERROR_FILENAME_EXCED_RANGE: return async_error_from_errno(ENAMETOOLONG);
    case ERROR_NOT_SAME_DEVICE: return async_error_from_errno(EXDEV);
    case ERROR_WRITE_PROTECT: return async_error_from_errno(EROFS);
    default: return async__last_error();
    }
}
