/* SPDX-License-Identifier: MIT */
/* The port on an operating system. A part of internal/port.h.
 *
 * A lock is a word taken by one exchange and released by one store, which is also the holder's last
 * touch of it. A waiter spins briefly, then yields, then sleeps. Until the process starts a second
 * thread, a plain store takes it. That store is needed: an executor's operations run under locks,
 * and one of the user's may start that thread.
 */
#ifndef LIBASYNC_INTERNAL_HOSTED_PORT_H
#define LIBASYNC_INTERNAL_HOSTED_PORT_H

#ifndef async__exchange
#define async__exchange(word, value, order) __atomic_exchange_n(word, value, __ATOMIC_##order)
#define async__fetch_add(word, value, order) __atomic_fetch_add(word, value, __ATOMIC_##order)
#define async__fetch_sub(word, value, order) __atomic_fetch_sub(word, value, __ATOMIC_##order)
#define async__cas(word, expected, value, order, failure_order)                 \
    __atomic_compare_exchange_n(word, expected, value, false, __ATOMIC_##order, \
                                __ATOMIC_##failure_order)
#endif

/* Only glibc keeps room for this quicker model in a library that is loaded with dlopen. */
#if !defined(ASYNC__THREAD_LOCAL) && defined(__linux__) && defined(__GLIBC__)
#define ASYNC__THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#elif !defined(ASYNC__THREAD_LOCAL)
#define ASYNC__THREAD_LOCAL _Thread_local
#endif

/* Waits a little for another thread, and longer as `attempt` grows from 0. */
ASYNC__API void async__backoff(unsigned attempt);

/* Returns once the lock has been seen free. */
ASYNC__API __attribute__((cold)) void async__lock_await_free(async__lock_t *lock);

/* Whether this is the process's only thread. glibc says so, and its own allocator relies on it. */
#if !defined(async__single_threaded) && defined(__GLIBC__) && \
    __GLIBC__ * 100 + __GLIBC_MINOR__ >= 232
extern char __libc_single_threaded; // NOLINT: the C library's name
#define async__single_threaded() ASYNC__LIKELY(__libc_single_threaded)
#elif !defined(async__single_threaded)
#define async__single_threaded() false
#endif

/* Takes a lock that no other thread can be at, whatever its word holds. */
static ASYNC__INLINE void async__lock_init_held(async__lock_t *lock) {
    async__store(&lock->word, 1, RELAXED);
}

/* For a quick path, which then has no call to save registers for. */
static ASYNC__INLINE bool async__try_lock(async__lock_t *lock) {
    if (!async__single_threaded()) return ASYNC__LIKELY(!async__exchange(&lock->word, 1, ACQUIRE));
    async__lock_init_held(lock);
    return true;
}

static ASYNC__INLINE void async__lock(async__lock_t *lock) {
    while (!async__try_lock(lock)) async__lock_await_free(lock);
}

/* With another lock held, takes this one against the usual order, unless that would mean waiting.
 */
static inline bool async__try_lock_nested(async__lock_t *lock) { return async__try_lock(lock); }

static inline void async__unlock(async__lock_t *lock) { async__store(&lock->word, 0, RELEASE); }

/* Having acquired a store made under the lock, waits until that holder has left it. */
static inline void async__lock_barrier(async__lock_t *lock) {
    if (ASYNC__UNLIKELY(async__load(&lock->word, ACQUIRE))) async__lock_await_free(lock);
}

/* With some lock held, changes `*word` from `from` to `to` against holders of other locks. */
static inline bool async__claim(ASYNC__ATOMIC(uintptr_t) *word, uintptr_t from, uintptr_t to) {
    return async__cas(word, &from, to, ACQUIRE, RELAXED);
}

/* With no lock needed, changes `*word` to `to` if it is `from`. Returns what it was. */
static ASYNC__INLINE uintptr_t async__compare_swap(ASYNC__ATOMIC(uintptr_t) *word, uintptr_t from,
                                                   uintptr_t to) {
    if (async__single_threaded()) {
        uintptr_t was = async__load(word, RELAXED);
        if (ASYNC__LIKELY(was == from)) async__store(word, to, RELAXED);
        return was;
    }
    (void)async__cas(word, &from, to, ACQ_REL, RELAXED);
    return from;
}

/* The executor whose tasks this thread is running, or NULL. The setter returns the previous one. */
ASYNC__API async_executor_t *async__current_get(void);
ASYNC__API async_executor_t *async__current_set(async_executor_t *executor);

#endif
