/* SPDX-License-Identifier: MIT */
/* A promise is resolved only with its table's type.
 *
 * gcc: error: invalid operands
 * clang: error: not pointers to compatible types
 */
#include <libasync/sync.h>

static ASYNC_PROMISES(int) table;

#if MISTAKE
static float item;
#else
static int item;
#endif

bool use(void) { return async_promise_resolve(&table, 1, &item); }
