/* SPDX-License-Identifier: MIT */
#include "windows_common.h"
#include <errno.h>
#include <libasync/errno.h>
#include <libasync/internal/system_error.h>

int async__widen_path(const char *path, wchar_t wide[WIDE_PATH_SIZE]) {
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, WIDE_PATH_SIZE))
        return 0;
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
