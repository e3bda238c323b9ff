/* SPDX-License-Identifier: MIT */
/* Invariants of the libraries' own, checked only with the Meson option `assertions`. Misuse that a
 * program can commit at the door is an ASYNC_PANIC in every build. */
#ifndef LIBASYNC_INTERNAL_ASSERT_H
#define LIBASYNC_INTERNAL_ASSERT_H

#include <libasync/error.h>

/* The condition is compiled either way, and must have no side effects. */
#ifdef ASYNC__ASSERTIONS
#define ASYNC__ASSERT(condition) ((condition) ? (void)0 : ASYNC_PANIC("assertion: " #condition))
#else
#define ASYNC__ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#endif
