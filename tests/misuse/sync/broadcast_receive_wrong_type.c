/* SPDX-License-Identifier: MIT */
/* A broadcast's item is received only into its own type.
 *
 * gcc: error: invalid operands
 * clang: error: not pointers to compatible types
 */
#include <libasync/sync.h>

static ASYNC_BROADCAST(int) ints;

#if MISTAKE
static float item;
#else
static int item;
#endif

async_broadcast_receive_t use(async_broadcast_cursor_t *cursor) {
    return async_broadcast_receive(&ints, cursor, &item);
}
