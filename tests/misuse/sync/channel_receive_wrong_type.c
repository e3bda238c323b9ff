/* SPDX-License-Identifier: MIT */
/* A channel's item is received only into its own type.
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

async_channel_receive_t use(void) { return async_channel_receive(&ints, &item); }
