/* SPDX-License-Identifier: MIT */
/* A oneshot is sent only a value of its own type.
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

int use(void) { return async_oneshot_send(&answer, &item); }
