/* SPDX-License-Identifier: MIT */
/* A sleep as a part of another future, which does its own spending of the budget. */
#ifndef LIBASYNC_SRC_SLEEP_H
#define LIBASYNC_SRC_SLEEP_H

#include <libasync/sleep.h>

/* Advances an unfinished sleep. Returns ASYNC_EINPROGRESS, 0 or ASYNC_ENOTIMERS; after the last two
 * it holds nothing, and gives the same answer again. */
int async__sleep_check(async_sleep_t *sleep, async_context_t *cx);

#endif
