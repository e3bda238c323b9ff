/* SPDX-License-Identifier: MIT */
/** @file
 * Places to keep wakers, for writing primitives: a slot for one waiter and a list for many.
 *
 * Both are valid when zeroed and stay put from first use. Every call may be made from any thread,
 * and the waking calls from an interrupt handler too. Once a waiter has been told of its wake, or
 * has unregistered, the slot or list may be freed even if the waking call has not returned.
 */
#ifndef LIBASYNC_WAIT_H
#define LIBASYNC_WAIT_H

#include <libasync/waker.h>

ASYNC__BEGIN_DECLS

/** Room for one waker, and the memory of a wake that its owner has not seen yet. */
typedef struct async_waker_slot_t {
    async__lock_t lock_;
    bool woken_;
    async_waker_t waker_;
} async_waker_slot_t;

/**
 * Keeps a clone of `waker` in place of any earlier one, and returns false. If a wake has come since
 * the last call, it consumes that wake instead, keeps nothing, and returns true.
 */
ASYNC__API bool async_waker_slot_register(async_waker_slot_t *slot, async_waker_t waker);

/** Forgets the waker; call it when dropped. Returns true if that consumed an unseen wake. */
ASYNC__API bool async_waker_slot_remove(async_waker_slot_t *slot);

/** Records a wake and passes it to the registered waker. Returns whether there was one. */
ASYNC__API bool async_waker_slot_wake(async_waker_slot_t *slot);

/** Whether a waker other than the no-op is registered. */
ASYNC__API bool async_waker_slot_is_waiting(async_waker_slot_t *slot);

/** A future's place in a wait list. Valid when zeroed; it stays put while registered. */
typedef struct async_waiter_t {
    async__link_t link_;
    async_waker_t waker_;
    ASYNC__ATOMIC(uintptr_t) place_;
} async_waiter_t;

/** @cond PRIVATE */
/* Names every member, so that a constructor builds its future in place. */
/* clang-format off */
#define ASYNC__WAITER_INIT {{NULL, NULL}, {NULL, 0}, 0}
/* clang-format on */
/** @endcond */

/**
 * Any number of waiters, in FIFO order. A wake with nobody waiting is not remembered, so register
 * first and check the awaited condition afterwards.
 */
typedef struct async_wait_list_t {
    async__lock_t lock_;
    async__list_t waiters_;
    size_t length_;
} async_wait_list_t;

/**
 * Appends `waiter`, or refreshes its waker and keeps its place, and returns false. If it has been
 * woken since the last call, it stays out of the list and the call returns true.
 */
ASYNC__API bool async_wait_list_register(async_wait_list_t *list, async_waiter_t *waiter,
                                         async_waker_t waker);

/**
 * Takes `waiter` out, after which its memory is free; call it when dropped. Returns true if it had
 * been woken and had not seen that, in which case the caller should hand the turn on.
 */
ASYNC__API bool async_wait_list_remove(async_wait_list_t *list, async_waiter_t *waiter);

/** Whether `waiter`, which is used with no other list, is waiting in this one. */
ASYNC__API bool async_wait_list_contains(async_wait_list_t *list, const async_waiter_t *waiter);

/** Wakes the oldest waiter. Returns false if there is none. */
ASYNC__API bool async_wait_list_wake_one(async_wait_list_t *list);

/** Wakes all who wait now, and returns how many. */
ASYNC__API size_t async_wait_list_wake_all(async_wait_list_t *list);

/** How many are waiting. */
ASYNC__API size_t async_wait_list_length(async_wait_list_t *list);

ASYNC__END_DECLS

#endif
