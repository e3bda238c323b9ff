/* SPDX-License-Identifier: MIT */
/* Waking from under a lock, for the library's own primitives.
 *
 * A wake has two halves. The mark runs under the primitive's lock, so a future that has taken that
 * lock to unregister knows that no wake still refers to its task. What is left, an unpark or a
 * user's waker, runs after the unlock and never touches the primitive, which may be gone by then.
 *
 * Cloning or dropping a waker may run a user's code too. So a poll clones before it locks, in case
 * it has to wait, and after the unlock drops the `spare`: that clone, or the waker it replaced. The
 * helpers at the end of this file keep these steps in order. A primitive's three parts read:
 *
 *     poll    async_waker_t spare = async__clone_and_lock(&lock, cx->waker);
 *             bool done = async__waiter_take_wake(&self->waiter) || can_go_on();
 *             return async__end_poll(&lock, done, &waiters, &self->waiter, &spare);
 *
 *     wake    async__lock(&lock);
 *             async__unlock_and_wake(&lock, async__waiter_wake_first(&waiters));
 *
 *     drop    async_waker_t next = async_waker_noop();
 *             if (async__lock_and_leave(&lock, &waiters, &self->waiter))
 *                 next = async__waiter_wake_first(&waiters);
 *             async__end_drop(&lock, &self->waiter, next);
 *
 * `done` must be false while the waiter is still queued. A primitive with one waker and no list
 * keeps it with async__waker_swap(&stored, &spare), and ends with async__unlock_and_drop(). One
 * that wakes several collects them in an async__wakes_t, and ends with async__unlock_and_flush().
 */
#ifndef LIBASYNC_INTERNAL_WAKE_H
#define LIBASYNC_INTERNAL_WAKE_H

#include <libasync/future.h>
#include <libasync/internal/list.h>
#include <libasync/internal/port.h>
#include <libasync/wait.h>

ASYNC__BEGIN_DECLS

static inline void async__waker_swap(async_waker_t *a, async_waker_t *b) {
    async_waker_t old = *a;
    *a = *b;
    *b = old;
}

static inline async_waker_t async__waker_take(async_waker_t *stored) {
    async_waker_t waker = *stored;
    *stored = async_waker_noop();
    return waker;
}

/* Whether `waker` is an executor's, which is kept with no clone and given up with no drop. */
static inline bool async__waker_is_plain(const async_waker_t *waker) {
    return waker->target && waker->target->mark;
}

/* Outside the lock, once unregistered: gives up a stored waker. */
static inline void async__waker_clear(async_waker_t *stored) {
    async_waker_drop(async__waker_take(stored));
}

/* Under the lock: takes the stored waker and marks it. Pass the result to async__wake_after(). */
ASYNC__MUST_USE static ASYNC__INLINE async_waker_t async__waker_mark(async_waker_t *stored) {
    async_waker_t waker = async__waker_take(stored);
    return ASYNC__EXPECT(async__waker_is_plain(&waker), 1) ? waker.target->mark(waker.tag) : waker;
}

/* The same, for the wakes that handlers make, where a call would cost as much as the work. */
ASYNC__MUST_USE static ASYNC__INLINE_ON_BOARDS async_waker_t
async__waker_mark_in_line(async_waker_t *stored) {
    const async_wake_target_t *target = stored->target;
    stored->target = NULL;
    return target && target->mark ? target->mark(stored->tag) : async_waker(target, stored->tag);
}

/* Likewise, async__waker_clear(). */
static ASYNC__INLINE_ON_BOARDS void async__waker_clear_in_line(async_waker_t *stored) {
    const async_wake_target_t *target = stored->target;
    stored->target = NULL;
    if (target && target->drop) target->drop(target->data, stored->tag);
}

/* After the unlock: the second half of a wake. */
static ASYNC__INLINE_ON_BOARDS void async__wake_after(async_waker_t after) {
#if ASYNC__BOARD
    async_waker_wake((async_waker_t){after.target, after.tag}); /* a plain copy calls memcpy */
#else
    if (ASYNC__UNLIKELY(after.target)) async_waker_wake(after);
#endif
}

/* A waiter's `place_`. Any other value is the address of the async__wakes_t that holds it, which
 * counts as woken. CLAIMED lasts while one side takes it out of there. */
enum { ASYNC__WAITER_IDLE, ASYNC__WAITER_QUEUED, ASYNC__WAITER_WOKEN, ASYNC__WAITER_CLAIMED };

