/* SPDX-License-Identifier: MIT */
/* The mutex.
 *
 *     FREE --1--> HELD --3--> CONTENDED      1 take()           3 take_or_contend()
 *          <--2--      <--4--                2 release()        4 hand_over()
 *
 * 1 and 2 are one compare-and-swap each. 3 and 4 happen under `lock_`, which guards the waiters.
 * With waiters the state is CONTENDED, and the mutex goes from one holder to the next without ever
 * being FREE. Only 2 frees it, outside `lock_`: it is the holder's last touch of the memory.
 */
#define ASYNC__MUTEX_HOME ASYNC__HERE
#include <libasync/internal/wake.h>
#include <libasync/mutex.h>

enum { FREE, HELD, CONTENDED };

/* A future's step. Its waiter is uninitialised until it has had to wait. */
enum { LOCK_NEW, LOCK_WAITING };

/* Changes the state if it is `from`, and returns what it was. */
static ASYNC__INLINE uintptr_t transition(async_mutex_t *mutex, uintptr_t from, uintptr_t to) {
    return async__compare_swap(&mutex->state_, from, to);
}

static inline bool take(async_mutex_t *mutex) { return transition(mutex, FREE, HELD) == FREE; }

/* Under the lock: takes the mutex, or makes sure that its holder will look for waiters. */
static bool take_or_contend(async_mutex_t *mutex) {
    while (transition(mutex, HELD, CONTENDED) == FREE)
        if (take(mutex)) return true;
    return false;
}

/* Returns false, with the mutex still the caller's, if every waiter has left. */
static bool hand_over(async_mutex_t *mutex) {
    async__lock(&mutex->lock_);
    async_waiter_t *next = async__waiter_first(&mutex->waiters_);
    ASYNC__ASSERT(async__load(&mutex->state_, RELAXED) == CONTENDED);
    async_waker_t after = next ? async__waiter_wake(&mutex->waiters_, next) : async_waker_noop();
    if (!mutex->waiters_.first) async__store(&mutex->state_, HELD, RELAXED);
    async__unlock_and_wake(&mutex->lock_, after);
    return next != NULL;
}

/* Stands apart so that the usual unlock has no registers to save. */
ASYNC__NOINLINE static void release_contended(async_mutex_t *mutex, uintptr_t state) {
    do {
        if (state == FREE) ASYNC_PANIC("the mutex is not locked: unlock only one copy of a guard");
    } while (!hand_over(mutex) && (state = transition(mutex, HELD, FREE)) != HELD);
}

static inline void release(async_mutex_t *mutex) {
    uintptr_t state = transition(mutex, HELD, FREE);
    if (ASYNC__UNLIKELY(state != HELD)) release_contended(mutex, state);
}

int async_mutex_try_lock(async_mutex_t *mutex, async_mutex_guard_t *guard) {
    if (!take(mutex)) return ASYNC_EAGAIN;
    guard->mutex_ = mutex;
    return 0;
}

void async_mutex_unlock(async_mutex_guard_t *guard) {
    async_mutex_t *mutex = guard->mutex_;
    if (!mutex) return;
    guard->mutex_ = NULL;
    release(mutex);
}

/* Only joining spends the budget: a waiter whose turn has come must not hold up the rest. */
ASYNC__NOINLINE static async_poll_t lock_wait(async_mutex_lock_t *self, async_context_t *cx) {
    async_mutex_t *mutex = self->mutex_;
    bool first = self->future.step == LOCK_NEW;
    if (first) {
        if (!async_context_spend(cx)) return ASYNC_PENDING;
        self->waiter_ = (async_waiter_t){0};
        self->future.step = LOCK_WAITING;
    }

    async_waker_t spare = async__clone_and_lock(&mutex->lock_, cx->waker);
    bool held = first ? take_or_contend(mutex) : async__waiter_take_wake(&self->waiter_);
    if (!held) async__waiter_enqueue(&mutex->waiters_, &self->waiter_, &spare);
    async__unlock_and_drop(&mutex->lock_, &spare);
    if (!held) return ASYNC_PENDING;
    self->out.mutex_ = mutex;
    return ASYNC_READY;
}

static async_poll_t lock_poll(async_mutex_lock_t *self, async_context_t *cx) {
    async_mutex_t *mutex = self->mutex_;
    if (ASYNC__UNLIKELY(self->future.step != LOCK_NEW || cx->budget == 0 || !take(mutex)))
        return lock_wait(self, cx);
    async__context_charge(cx);
    self->out.mutex_ = mutex;
    return ASYNC_READY;
}

static async_poll_t lock_drop(async_mutex_lock_t *self, async_context_t *cx) {
    async_mutex_t *mutex = self->mutex_;
    (void)cx;
    if (self->future.step == LOCK_NEW) return ASYNC_READY;
    bool held = async__lock_and_leave(&mutex->lock_, &mutex->waiters_, &self->waiter_);
    async__unlock(&mutex->lock_);
    if (held) release(mutex);
    async__waker_clear(&self->waiter_.waker_);
    return ASYNC_READY;
}

ASYNC__EXPORTED_LEAF(async_mutex_lock_t, lock_poll, lock_drop);
