/* SPDX-License-Identifier: MIT */
/* The port without an operating system. A part of internal/port.h.
 *
 * Every lock is the same critical section, and its word keeps the state to restore. So locks are
 * always released in reverse order, and no read-modify-write instruction is needed.
 */
#ifndef LIBASYNC_INTERNAL_BARE_PORT_H
#define LIBASYNC_INTERNAL_BARE_PORT_H

static inline void async__backoff(unsigned attempt) { (void)attempt; }

static ASYNC__INLINE_ON_BOARDS void async__lock(async__lock_t *lock) {
    lock->word = async_critical_enter();
}

static inline void async__lock_init_held(async__lock_t *lock) { async__lock(lock); }

/* The caller is in the critical section already, so this never has to wait. */
static inline bool async__try_lock_nested(async__lock_t *lock) {
    async__lock(lock);
    return true;
}

/* Where code must be small, the quick paths are left out. */
#define async__try_lock(lock) ((void)(lock), false)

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

static inline uintptr_t async__compare_swap(uintptr_t *word, uintptr_t from, uintptr_t to) {
    uint32_t saved = async_critical_enter();
    uintptr_t was = *word;
    if (was == from) *word = to;
    async_critical_exit(saved);
    return was;
}

#endif
