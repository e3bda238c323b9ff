/* SPDX-License-Identifier: MIT */
/* Replacing a file. Once its directory is open, each step is relative to that descriptor, so the
 * directory that is synced is the one that was changed. */
#include "file.h"
#include "paths.h"
#include <errno.h>
#include <fcntl.h>
#include <libasync/errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

static int failure(void) { return async_error_from_errno(errno); }

static char *last_part(char *path) {
    char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Follows the links that `path` ends in. Unlike realpath(), it allows the last to point to a file
 * that has yet to be made. */
static int follow_links(const char *path, char target[PATH_MAX]) {
    size_t size = strlen(path) + 1;
    if (size > PATH_MAX) return async_error_from_errno(ENAMETOOLONG);
    memcpy(target, path, size);
    for (int links = 0; links <= MOST_LINKS; links++) {
        char text[PATH_MAX];
        ssize_t length = readlink(target, text, sizeof text);
        if (length < 0) return errno == EINVAL || errno == ENOENT ? 0 : failure();
        char *place = length > 0 && text[0] == '/' ? target : last_part(target);
        if (length >= target + PATH_MAX - place) return async_error_from_errno(ENAMETOOLONG);
        memcpy(place, text, (size_t)length);
        place[length] = '\0';
    }
    return async_error_from_errno(ELOOP);
}

/* These two return a descriptor or an error. */
static int open_parent(char *path) {
    char *name = last_part(path);
    char first = *name;
    if (!first) return ASYNC_ENOENT; /* empty, or a directory that is not there */
    *name = '\0';
    int fd = open(*path ? path : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    *name = first;
    return fd < 0 ? failure() : fd;
}

static int make_temporary(int directory, char name[ASYNC__TEMPORARY_SIZE], mode_t mode) {
    for (int tries = 0; tries < ASYNC__TEMPORARY_TRIES; tries++) {
        async__temporary_name(name, (uint32_t)getpid());
        int fd = openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (fd >= 0) return fd;
        if (errno != EEXIST && errno != EINTR) break;
    }
    return failure();
}

static int write_whole(int fd, const char *data, size_t size, const async_blocking_job_t *job) {
    for (size_t done = 0; done < size;) {
        if (async_blocking_job_is_cancelled(job)) return ASYNC_ECANCELED;
        size_t left = size - done;
        ssize_t count =
            write(fd, data + done, left < ASYNC__REPLACE_STEP ? left : ASYNC__REPLACE_STEP);
        if (count == 0) return ASYNC_ENOSPC;
        if (count < 0 && errno != EINTR) return failure();
        if (count > 0) done += (size_t)count;
    }
    return 0;
}

/* What was granted to an owner or a group that cannot be kept does not pass to ours. This comes
 * after the writes, which would clear the set-ID bits. */
static int keep_permissions(int fd, const struct stat *old) {
    struct stat now;
    if (fstat(fd, &now) != 0) return failure();
    mode_t mode = old->st_mode & 07777;
    if (now.st_gid != old->st_gid && fchown(fd, (uid_t)-1, old->st_gid) != 0)
        mode = (mode & (mode_t) ~(S_ISGID | S_IRWXG)) | (mode & (mode_t)((mode & S_IRWXO) << 3));
    if (now.st_uid != old->st_uid && fchown(fd, old->st_uid, (gid_t)-1) != 0)
        mode &= (mode_t)~S_ISUID;
    return (now.st_mode & 07777) == mode || fchmod(fd, mode) == 0 ? 0 : failure();
}

/* `old` is NULL if there is no such file yet. */
static int replace_in(int directory, const char *name, const struct stat *old, const void *data,
                      size_t size, const async_blocking_job_t *job) {
    char temporary[ASYNC__TEMPORARY_SIZE];
    int fd = make_temporary(directory, temporary, old ? 0600 : 0666);
    if (fd < 0) return fd;
    int error = write_whole(fd, data, size, job);
    if (!error && old) error = keep_permissions(fd, old);
    if (!error) error = async__platform_file_sync(fd);
    if (close(fd) != 0 && errno != EINTR && !error) error = failure();
    if (!error && async_blocking_job_is_cancelled(job)) error = ASYNC_ECANCELED;
    if (!error && renameat(directory, temporary, directory, name) != 0) error = failure();
    if (error) {
        (void)unlinkat(directory, temporary, 0);
        return error;
    }
    error = async__platform_file_sync(directory);
    return error == ASYNC_ENOTSUP ? 0 : error; /* some file systems cannot sync a directory */
}

int async__os_replace(const char *path, const void *data, size_t size,
                      const async_blocking_job_t *job) {
    /* The system follows the links first, so a link that it would refuse to follow is refused. */
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT) return failure();
    if (exists && !S_ISREG(old.st_mode)) return S_ISDIR(old.st_mode) ? ASYNC_EISDIR : ASYNC_EINVAL;
    char target[PATH_MAX] = "";
    int error = follow_links(path, target);
    if (error) return error;
    int directory = open_parent(target);
    if (directory < 0) return directory;
    error = replace_in(directory, last_part(target), exists ? &old : NULL, data, size, job);
    (void)close(directory);
    return error;
}
