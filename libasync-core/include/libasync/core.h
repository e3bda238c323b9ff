/* SPDX-License-Identifier: MIT */
/** @file
 * All of libasync-core: futures, coroutines, combinators, tasks, the local executor and streams.
 */
#ifndef LIBASYNC_CORE_H
#define LIBASYNC_CORE_H

#include <libasync/adapters.h>
#include <libasync/coro.h>
#include <libasync/dump.h>
#include <libasync/generator.h>
#include <libasync/group.h>
#include <libasync/interrupt_executor.h>
#include <libasync/join.h>
#include <libasync/local.h>
#include <libasync/outbox.h>
#include <libasync/parallel.h>
#include <libasync/read.h>
#include <libasync/select.h>
#include <libasync/slab.h>
#include <libasync/wait.h>

#endif
