/* SPDX-License-Identifier: MIT */
/* To check a path and then open it would leave time to swap a link in. So the system is given one
 * name at a time, in a directory that is already open, and may neither follow a link nor see a
 * `..`. Those two only rewrite the path. */
#include "beneath.h"
#include <errno.h>
#include <fcntl.h>
#include <libasync/errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_STEPS = 512, NAME_SIZE = 1024 };

typedef struct {
    int root, directory;
    char path[BENEATH_PATH_SIZE];
    size_t at; /* before this, the path is `name/` for each directory down to `directory` */
} walk_t;

static void enter(walk_t *walk, int directory, size_t at) {
    if (walk->directory != walk->root) (void)close(walk->directory);
    walk->directory = directory;
    walk->at = at;
}

/* Puts the `size` bytes of `text` in place of the path's next `length`. */
static int replace(walk_t *walk, size_t length, const char *text, size_t size) {
    char *here = walk->path + walk->at;
    size_t rest = strlen(here + length) + 1;
    if (walk->at + size + rest > sizeof walk->path) return async_error_from_errno(ENAMETOOLONG);
    memmove(here + size, here + length, rest);
    memcpy(here, text, size);
    return 0;
}

/* Cancels a `..` against the name before it, and starts again. */
static int go_up(walk_t *walk) {
    if (walk->at == 0) return ASYNC_EACCES;
    size_t end = walk->at + strlen("..");
    do walk->at--;
    while (walk->at > 0 && walk->path[walk->at - 1] != '/');
    int error = replace(walk, end - walk->at, "", 0);
    enter(walk, walk->root, 0);
    return error;
}

static int follow(walk_t *walk, const char *name) {
    char target[BENEATH_PATH_SIZE]; /* one that fills this is too long for replace() too */
    ssize_t size = readlinkat(walk->directory, name, target, sizeof target);
    if (size < 0) return errno == EINVAL ? 0 : async_error_from_errno(errno); /* no link by now */
    if (size == 0 || target[0] == '/') return ASYNC_EACCES;
    return replace(walk, strlen(name), target, (size_t)size);
}

static int go_down(walk_t *walk, const char *name) {
    int fd = openat(walk->directory, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0) return async_error_from_errno(errno);
    enter(walk, fd, walk->at + strlen(name) + 1);
    return 0;
}

/* The name was a regular file's a moment ago, but may be a FIFO's by now. */
static int open_file(const walk_t *walk, const char *name, uint64_t *size) {
    struct stat status;
    int fd =
        openat(walk->directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0) return async_error_from_errno(errno);
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) {
        (void)close(fd);
        return ASYNC_EACCES;
    }
    *size = (uint64_t)status.st_size;
    return fd;
}

static int resolve(walk_t *walk, uint64_t *size) {
    int error = 0;
    for (int step = 0; step < MAX_STEPS && !error; step++) {
        const char *rest = walk->path + walk->at;
        char name[NAME_SIZE];
        struct stat status;
        size_t length = strcspn(rest, "/");
        bool last = !rest[length];
        if (!*rest) return ASYNC_EISDIR;
        if (length >= sizeof name) return async_error_from_errno(ENAMETOOLONG);
        memcpy(name, rest, length);
        name[length] = '\0';

        if (length == 0 || strcmp(name, ".") == 0)
            error = replace(walk, length + strspn(rest + length, "/"), "", 0);
        else if (strcmp(name, "..") == 0)
            error = go_up(walk);
        else if (fstatat(walk->directory, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            error = async_error_from_errno(errno);
        else if (S_ISLNK(status.st_mode))
            error = follow(walk, name);
        else if (!last)
            error = go_down(walk, name);
        else if (S_ISREG(status.st_mode))
            return open_file(walk, name, size);
        else
            error = S_ISDIR(status.st_mode) ? ASYNC_EISDIR : ASYNC_EACCES;
    }
    return error ? error : async_error_from_errno(ELOOP);
}

int open_beneath(int root, const char *path, uint64_t *size) {
    walk_t walk = {.root = root, .directory = root};
    int result = replace(&walk, 0, path, strlen(path));
    if (result == 0) result = resolve(&walk, size);
    enter(&walk, root, 0);
    return result;
}
