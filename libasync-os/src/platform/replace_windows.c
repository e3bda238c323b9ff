/* SPDX-License-Identifier: MIT */
/* Replacing a file. ReplaceFileW() is not atomic: it can fail with the old file gone. So this moves
 * a temporary over it, with write-through in place of a sync of the directory. */
#include "paths_windows.h"
#include <wchar.h>

/* What the new file takes from the old. */
typedef struct {
    DWORD attributes;
    bool has_access_list;
    DWORD security[(65536 + 64) / sizeof(DWORD)]; /* an access list is at most 64 KiB */
} kept_t;

/* Changes `path` to that of the file behind any links, if there is a file. */
static int look_at_old(wchar_t path[WIDE_PATH_SIZE], kept_t *kept) {
    HANDLE old = async__open_to_look(path);
    if (old == INVALID_HANDLE_VALUE) {
        int error = async__path_failure(path);
        return error == ASYNC_ENOENT ? 0 : error;
    }
    BY_HANDLE_FILE_INFORMATION facts = {0};
    int error = GetFileType(old) == FILE_TYPE_DISK ? 0 : ASYNC_EINVAL;
    if (!error && !GetFileInformationByHandle(old, &facts)) error = async__last_file_error();
    if (!error && (facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)) error = ASYNC_EISDIR;
    if (!error && (GetFileAttributesW(path) & FILE_ATTRIBUTE_REPARSE_POINT)) {
        DWORD length = GetFinalPathNameByHandleW(old, path, WIDE_PATH_SIZE, 0);
        if (length >= WIDE_PATH_SIZE) SetLastError(ERROR_FILENAME_EXCED_RANGE);
        if (length == 0 || length >= WIDE_PATH_SIZE) error = async__last_file_error();
    }
    CloseHandle(old);
    if (error) return error;
    kept->attributes = facts.dwFileAttributes &
                       (FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_SYSTEM);
    DWORD needed;
    kept->has_access_list = GetFileSecurityW(path, DACL_SECURITY_INFORMATION, kept->security,
                                             sizeof kept->security, &needed);
    return kept->has_access_list || GetLastError() == ERROR_NOT_SUPPORTED
               ? 0
               : async__last_file_error();
}

/* Its path is in the form that has no limit of 260 characters where it needs that: its name may be
 * longer than the file's. */
static int name_temporary(const wchar_t *path, wchar_t temporary[WIDE_PATH_SIZE]) {
    char text[WIDE_PATH_SIZE * 3 + ASYNC__TEMPORARY_SIZE];
    size_t end = wcslen(path);
    while (end > 0 && !wcschr(L"\\/:", path[end - 1])) end--;
    int size =
        end ? WideCharToMultiByte(CP_UTF8, 0, path, (int)end, text, WIDE_PATH_SIZE * 3, NULL, NULL)
            : 0;
    if (end && !size) return async__last_file_error();
    async__temporary_name(text + size, GetCurrentProcessId());
    return async__widen_path(text, temporary);
}

static int make_temporary(const wchar_t *path, kept_t *kept, wchar_t temporary[WIDE_PATH_SIZE],
                          HANDLE *file) {
    SECURITY_ATTRIBUTES security = {sizeof security, kept->has_access_list ? kept->security : NULL,
                                    FALSE};
    int error = ASYNC_EEXIST;
    for (int tries = 0; error == ASYNC_EEXIST && tries < ASYNC__TEMPORARY_TRIES; tries++) {
        error = name_temporary(path, temporary);
        if (error) return error;
        *file = CreateFileW(temporary, GENERIC_WRITE, 0, &security, CREATE_NEW,
                            kept->attributes ? kept->attributes : FILE_ATTRIBUTE_NORMAL, NULL);
        if (*file == INVALID_HANDLE_VALUE) error = async__path_failure(temporary);
    }
    return error;
}

static int write_whole(HANDLE file, const char *data, size_t size,
                       const async_blocking_job_t *job) {
    DWORD count;
    for (size_t done = 0; done < size; done += count) {
        if (async_blocking_job_is_cancelled(job)) return ASYNC_ECANCELED;
        DWORD step = size - done < ASYNC__REPLACE_STEP ? (DWORD)(size - done) : ASYNC__REPLACE_STEP;
        if (!WriteFile(file, data + done, step, &count, NULL)) return async__last_file_error();
        if (count == 0) return ASYNC_ENOSPC;
    }
    return FlushFileBuffers(file) ? 0 : async__last_file_error();
}

int async__os_replace(const char *path, const void *data, size_t size,
                      const async_blocking_job_t *job) {
    wchar_t target[WIDE_PATH_SIZE], temporary[WIDE_PATH_SIZE];
    kept_t kept = {0};
    HANDLE file = INVALID_HANDLE_VALUE;
    int error = *path ? async__widen_path(path, target) : ASYNC_ENOENT;
    if (!error) error = look_at_old(target, &kept);
    if (!error) error = make_temporary(target, &kept, temporary, &file);
    if (error) return error;
    error = write_whole(file, data, size, job);
    if (!CloseHandle(file) && !error) error = async__last_file_error();
    if (!error && async_blocking_job_is_cancelled(job)) error = ASYNC_ECANCELED;
    if (!error) error = async__move(temporary, target);
    if (error) {
        SetFileAttributesW(temporary, FILE_ATTRIBUTE_NORMAL);
        DeleteFileW(temporary);
    }
    return error;
}
