/* SPDX-License-Identifier: MIT */
/* The text of the panics that every program links. A board pays for each letter in flash. */
#ifndef LIBASYNC_PANIC_H
#define LIBASYNC_PANIC_H

#include <libasync/base.h>

#if ASYNC__BOARD
#define TERSE(in_full, on_boards) on_boards
#else
#define TERSE(in_full, on_boards) in_full
#endif

#ifdef __FILE_NAME__
#define PANIC_FILE TERSE(__FILE__, __FILE_NAME__)
#else
#define PANIC_FILE __FILE__
#endif

#endif
