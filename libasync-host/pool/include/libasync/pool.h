/* SPDX-License-Identifier: MIT */
/** @file
 * All of libasync-pool: the work-stealing pool and the blocking pool.
 */
#ifndef LIBASYNC_POOL_H
#define LIBASYNC_POOL_H

#include <libasync/blocking.h>
#include <libasync/thread_pool.h>

#endif
