/* SPDX-License-Identifier: MIT */
/* A table's slots hold its own type.
 *
 * gcc: error: invalid operands
 * clang: error: not pointers to compatible types
 */
#include <libasync/sync.h>

static ASYNC_PROMISES(int) table;

#if MISTAKE
static ASYNC_PROMISE_SLOT(float) slots[2];
#else
static ASYNC_PROMISE_SLOT(int) slots[2];
#endif

int use(void) { return async_promises_init(&table, slots, 2); }
