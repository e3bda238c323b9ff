/* SPDX-License-Identifier: MIT */
/* A channel is sent only items of its own type.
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

async_channel_send_t use(void) { return async_channel_send(&ints, &item); }
