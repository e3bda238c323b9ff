/* SPDX-License-Identifier: MIT */
/* A promise's result is of its table's type.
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

async_promise_t use(void) { return async_promise(&table, &item); }
