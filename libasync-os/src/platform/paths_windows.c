/* SPDX-License-Identifier: MIT */
/* Windows says "access denied" or "not found" for much that POSIX tells apart. So after a failure
 * these look at what is there, to give the code that POSIX would. */
#include "paths_windows.h"
#include <wchar.h>

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)
#define ABSENT INVALID_FILE_ATTRIBUTES

static bool has(DWORD attributes, DWORD which) {
    return attributes != ABSENT && (attributes & which);
}

/* As opposed to a link to one, which is marked as a directory too. */
static bool is_directory(DWORD attributes) {
    return has(attributes, FILE_ATTRIBUTE_DIRECTORY) &&
           !has(attributes, FILE_ATTRIBUTE_REPARSE_POINT);
}

HANDLE async__open_to_look(const wchar_t *path) {
    return CreateFileW(path, FILE_READ_ATTRIBUTES, SHARE_ALL, NULL, OPEN_EXISTING,
                       FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

int async__path_failure(const wchar_t *path) {
    int error = async__last_file_error();
    if (error != ASYNC_ENOENT) return error;
    wchar_t parent[WIDE_PATH_SIZE];
    wcscpy(parent, path);
    for (size_t end = wcslen(parent); end-- > 1;) {
        if (parent[end] != L'\\' && parent[end] != L'/') continue;
        parent[end] = L'\0';
        DWORD attributes = GetFileAttributesW(parent);
        if (attributes != ABSENT)
            return has(attributes, FILE_ATTRIBUTE_DIRECTORY) ? ASYNC_ENOENT : ASYNC_ENOTDIR;
    }
    return error;
}

/* Windows counts tenths of a microsecond from 1601. */
static int64_t time_ns(FILETIME time) {
    uint64_t ticks = (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
    return async__file_time_ns((int64_t)(ticks / 10000000) - INT64_C(11644473600),
                               (int64_t)(ticks % 10000000) * 100);
}

static int describe(HANDLE file, async_stat_t *found) {
    if (GetFileType(file) != FILE_TYPE_DISK) {
        *found = (async_stat_t){.kind = ASYNC_PATH_OTHER, .permissions = 0666};
        return 0;
    }
    BY_HANDLE_FILE_INFORMATION facts;
    if (!GetFileInformationByHandle(file, &facts)) return async__last_file_error();
    *found = (async_stat_t){.size = (uint64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow,
                            .modified_ns = time_ns(facts.ftLastWriteTime),
                            .kind = ASYNC_PATH_FILE,
                            .permissions = 0666};
    if (has(facts.dwFileAttributes, FILE_ATTRIBUTE_DIRECTORY)) {
        found->kind = ASYNC_PATH_DIRECTORY;
        found->permissions = 0777;
    } else if (has(facts.dwFileAttributes, FILE_ATTRIBUTE_READONLY)) {
        found->permissions = 0444;
    }
    return 0;
}

int async__os_stat(const char *path, async_stat_t *found) {
    wchar_t wide[WIDE_PATH_SIZE];
    int error = async__widen_path(path, wide);
    if (error) return error;
    HANDLE file = async__open_to_look(wide);
    if (file == INVALID_HANDLE_VALUE) return async__path_failure(wide);
    error = describe(file, found);
    CloseHandle(file);
    return error;
}

/* The rename of Windows 10 on NTFS, which can replace a file that is open, or an empty directory.
 * It has no write-through, so the file is flushed under its new name. */
static bool move_as_posix(const wchar_t *from, const wchar_t *to) {
    enum { RENAME_INFO_EX = 22, REPLACE_IF_EXISTS = 1, POSIX_SEMANTICS = 2 };
    struct {
        DWORD flags;
        HANDLE root;
        DWORD name_bytes;
        wchar_t name[WIDE_PATH_SIZE];
    } request = {.flags = REPLACE_IF_EXISTS | POSIX_SEMANTICS};
    DWORD length = GetFullPathNameW(to, WIDE_PATH_SIZE, request.name, NULL);
    if (length == 0 || length >= WIDE_PATH_SIZE) return false;
    request.name_bytes = length * (DWORD)sizeof(wchar_t);
    HANDLE file = CreateFileW(from, DELETE | GENERIC_WRITE, SHARE_ALL, NULL, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    if (file == INVALID_HANDLE_VALUE) return false;
    bool moved = SetFileInformationByHandle(file, (FILE_INFO_BY_HANDLE_CLASS)RENAME_INFO_EX,
                                            &request, sizeof request);
    if (moved) FlushFileBuffers(file);
    CloseHandle(file);
    return moved;
}

static int move_plainly(const wchar_t *from, const wchar_t *to) {
    return MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)
               ? 0
               : async__path_failure(to);
}

/* Windows refuses to delete or replace what is read-only, so the mark is lifted for the attempt. */
static void set_read_only(const wchar_t *path, DWORD attributes, bool read_only) {
    if (!has(attributes, FILE_ATTRIBUTE_READONLY)) return;
    DWORD writable = attributes & ~(DWORD)FILE_ATTRIBUTE_READONLY;
    SetFileAttributesW(path, read_only ? attributes : writable ? writable : FILE_ATTRIBUTE_NORMAL);
}

int async__move(const wchar_t *from, const wchar_t *to) {
    DWORD source = GetFileAttributesW(from);
    if (source == ABSENT) return async__path_failure(from);
    DWORD target = GetFileAttributesW(to);
    if (target != ABSENT && is_directory(source) != is_directory(target))
        return is_directory(target) ? ASYNC_EISDIR : ASYNC_ENOTDIR;
    int error = move_plainly(from, to);
    if (!error || target == ABSENT) return error;

    set_read_only(to, target, false);
    error = move_as_posix(from, to) ? 0 : move_plainly(from, to);
    if (error == ASYNC_EACCES && is_directory(target)) {
        if (!RemoveDirectoryW(to))
            error = async__last_file_error();
        else if ((error = move_plainly(from, to)) != 0)
            CreateDirectoryW(to, NULL);
    }
    if (error) set_read_only(to, target, true);
    return error;
}

int async__os_rename(const char *from, const char *to) {
    wchar_t wide_from[WIDE_PATH_SIZE], wide_to[WIDE_PATH_SIZE];
    int error = async__widen_path(from, wide_from);
    if (!error) error = async__widen_path(to, wide_to);
    return error ? error : async__move(wide_from, wide_to);
}

int async__os_remove(const char *path) {
    wchar_t wide[WIDE_PATH_SIZE];
    int error = async__widen_path(path, wide);
    if (error) return error;
    DWORD attributes = GetFileAttributesW(wide);
    if (attributes == ABSENT) return async__path_failure(wide);
    set_read_only(wide, attributes, false);
    if (has(attributes, FILE_ATTRIBUTE_DIRECTORY) ? RemoveDirectoryW(wide) : DeleteFileW(wide))
        return 0;
    error = async__last_file_error();
    set_read_only(wide, attributes, true);
    return error;
}

int async__os_make_directory(const char *path, unsigned permissions) {
    (void)permissions;
    wchar_t wide[WIDE_PATH_SIZE];
    int error = async__widen_path(path, wide);
    if (error || CreateDirectoryW(wide, NULL)) return error;
    error = async__path_failure(wide);
    return GetFileAttributesW(wide) == ABSENT ? error : ASYNC_EEXIST; /* a drive says "denied" */
}

static int give_entry(const WIN32_FIND_DATAW *entry, char *name, async_path_kind_t *kind) {
    /* Other reparse points, such as files kept in a cloud, are what they seem. */
    if (has(entry->dwFileAttributes, FILE_ATTRIBUTE_REPARSE_POINT) &&
        IsReparseTagNameSurrogate(entry->dwReserved0))
        *kind = ASYNC_PATH_LINK;
    else if (has(entry->dwFileAttributes, FILE_ATTRIBUTE_DIRECTORY))
        *kind = ASYNC_PATH_DIRECTORY;
    else
        *kind = ASYNC_PATH_FILE;
    return WideCharToMultiByte(CP_UTF8, 0, entry->cFileName, -1, name, ASYNC__NAME_SIZE, NULL, NULL)
               ? 0
               : async__last_file_error();
}

int async__os_directory_open(const char *path, void **handle, char name[ASYNC__NAME_SIZE],
                             async_path_kind_t *kind) {
    wchar_t wide[WIDE_PATH_SIZE + 2];
    int error = async__widen_path(path, wide);
    if (error) return error;
    DWORD attributes = GetFileAttributesW(wide);
    if (attributes == ABSENT) return async__path_failure(wide);
    if (!has(attributes, FILE_ATTRIBUTE_DIRECTORY)) return ASYNC_ENOTDIR;
    wcscat(wide, wcschr(L"\\/:", wide[wcslen(wide) - 1]) ? L"*" : L"\\*");
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileExW(wide, FindExInfoBasic, &entry, FindExSearchNameMatch, NULL, 0);
    name[0] = '\0';
    if (search != INVALID_HANDLE_VALUE)
        error = give_entry(&entry, name, kind);
    else if (GetLastError() != ERROR_FILE_NOT_FOUND) /* an empty drive has not even "." */
        error = async__last_file_error();
    if (error)
        async__os_directory_close(search);
    else
        *handle = search;
    return error;
}

int async__os_directory_read(void *handle, char name[ASYNC__NAME_SIZE], async_path_kind_t *kind) {
    WIN32_FIND_DATAW entry;
    name[0] = '\0';
    if (FindNextFileW(handle, &entry)) return give_entry(&entry, name, kind);
    return GetLastError() == ERROR_NO_MORE_FILES ? 0 : async__last_file_error();
}

void async__os_directory_close(void *handle) {
    if (handle != INVALID_HANDLE_VALUE) FindClose(handle);
}
