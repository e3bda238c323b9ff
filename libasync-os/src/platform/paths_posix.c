/* SPDX-License-Identifier: MIT */
#include "paths.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libasync/errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

static async_path_kind_t kind_of(mode_t mode) {
    if (S_ISREG(mode)) return ASYNC_PATH_FILE;
    if (S_ISDIR(mode)) return ASYNC_PATH_DIRECTORY;
    return S_ISLNK(mode) ? ASYNC_PATH_LINK : ASYNC_PATH_OTHER;
}

int async__os_stat(const char *path, async_stat_t *found) {
    struct stat status;
    if (stat(path, &status) != 0) return async_error_from_errno(errno);
    *found = (async_stat_t){.size = (uint64_t)status.st_size,
                            .modified_ns =
                                async__file_time_ns(status.st_mtim.tv_sec, status.st_mtim.tv_nsec),
                            .kind = kind_of(status.st_mode),
                            .permissions = status.st_mode & 07777U};
    return 0;
}

/* POSIX has two codes for a directory that is not empty. */
static int removal_error(void) {
    return errno == EEXIST ? ASYNC_ENOTEMPTY : async_error_from_errno(errno);
}

int async__os_rename(const char *from, const char *to) {
    return rename(from, to) == 0 ? 0 : removal_error();
}

int async__os_remove(const char *path) { return remove(path) == 0 ? 0 : removal_error(); }

int async__os_make_directory(const char *path, unsigned permissions) {
    return mkdir(path, (mode_t)permissions) == 0 ? 0 : async_error_from_errno(errno);
}

int async__os_directory_open(const char *path, void **handle, char name[ASYNC__NAME_SIZE],
                             async_path_kind_t *kind) {
    DIR *directory = opendir(path); /* which is close-on-exec */
    if (!directory) return async_error_from_errno(errno);
    int error = async__os_directory_read(directory, name, kind);
    if (error)
        (void)closedir(directory);
    else
        *handle = directory;
    return error;
}

/* Some file systems do not say in the entry. One that cannot be looked at is still listed. */
static async_path_kind_t kind_of_entry(DIR *directory, const struct dirent *entry) {
    struct stat status;
    switch (entry->d_type) {
    case DT_REG: return ASYNC_PATH_FILE;
    case DT_DIR: return ASYNC_PATH_DIRECTORY;
    case DT_LNK: return ASYNC_PATH_LINK;
    case DT_UNKNOWN:
        return fstatat(dirfd(directory), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0
                   ? kind_of(status.st_mode)
                   : ASYNC_PATH_OTHER;
    default: return ASYNC_PATH_OTHER;
    }
}

int async__os_directory_read(void *handle, char name[ASYNC__NAME_SIZE], async_path_kind_t *kind) {
    name[0] = '\0';
    errno = 0;
    /* NOLINTNEXTLINE(concurrency-mt-unsafe): one thread at a time has this stream */
    const struct dirent *entry = readdir(handle);
    if (!entry) return async_error_from_errno(errno);
    size_t size = strlen(entry->d_name) + 1;
    if (size > ASYNC__NAME_SIZE) return async_error_from_errno(ENAMETOOLONG);
    memcpy(name, entry->d_name, size);
    *kind = kind_of_entry(handle, entry);
    return 0;
}

void async__os_directory_close(void *handle) { (void)closedir(handle); }
