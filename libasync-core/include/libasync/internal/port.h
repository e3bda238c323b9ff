/* SPDX-License-Identifier: MIT */
/* All that the libraries need from a target: word-sized atomics and a short lock.
 *
 * With an operating system, a lock is a word taken by one exchange and released by one store, which
 * is also the holder's last touch of it. A waiter spins briefly, then yields, then sleeps. Until
 * the process starts a second thread, which cannot happen under a lock, taking it is skipped.
 *
 * Without one, every lock is the same critical section, and its word keeps the state to restore.
 * So locks are always released in reverse order, and no read-modify-write instruction is needed.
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

/* `order` is RELAXED, ACQUIRE, RELEASE, ACQ_REL or SEQ_CST. A model checker defines its own. */
#ifndef async__load
#define async__load(word, order) __atomic_load_n(word, __ATOMIC_##order)
#define async__store(word, value, order) __atomic_store_n(word, value, __ATOMIC_##order)
#if ASYNC_HOSTED
#define async__exchange(word, value, order) __atomic_exchange_n(word, value, __ATOMIC_##order)
#define async__fetch_add(word, value, order) __atomic_fetch_add(word, value, __ATOMIC_##order)
#define async__fetch_sub(word, value, order) __atomic_fetch_sub(word, value, __ATOMIC_##order)
#define async__cas(word, expected, value, order, failure_order)                 \
    __atomic_compare_exchange_n(word, expected, value, false, __ATOMIC_##order, \
                                __ATOMIC_##failure_order)
#endif
#endif

#if ASYNC_HOSTED

#if !defined(ASYNC__THREAD_LOCAL) && defined(__linux__)
#define ASYNC__THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#elif !defined(ASYNC__THREAD_LOCAL)
#define ASYNC__THREAD_LOCAL _Thread_local
#endif

/* Waits a little for another thread, and longer as `attempt` grows from 0. */
ASYNC__API void async__backoff(unsigned attempt);

/* Returns once the lock has been seen free. */
ASYNC__API __attribute__((cold)) void async__lock_await_free(async__lock_t *lock);

/* Whether this is the process's only thread. glibc says so, and its own allocator relies on it. */
#if !defined(async__alone) && defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 232
extern char __libc_single_threaded; // NOLINT: the C library's name
#define async__alone() ASYNC__LIKELY(__libc_single_threaded)
#elif !defined(async__alone)
#define async__alone() false
#endif

/* For a quick path, which then has no call to save registers for. */
static ASYNC__INLINE bool async__try_lock(async__lock_t *lock) {
    return async__alone() || ASYNC__LIKELY(!async__exchange(&lock->word, 1, ACQUIRE));
}

static ASYNC__INLINE void async__lock(async__lock_t *lock) {
    while (!async__try_lock(lock)) async__lock_await_free(lock);
}

static inline void async__unlock(async__lock_t *lock) { async__store(&lock->word, 0, RELEASE); }

/* Having acquired a store made under the lock, waits until that holder has left it. */
static inline void async__lock_barrier(async__lock_t *lock) {
    if (ASYNC__UNLIKELY(async__load(&lock->word, ACQUIRE))) async__lock_await_free(lock);
}

/* With some lock held, changes `*word` from `from` to `to` against holders of other locks. */
static inline bool async__claim(ASYNC__ATOMIC(uintptr_t) *word, uintptr_t from, uintptr_t to) {
    return async__cas(word, &from, to, ACQUIRE, RELAXED);
}

/* The executor whose tasks this thread is running, or NULL. The setter returns the previous one. */
ASYNC__API async_executor_t *async__current_get(void);
ASYNC__API async_executor_t *async__current_set(async_executor_t *executor);

#else

static inline void async__backoff(unsigned attempt) { (void)attempt; }

static ASYNC__INLINE_ON_BOARDS void async__lock(async__lock_t *lock) {
    lock->word = async_critical_enter();
}

/* Where code must be small, the quick paths are left out. */
#define async__try_lock(lock) false

static ASYNC__INLINE_ON_BOARDS void async__unlock(async__lock_t *lock) {
    async_critical_exit(lock->word);
}

static inline void async__lock_barrier(async__lock_t *lock) {
    async__lock(lock);
    async__unlock(lock);
}

static inline bool async__claim(uintptr_t *word, uintptr_t from, uintptr_t to) {
    if (*word != from) return false;
    *word = to;
    return true;
}

#endif

ASYNC__END_DECLS

#endif
