/* SPDX-License-Identifier: MIT */
/* A latest is set only to its own type.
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

int use(void) { return async_latest_set(&ints, &item); }
