/* SPDX-License-Identifier: MIT */
/* Files on Windows. They are shared for reading, writing and deleting, as on other systems. */
#include "file.h"
#include "windows_common.h"

static HANDLE handle_of(async_fd_t fd) {
    return (HANDLE)fd;
} /* NOLINT(performance-no-int-to-ptr) */

static int inspect(HANDLE handle, async__descriptor_t *file) {
    DWORD type = GetFileType(handle), mode;
    if (type == FILE_TYPE_UNKNOWN && GetLastError() != NO_ERROR) return async__last_file_error();
    BY_HANDLE_FILE_INFORMATION about;
    if (type == FILE_TYPE_DISK && GetFileInformationByHandle(handle, &about) &&
        (about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY))
        return ASYNC_EISDIR;
    *file =
        (async__descriptor_t){.fd = (async_fd_t)handle,
                              .waits = type == FILE_TYPE_PIPE ||
                                       (type == FILE_TYPE_CHAR && GetConsoleMode(handle, &mode)),
                              .seeks = type == FILE_TYPE_DISK};
    return 0;
}

static int open_error(const wchar_t *path, unsigned flags) {
    int error = async__last_file_error();
    DWORD attributes = error == ASYNC_EACCES ? GetFileAttributesW(path) : INVALID_FILE_ATTRIBUTES;
    if (attributes == INVALID_FILE_ATTRIBUTES || !(attributes & FILE_ATTRIBUTE_DIRECTORY))
        return error;
    return flags & ASYNC_FILE_EXCLUSIVE ? ASYNC_EEXIST : ASYNC_EISDIR;
}

/* It truncates in a step of its own, since CREATE_ALWAYS would replace the file's attributes. A
 * file that appends has the whole right to write, without which it could not be truncated or
 * synced. */
int async__platform_file_open(const char *path, unsigned flags, unsigned permissions,
                              async__descriptor_t *file) {
    wchar_t wide[WIDE_PATH_SIZE];
    int error = async__widen_path(path, wide);
    if (error) return error;
    DWORD access = (flags & ASYNC_FILE_READ ? GENERIC_READ : FILE_READ_ATTRIBUTES) |
                   (flags & ASYNC_FILE_WRITE ? GENERIC_WRITE : 0);
    DWORD creation = flags & ASYNC_FILE_EXCLUSIVE ? CREATE_NEW
                     : flags & ASYNC_FILE_CREATE  ? OPEN_ALWAYS
                                                  : OPEN_EXISTING;
    bool read_only = (flags & ASYNC_FILE_CREATE) && !(permissions & 0200);
    HANDLE handle =
        CreateFileW(wide, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                    creation, read_only ? FILE_ATTRIBUTE_READONLY : FILE_ATTRIBUTE_NORMAL, NULL);
    if (handle == INVALID_HANDLE_VALUE) return open_error(wide, flags);
    error = inspect(handle, file);
    if (!error && file->seeks) {
        file->appends = flags & ASYNC_FILE_APPEND;
        if (flags & ASYNC_FILE_TRUNCATE) error = async__platform_file_truncate(file->fd, 0);
    }
    if (error) CloseHandle(handle);
    return error;
}

int async__platform_file_adopt(async_fd_t fd, async__descriptor_t *file) {
    return fd == -1 ? ASYNC_EINVAL : inspect(handle_of(fd), file);
}

int async__platform_file_close(async_fd_t fd) {
    return CloseHandle(handle_of(fd)) ? 0 : async__last_file_error();
}

static OVERLAPPED place(uint64_t offset) {
    OVERLAPPED at = {0};
    at.Offset = (DWORD)offset;
    at.OffsetHigh = (DWORD)(offset >> 32);
    return at;
}

/* A transfer at an offset moves the position, so that is put back. An offset of all ones appends.
 */
static int transfer(const async__descriptor_t *file, bool writes, void *data, size_t size,
                    const uint64_t *offset, size_t *count) {
    HANDLE handle = handle_of(file->fd);
    bool restores = offset && file->seeks;
    uint64_t position = 0;
    int error =
        restores ? async__platform_file_seek(file->fd, 0, ASYNC_SEEK_CURRENT, &position) : 0;
    if (error) return error;
    OVERLAPPED at = place(offset ? *offset : UINT64_MAX);
    OVERLAPPED *where = offset || (writes && file->appends) ? &at : NULL;
    DWORD most = (DWORD)platform_transfer_size(size), moved = 0;
    BOOL done = writes ? WriteFile(handle, data, most, &moved, where)
                       : ReadFile(handle, data, most, &moved, where);
    if (!done && GetLastError() != ERROR_HANDLE_EOF) error = async__last_file_error();
    *count = moved;
    if (restores)
        (void)async__platform_file_seek(file->fd, (int64_t)position, ASYNC_SEEK_START, &position);
    return moved > 0 ? 0 : error;
}

int async__platform_file_read(const async__descriptor_t *file, void *buffer, size_t size,
                              const uint64_t *offset, size_t *count) {
    return transfer(file, false, buffer, size, offset, count);
}

int async__platform_file_write(const async__descriptor_t *file, const async_write_t *write,
                               const uint64_t *offset, size_t *count) {
    return transfer(file, true, (void *)write->first.data, write->first.size, offset, count);
}

int async__platform_file_seek(async_fd_t fd, int64_t offset, async_seek_from_t from,
                              uint64_t *position) {
    static const DWORD method[] = {FILE_BEGIN, FILE_CURRENT, FILE_END};
    LARGE_INTEGER reached;
    if (!SetFilePointerEx(handle_of(fd), (LARGE_INTEGER){.QuadPart = offset}, &reached,
                          method[from]))
        return async__last_file_error();
    *position = (uint64_t)reached.QuadPart;
    return 0;
}

int async__platform_file_size(async_fd_t fd, uint64_t *size) {
    LARGE_INTEGER found = {.QuadPart = 0};
    if (GetFileType(handle_of(fd)) != FILE_TYPE_CHAR && !GetFileSizeEx(handle_of(fd), &found))
        return async__last_file_error();
    *size = (uint64_t)found.QuadPart;
    return 0;
}

int async__platform_file_truncate(async_fd_t fd, uint64_t size) {
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = (LONGLONG)size};
    return SetFileInformationByHandle(handle_of(fd), FileEndOfFileInfo, &end, sizeof end)
               ? 0
               : async__last_file_error();
}

/* A handle that cannot write is refused, and has nothing of its own to sync. */
int async__platform_file_sync(async_fd_t fd) {
    if (GetFileType(handle_of(fd)) == FILE_TYPE_CHAR) return ASYNC_ENOTSUP;
    if (FlushFileBuffers(handle_of(fd))) return 0;
    return GetLastError() == ERROR_ACCESS_DENIED ? ASYNC_ENOTSUP : async__last_file_error();
}
