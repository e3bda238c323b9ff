/* SPDX-License-Identifier: MIT */
/* A oneshot's value is received only into its own type.
 *
 * gcc: error: invalid operands
 * clang: error: not pointers to compatible types
 */
#include <libasync/sync.h>

static ASYNC_ONESHOT(int) answer;

#if MISTAKE
static float item;
#else
static int item;
#endif

async_oneshot_receive_t use(void) { return async_oneshot_receive(&answer, &item); }
