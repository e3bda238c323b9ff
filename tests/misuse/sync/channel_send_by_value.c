/* SPDX-License-Identifier: MIT */
/* A send takes the address of its item.
 *
 * gcc: error: invalid operands
 * clang: error: invalid operands
 */
#include <libasync/sync.h>

static ASYNC_CHANNEL(int) ints;

#if MISTAKE
static int item;
#else
static int item[1];
#endif

int use(void) { return async_channel_try_send(&ints, item); }
