/* SPDX-License-Identifier: MIT */
/* A latest's value is read only into its own type.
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

int use(void) { return async_latest_get(&ints, &item); }
