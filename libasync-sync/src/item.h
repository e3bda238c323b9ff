/* SPDX-License-Identifier: MIT */
/* Values whose type is known only by its size. */
#ifndef LIBASYNC_SYNC_ITEM_H
#define LIBASYNC_SYNC_ITEM_H

#include <libasync/base.h>

/* Whether there is room for at least one item at `storage`, and the total size does not overflow.
 */
static inline bool is_storage(const void *storage, size_t size, size_t count) {
    size_t bytes;
    return storage && !__builtin_mul_overflow(size, count, &bytes) && bytes != 0;
}

/* Copies a word with no call. A board may lack unaligned access, so there it checks first. */
static ASYNC__INLINE void copy_item(void *to, const void *from, size_t size) {
    if (ASYNC_HOSTED && size == sizeof(uint64_t))
        __builtin_memcpy(to, from, sizeof(uint64_t));
    else if (ASYNC_HOSTED && size == sizeof(uint32_t))
        __builtin_memcpy(to, from, sizeof(uint32_t));
    else if (!ASYNC_HOSTED && size == 4 && (((uintptr_t)to | (uintptr_t)from) & 3) == 0)
        __builtin_memcpy(__builtin_assume_aligned(to, 4), __builtin_assume_aligned(from, 4), 4);
    else
        __builtin_memcpy(to, from, size);
}

/* The second member of a struct whose first, at `item`, is `size` bytes long. */
static inline void *after_item(void *item, size_t size, size_t alignment) {
    return (char *)item + ((size + alignment - 1) & ~(alignment - 1));
}

#endif
