/* SPDX-License-Identifier: MIT */
/* The forms of core. Each pair of folders supplies the same names, and this file picks from them.
 *
 *                   system     code
 *     a host        hosted/    fast/
 *     WebAssembly   bare/      fast/
 *     a board       bare/      small/
 *
 * The parts are headers, so that they inline and a firmware's list of sources does not name them.
 * The installed headers make the same choices among the folders of internal/.
 */
#ifndef LIBASYNC_FORM_H
#define LIBASYNC_FORM_H

#include <libasync/base.h>

#if ASYNC_HOSTED
#define FORM_SYSTEM_H "hosted/system.h"
#else
#define FORM_SYSTEM_H "bare/system.h"
#endif

#if ASYNC__BOARD
#define FORM_COUNTERS_H "small/counters.h"
#define FORM_FUTURE_H "small/future.h"
#define FORM_RUN_QUEUE_H "small/run_queue.h"
#define FORM_TASK_H "small/task.h"
#define TERSE(in_full, on_boards) on_boards
#else
#define FORM_COUNTERS_H "fast/counters.h"
#define FORM_FUTURE_H "libasync/internal/fast/future.h" /* all of it is inline */
#define FORM_RUN_QUEUE_H "fast/run_queue.h"
#define FORM_TASK_H "fast/task.h"
#define TERSE(in_full, on_boards) in_full
#endif

#endif