/* The wakes of one locked section, on the stack. Zero it, add under the lock, flush after it. Once
 * one wake has a second half, later waiters move here whole, where their owners can still leave. */
typedef struct async__wakes_t {
    async_waker_t after;
    async__list_t overflow;
    async__lock_t lock;
    bool overflowed;
#if ASYNC__BOARD
    void (*yield)(void); /* a kernel's, if one is owed */
#endif
} async__wakes_t;

ASYNC__API void async__wakes_overflow(async__wakes_t *wakes, async_waiter_t *waiter);
ASYNC__API void async__wakes_flush_overflow(async__wakes_t *wakes);
ASYNC__API void async__waiter_reclaim(async_waiter_t *waiter);

static inline async_waiter_t *async__waiter_first(const async__list_t *waiters) {
    return waiters->first ? ASYNC_CONTAINER_OF(waiters->first, async_waiter_t, link_) : NULL;
}

static inline bool async__waiter_is_queued(const async_waiter_t *waiter) {
    return async__load(&waiter->place_, RELAXED) == ASYNC__WAITER_QUEUED;
}

static inline bool async__waiter_is_idle(const async_waiter_t *waiter) {
    return async__load(&waiter->place_, RELAXED) == ASYNC__WAITER_IDLE;
}

/* Under the lock: appends an idle waiter or keeps a queued one's place, and swaps in `*waker`. */
static inline void async__waiter_enqueue(async__list_t *waiters, async_waiter_t *waiter,
                                         async_waker_t *waker) {
    ASYNC__ASSERT(async__waiter_is_idle(waiter) || async__waiter_is_queued(waiter));
    async__waker_swap(&waiter->waker_, waker);
    if (async__waiter_is_queued(waiter)) return;
    async__store(&waiter->place_, ASYNC__WAITER_QUEUED, RELAXED);
    async__list_push(waiters, &waiter->link_);
}

/* Under the lock: appends a waiter, which need not be initialised, with a plain waker. */
static ASYNC__INLINE void async__waiter_start(async__list_t *waiters, async_waiter_t *waiter,
                                              const async_waker_t *waker) {
    ASYNC__ASSERT(async__waker_is_plain(waker));
    waiter->waker_.target = waker->target;
    waiter->waker_.tag = waker->tag;
    async__store(&waiter->place_, ASYNC__WAITER_QUEUED, RELAXED);
    async__list_push(waiters, &waiter->link_);
}

/* Under the lock: whether the waiter has been woken, and neither a list nor a waker is left. */
static inline bool async__waiter_is_woken(const async_waiter_t *waiter) {
    return async__load(&waiter->place_, ACQUIRE) == ASYNC__WAITER_WOKEN;
}

/* Under the lock: if the waiter has been woken, makes it idle and returns true. */
static inline bool async__waiter_take_wake(async_waiter_t *waiter) {
    uintptr_t place = async__load(&waiter->place_, ACQUIRE);
    if (place <= ASYNC__WAITER_QUEUED) return false;
    if (ASYNC__UNLIKELY(place != ASYNC__WAITER_WOKEN)) async__waiter_reclaim(waiter);
    async__store(&waiter->place_, ASYNC__WAITER_IDLE, RELAXED);
    return true;
}

/* Under the lock: makes the waiter idle, wherever it is. Returns whether it had been woken. */
static inline bool async__waiter_leave(async__list_t *waiters, async_waiter_t *waiter) {
    if (!async__waiter_is_queued(waiter)) return async__waiter_take_wake(waiter);
    async__list_remove(waiters, &waiter->link_);
    async__store(&waiter->place_, ASYNC__WAITER_IDLE, RELAXED);
    return false;
}

/* Under the lock: dequeues and marks one waiter. Pass the result to async__wake_after(). */
ASYNC__MUST_USE static ASYNC__INLINE async_waker_t async__waiter_wake(async__list_t *waiters,
                                                                      async_waiter_t *waiter) {
    ASYNC__ASSERT(async__waiter_is_queued(waiter));
    async__list_remove(waiters, &waiter->link_);
    async__store(&waiter->place_, ASYNC__WAITER_WOKEN, RELAXED);
    return async__waker_mark(&waiter->waker_);
}

