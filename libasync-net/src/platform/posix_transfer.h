/* SPDX-License-Identifier: MIT */
/* What the reads and writes of sockets and of pipes share on POSIX systems. */
#ifndef LIBASYNC_POSIX_TRANSFER_H
#define LIBASYNC_POSIX_TRANSFER_H

#include "platform.h"
#include <sys/uio.h>

static inline int transferred(ssize_t count, size_t *out) {
    if (count < 0) return async__last_error();
    *out = (size_t)count;
    return 0;
}

/* Fills `parts` from a write, with a total that the system's count can hold. */
static inline int gather(const async_write_t *write, struct iovec parts[PLATFORM_MAX_SLICES]) {
    size_t room = INT32_MAX;
    size_t count = 0;
    for (; count <= write->rest_count && count < PLATFORM_MAX_SLICES && room > 0; count++) {
        async_slice_t slice = count ? write->rest[count - 1] : write->first;
        parts[count] = (struct iovec){(void *)slice.data, slice.size < room ? slice.size : room};
        room -= parts[count].iov_len;
    }
    return (int)count;
}

#endif
