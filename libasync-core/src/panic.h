/* SPDX-License-Identifier: MIT */
/* The text of the panics that every program links. A board pays for each letter in flash, so
 * PANIC_TEXT() gives it the shorter of two texts. */
#ifndef LIBASYNC_PANIC_H
#define LIBASYNC_PANIC_H

#include "form.h"

#ifdef __FILE_NAME__
#define PANIC_FILE ASYNC__TEXT(TERSE(__FILE__, __FILE_NAME__))
#else
#define PANIC_FILE ASYNC__TEXT(__FILE__)
#endif

#define PANIC_TEXT(in_full, on_boards) ASYNC__TEXT(TERSE(in_full, on_boards))

/* The file to blame for a misused future, if it is a coroutine. Without texts, a line of the
 * library says more than a file called "?". */
#ifdef ASYNC_NO_PANIC_TEXT
#define PANIC_FILE_OF(future) ((void)(future), NULL)
#else
#define PANIC_FILE_OF(future) ((future)->ops ? (future)->ops->file : NULL)
#endif

#endif
