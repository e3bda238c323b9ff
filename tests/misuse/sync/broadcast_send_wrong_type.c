/* SPDX-License-Identifier: MIT */
/* A broadcast is sent only its own item type.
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

int use(void) { return async_broadcast_send(&ints, &item); }
