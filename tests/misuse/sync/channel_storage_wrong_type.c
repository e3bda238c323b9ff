/* SPDX-License-Identifier: MIT */
/* A channel's storage is of its item type.
 *
 * gcc: error: invalid operands
 * clang: error: not pointers to compatible types
 */
#include <libasync/sync.h>

static ASYNC_CHANNEL(int) ints;

#if MISTAKE
static float item;
#else
static int item;
#endif

int use(void) { return async_channel_init(&ints, &item, 1); }
