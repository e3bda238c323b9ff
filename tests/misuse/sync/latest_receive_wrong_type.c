/* SPDX-License-Identifier: MIT */
/* A latest's value is received only into its own type.
 *
 * gcc: error: invalid operands
 * clang: error: not pointers to compatible types
 */
#include <libasync/sync.h>

static ASYNC_LATEST(int) ints;

#if MISTAKE
static float item;
#else
static int item;
#endif

async_latest_receive_t use(async_latest_cursor_t *cursor) {
    return async_latest_receive(&ints, cursor, &item);
}
