/* SPDX-License-Identifier: MIT */
/* The initialiser counts an array, which a pointer is not.
 *
 * gcc: error: negative
 * clang: error: negative
 */
#include <libasync/sync.h>

typedef ASYNC_CHANNEL(int) ints_t;

#if MISTAKE
static int *storage;
#else
static int storage[4];
#endif

size_t use(void) {
    ints_t ints = ASYNC_CHANNEL_INIT(storage);
    return async_channel_capacity(&ints);
}
