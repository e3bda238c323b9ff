/* SPDX-License-Identifier: MIT */
/* The text of the panics that every program links. A board pays for each letter in flash, so
 * TERSE() gives it the shorter of two texts. */
#ifndef LIBASYNC_PANIC_H
#define LIBASYNC_PANIC_H

#include "form.h"

#ifdef __FILE_NAME__
#define PANIC_FILE TERSE(__FILE__, __FILE_NAME__)
#else
#define PANIC_FILE __FILE__
#endif

#endif
