/* SPDX-License-Identifier: MIT */
/* Files on Linux, macOS and the BSDs. The pool's threads block every signal, so a write past
 * RLIMIT_FSIZE is an error and nothing more. */
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#endif
#include "file.h"
#include <errno.h>
#include <fcntl.h>
#include <libasync/errno.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

_Static_assert(sizeof(off_t) == sizeof(int64_t), "offsets have 64 bits");

enum { MAX_SLICES = 256 }; /* each of these systems takes 1024 */

static int last_error(void) {
    return errno == ESPIPE ? ASYNC_ENOTSUP : async_error_from_errno(errno);
}

static int inspect(int fd, async__descriptor_t *file, bool *on_disk) {
    struct stat status;
    int flags = fcntl(fd, F_GETFL);
    if (flags < 0 || fstat(fd, &status)) return last_error();
    if (S_ISDIR(status.st_mode)) return ASYNC_EISDIR;
    *on_disk = S_ISREG(status.st_mode) || S_ISBLK(status.st_mode);
    bool seeks =
        (*on_disk || (S_ISCHR(status.st_mode) && !isatty(fd))) && lseek(fd, 0, SEEK_CUR) >= 0;
    *file = (async__descriptor_t){
        .fd = fd, .waits = !*on_disk && !seeks, .seeks = seeks, .appends = flags & O_APPEND};
    return 0;
}

static int open_flags(unsigned flags) {
    int access = !(flags & ASYNC_FILE_WRITE) ? O_RDONLY
                 : flags & ASYNC_FILE_READ   ? O_RDWR
                                             : O_WRONLY;
    return access | O_CLOEXEC | O_NOCTTY | (flags & ASYNC_FILE_CREATE ? O_CREAT : 0) |
           (flags & ASYNC_FILE_EXCLUSIVE ? O_EXCL : 0) |
           (flags & ASYNC_FILE_TRUNCATE ? O_TRUNC : 0) | (flags & ASYNC_FILE_APPEND ? O_APPEND : 0);
}

static int open_error(const char *path) {
    int number = errno;
    struct stat status;
    if (number == ENXIO && stat(path, &status) == 0 && S_ISFIFO(status.st_mode)) return ASYNC_EPIPE;
    return async_error_from_errno(number);
}

/* Without O_NONBLOCK, the open of a FIFO waits for a peer, and that of a serial line for a carrier.
 * A device keeps the flag, so that it can never hold a thread. */
int async__platform_file_open(const char *path, unsigned flags, unsigned permissions,
                              async__descriptor_t *file) {
    int fd;
    do fd = open(path, open_flags(flags) | O_NONBLOCK, (mode_t)permissions);
    while (fd < 0 && errno == EINTR);
    if (fd < 0) return open_error(path);
    bool on_disk = false;
    int error = inspect(fd, file, &on_disk);
    if (!error && on_disk && fcntl(fd, F_SETFL, file->appends ? O_APPEND : 0)) error = last_error();
    if (error) close(fd);
    return error;
}

int async__platform_file_adopt(async_fd_t fd, async__descriptor_t *file) {
    int error = inspect((int)fd, file, &(bool){false});
    if (!error && fd > STDERR_FILENO) (void)fcntl((int)fd, F_SETFD, FD_CLOEXEC);
    return error;
}

/* These systems have closed the descriptor even after EINTR. */
int async__platform_file_close(async_fd_t fd) {
    return close((int)fd) == 0 || errno == EINTR ? 0 : last_error();
}

int async__platform_file_read(const async__descriptor_t *file, void *buffer, size_t size,
                              const uint64_t *offset, size_t *count) {
    int fd = (int)file->fd;
    size = platform_transfer_size(size);
    ssize_t got;
    do got = offset ? pread(fd, buffer, size, (off_t)*offset) : read(fd, buffer, size);
    while (got < 0 && errno == EINTR);
    if (got < 0) return last_error();
    *count = (size_t)got;
    return 0;
}

static int gather(const async_write_t *write, struct iovec parts[MAX_SLICES]) {
    size_t room = PLATFORM_MAX_TRANSFER;
    int count = 0;
    for (size_t i = 0; i <= write->rest_count && count < MAX_SLICES && room > 0; i++) {
        async_slice_t slice = i == 0 ? write->first : write->rest[i - 1];
        size_t size = slice.size < room ? slice.size : room;
        if (size > 0) parts[count++] = (struct iovec){(void *)slice.data, size};
        room -= size;
    }
    return count;
}

int async__platform_file_write(const async__descriptor_t *file, const async_write_t *write,
                               const uint64_t *offset, size_t *count) {
    struct iovec parts[MAX_SLICES];
    int fd = (int)file->fd;
    ssize_t put;
    do
        put = offset ? pwrite(fd, write->first.data, platform_transfer_size(write->first.size),
                              (off_t)*offset)
                     : writev(fd, parts, gather(write, parts));
    while (put < 0 && errno == EINTR);
    if (put < 0) return last_error();
    *count = (size_t)put;
    return 0;
}

int async__platform_file_seek(async_fd_t fd, int64_t offset, async_seek_from_t from,
                              uint64_t *position) {
    static const int whence[] = {SEEK_SET, SEEK_CUR, SEEK_END};
    off_t reached = lseek((int)fd, offset, whence[from]);
    if (reached < 0) return last_error();
    *position = (uint64_t)reached;
    return 0;
}

int async__platform_file_size(async_fd_t fd, uint64_t *size) {
    struct stat status;
    if (fstat((int)fd, &status)) return last_error();
    *size = (uint64_t)status.st_size;
    return 0;
}

int async__platform_file_truncate(async_fd_t fd, uint64_t size) {
    while (ftruncate((int)fd, (off_t)size))
        if (errno != EINTR) return last_error();
    return 0;
}

static bool cannot_sync(void) {
    return errno == EINVAL || errno == ENOTSUP || errno == ENOTTY || errno == ENODEV;
}

int async__platform_file_sync(async_fd_t fd) {
#ifdef F_FULLFSYNC
    /* On macOS, fsync() stops at the drive's cache. Some file systems offer nothing more. */
    if (fcntl((int)fd, F_FULLFSYNC) == 0) return 0;
    if (errno != EINTR && !cannot_sync()) return last_error();
#endif
    while (fsync((int)fd))
        if (errno != EINTR) return cannot_sync() ? ASYNC_ENOTSUP : last_error();
    return 0;
}