/* Under the lock: the same for the waiter that has waited longest, if there is one. */
ASYNC__MUST_USE static inline __attribute__((always_inline)) async_waker_t
async__waiter_wake_first(async__list_t *waiters) {
    async_waiter_t *first = async__waiter_first(waiters);
    return first ? async__waiter_wake(waiters, first) : async_waker_noop();
}

/* Under the lock: wakes one waiter, where a section may wake several. */
static inline void async__wakes_add(async__wakes_t *wakes, async__list_t *waiters,
                                    async_waiter_t *waiter) {
    if (ASYNC__LIKELY(!wakes->after.target)) {
        wakes->after = async__waiter_wake(waiters, waiter);
        return;
    }
    ASYNC__ASSERT(async__waiter_is_queued(waiter));
    async__list_remove(waiters, &waiter->link_);
    async__wakes_overflow(wakes, waiter);
}

static inline void async__wakes_add_all(async__wakes_t *wakes, async__list_t *waiters) {
    while (waiters->first) async__wakes_add(wakes, waiters, async__waiter_first(waiters));
}

/* After the unlock. */
static inline void async__wakes_flush(async__wakes_t *wakes) {
    async__wake_after(wakes->after);
    if (ASYNC__UNLIKELY(wakes->overflowed)) async__wakes_flush_overflow(wakes);
    ASYNC__ASSERT(!wakes->overflow.first);
}

/* The ways into and out of a locked section. Each is always inlined, and so costs nothing. */
#define ASYNC__SECTION static inline __attribute__((always_inline))

/* Begins a poll that may wait. Returns the spare waker. */
ASYNC__MUST_USE ASYNC__SECTION async_waker_t async__clone_and_lock(async__lock_t *lock,
                                                                   async_waker_t waker) {
    async_waker_t spare = async_waker_clone(waker);
    async__lock(lock);
    return spare;
}

/* Unlocks, and gives up a spare waker or one that was taken under the lock. */
ASYNC__SECTION void async__unlock_and_drop(async__lock_t *lock, const async_waker_t *spare) {
    async__unlock(lock);
    async_waker_drop(async_waker(spare->target, spare->tag)); /* smaller on a board than a copy */
}

/* Unlocks, and runs the second half of the one wake that was marked under the lock. */
ASYNC__SECTION void async__unlock_and_wake(async__lock_t *lock, async_waker_t after) {
    async__unlock(lock);
    if (!ASYNC__BOARD || after.target) async__wake_after(after);
}

/* The same for several wakes. */
ASYNC__SECTION void async__unlock_and_flush(async__lock_t *lock, async__wakes_t *wakes) {
    async__unlock(lock);
    async__wakes_flush(wakes);
}

/* Ends a poll, and unlocks. If it is `done` it is Ready, and its waiter is left with no waker.
 * Otherwise it is Pending, and its waiter is in `waiters` with this poll's waker. */
ASYNC__SECTION async_poll_t async__end_poll(async__lock_t *lock, bool done, async__list_t *waiters,
                                            async_waiter_t *waiter, async_waker_t *spare) {
    ASYNC__ASSERT(!done || async__waiter_is_idle(waiter));
    if (!done) async__waiter_enqueue(waiters, waiter, spare);
    async__unlock_and_drop(lock, spare);
    if (!done) return ASYNC_PENDING;
    async__waker_clear(&waiter->waker_);
    return ASYNC_READY;
}

/* Begins a drop. Returns whether the waiter had been woken, and so has a turn to hand on. */
ASYNC__SECTION bool async__lock_and_leave(async__lock_t *lock, async__list_t *waiters,
                                          async_waiter_t *waiter) {
    async__lock(lock);
    return async__waiter_leave(waiters, waiter);
}

/* Ends a drop: unlocks, finishes waking whoever was handed the turn, and gives up the waker. */
ASYNC__SECTION void async__end_drop(async__lock_t *lock, async_waiter_t *waiter,
                                    async_waker_t next) {
    ASYNC__ASSERT(async__waiter_is_idle(waiter));
    async__unlock_and_wake(lock, next);
    async__waker_clear(&waiter->waker_);
}

/* The whole drop of a waiter that has no turn to hand on. Returns whether it had been woken. */
ASYNC__SECTION bool async__drop_waiter(async__lock_t *lock, async__list_t *waiters,
                                       async_waiter_t *waiter) {
    bool woken = async__lock_and_leave(lock, waiters, waiter);
    async__unlock(lock);
    async__waker_clear(&waiter->waker_);
    return woken;
}

ASYNC__END_DECLS

#endif
