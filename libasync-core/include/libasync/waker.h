/* SPDX-License-Identifier: MIT */
/** @file
 * Wakers: how a pending future asks to be polled again.
 *
 *     static void on_wake(void *data, uintptr_t tag) { ... }
 *     static const async_wake_target_t target = {.wake = on_wake, .data = &state};
 *     async_waker_t waker = async_waker(&target, 7);
 *
 * A task's waker is not counted: it is valid until the future that was given it is Ready or
 * dropped. To wake from another thread or an interrupt, keep it in an async_waker_slot_t or an
 * async_wait_list_t, where unregistering waits out a wake in flight.
 *
 * Every call here may be made from any thread or interrupt handler, if the target's hooks may.
 */
#ifndef LIBASYNC_WAKER_H
#define LIBASYNC_WAKER_H

#include <libasync/base.h>

ASYNC__BEGIN_DECLS

/** What a waker does. */
typedef struct async_wake_target_t async_wake_target_t;

/** Two words, passed by value. A zeroed waker does nothing. */
typedef struct async_waker_t {
    const async_wake_target_t *target; /**< What to call, or NULL. */
    uintptr_t tag;                     /**< Passed to each of the target's hooks. */
} async_waker_t;

/** The hooks behind a waker. It must outlive its wakers, and any wake of them in flight. */
struct async_wake_target_t {
    /** Wakes. Never called under a lock of the library's. */
    void (*wake)(void *data, uintptr_t tag);
    /** For a counted waker: adds a reference. Never called under a lock. */
    void (*clone)(void *data, uintptr_t tag);
    /** For a counted waker: removes a reference. Never called under a lock. */
    void (*drop)(void *data, uintptr_t tag);
    /** Passed to the three hooks above. */
    void *data;
    /**
     * For executors, in place of the members above. It runs under the lock of whatever is waking,
     * which keeps the woken task alive, so it may only mark and enqueue. The waker that it returns,
     * usually the no-op, is woken after the unlock: that is the place to unpark. Only the library
     * and other marks call it, and on a board always in the critical section.
     */
    async_waker_t (*mark)(uintptr_t tag);
};

/** A waker that calls `target` with `tag`. If it is counted, it takes over one reference. */
static inline async_waker_t async_waker(const async_wake_target_t *target, uintptr_t tag) {
    async_waker_t waker = {target, tag};
    return waker;
}

/** The waker that does nothing. */
static inline async_waker_t async_waker_noop(void) { return async_waker(NULL, 0); }

/** Whether waking `waker` does nothing. */
static inline bool async_waker_is_noop(async_waker_t waker) { return waker.target == NULL; }

/** Whether `a` and `b` wake the same thing. */
static inline bool async_waker_will_wake(async_waker_t a, async_waker_t b) {
    return a.target == b.target && a.tag == b.tag;
}

/** A copy to keep, which must end in async_waker_wake() or async_waker_drop(). */
static inline async_waker_t async_waker_clone(async_waker_t waker) {
    if (waker.target && waker.target->clone) waker.target->clone(waker.target->data, waker.tag);
    return waker;
}

/** Gives up a clone without waking. */
static inline void async_waker_drop(async_waker_t waker) {
    if (waker.target && waker.target->drop) waker.target->drop(waker.target->data, waker.tag);
}

/** Wakes, and gives up the clone. */
ASYNC__API void async_waker_wake(async_waker_t waker);

/** Wakes, and leaves the waker usable. */
ASYNC__API void async_waker_wake_by_ref(async_waker_t waker);

ASYNC__END_DECLS

#endif
