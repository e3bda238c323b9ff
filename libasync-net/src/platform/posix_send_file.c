/* SPDX-License-Identifier: MIT */
/* Sending from a file to a socket with no copy, on Linux.
 *
 * sendfile waits for the disk whatever the socket's flags. So it is given a little at a time, and
 * only after reads that refuse to wait have found that part in memory. They take samples: the
 * kernel reads and evicts runs of pages, and a look at each page would cost more than a copy. */
#include "posix_transfer.h"

#if defined(__linux__) && !(defined(__x86_64__) && defined(__ILP32__))
#include "posix_sigpipe.h"
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { MOST_AT_ONCE = 256 << 10, SAMPLE_EVERY = 64 << 10 };

/* RWF_NOWAIT and TMPFS_MAGIC, which musl's headers lack, as its older releases do preadv2(). */
enum { READ_NO_WAIT = 8, MEMORY_FILE_SYSTEM = 0x01021994 };

/* Returns 1 if that byte is in memory, 0 if it is not or the file has ended, or ASYNC_ENOTSUP. */
static int sample(int file, uint64_t offset) {
    char byte;
    struct iovec into = {&byte, 1};
    long count = syscall(SYS_preadv2, (long)file, &into, 1L, (unsigned long)offset,
                         (unsigned long)(offset >> 32), (long)READ_NO_WAIT);
    if (count >= 0) return (int)count;
    return errno == EAGAIN || errno == EINTR ? 0 : ASYNC_ENOTSUP;
}

static int is_in_memory(int file, uint64_t offset, size_t size) {
    int found = sample(file, offset + size - 1);
    for (size_t at = 0; found == 1 && at < size; at += SAMPLE_EVERY)
        found = sample(file, offset + at);
    if (found != ASYNC_ENOTSUP) return found;
    struct statfs system;
    return fstatfs(file, &system) == 0 && system.f_type == MEMORY_FILE_SYSTEM ? 1 : ASYNC_ENOTSUP;
}

int async__platform_send_file(async_fd_t fd, async__file_part_t *part) {
    size_t size = part->size < MOST_AT_ONCE ? (size_t)part->size : MOST_AT_ONCE;
    off_t offset = (off_t)part->offset;
    if ((uint64_t)offset != part->offset) return ASYNC_ENOTSUP;
    part->out = 0;
    int found = is_in_memory((int)part->file, part->offset, size);
    if (found != 1) return found;

    held_sigpipe_t held;
    hold_sigpipe(&held);
    ssize_t sent = sendfile((int)fd, (int)part->file, &offset, size);
    /* It sends in pieces, and a later one may raise the signal though the call succeeds. */
    release_sigpipe(&held, sent < 0 ? errno == EPIPE : (size_t)sent < size);
    if (sent < 0 && (errno == EINVAL || errno == ENOSYS || errno == EPERM)) return ASYNC_ENOTSUP;
    return transferred(sent, &part->out);
}
#else
int async__platform_send_file(async_fd_t fd, async__file_part_t *part) {
    (void)fd;
    (void)part;
    return ASYNC_ENOTSUP;
}
#endif
