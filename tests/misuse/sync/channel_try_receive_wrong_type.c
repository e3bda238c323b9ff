/* SPDX-License-Identifier: MIT */
/* The try form of a receive checks its item too.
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

int use(void) { return async_channel_try_receive(&ints, &item); }
