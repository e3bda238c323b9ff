/* SPDX-License-Identifier: MIT */
/* All that the libraries need from a target: word-sized atomics and a short lock.
 *
 * hosted/port.h and bare/port.h each supply the lock, and the calls that change a shared word.
 *
 * No user's code and no system call that can block runs under a lock.
 */
#ifndef LIBASYNC_INTERNAL_PORT_H
#define LIBASYNC_INTERNAL_PORT_H

#include <libasync/park.h>

ASYNC__BEGIN_DECLS

#define ASYNC__LIKELY(condition) __builtin_expect(!!(condition), 1)
#define ASYNC__UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ASYNC__NOINLINE __attribute__((noinline))

/* For a function that shrinks in each caller, of which firmware seldom links more than one. */
#if ASYNC__BOARD
#define ASYNC__INLINE_ON_BOARDS __attribute__((always_inline)) inline
#else
#define ASYNC__INLINE_ON_BOARDS inline
#endif

/* For the general path behind a quick one that only boards have, which then saves no registers. */
#if ASYNC__BOARD
#define ASYNC__NOINLINE_ON_BOARDS ASYNC__NOINLINE
#else
#define ASYNC__NOINLINE_ON_BOARDS
#endif

/* `order` is RELAXED, ACQUIRE, RELEASE, ACQ_REL or SEQ_CST. A model checker defines its own. */
#ifndef async__load
#define async__load(word, order) __atomic_load_n(word, __ATOMIC_##order)
#define async__store(word, value, order) __atomic_store_n(word, value, __ATOMIC_##order)
#endif

#if ASYNC_HOSTED
#include <libasync/internal/hosted/port.h>
#else
#include <libasync/internal/bare/port.h>
#endif

ASYNC__END_DECLS

#endif
