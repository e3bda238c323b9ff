/* SPDX-License-Identifier: MIT */
/** @file
 * Notifications: waking one task, or all that wait, with no data.
 *
 *     while (!ring_has_data(&ring)) AWAIT(self->wait, async_notify_wait(&data_came));
 *
 *     void uart_interrupt(void) { ring_push(&ring, UART->DATA); async_notify_one(&data_came); }
 *
 * Every call may be made from any thread or interrupt handler.
 */
#ifndef LIBASYNC_NOTIFY_H
#define LIBASYNC_NOTIFY_H

#include <libasync/future.h>
#include <libasync/wait.h>

ASYNC__BEGIN_DECLS

/**
 * Valid when zeroed. It stays put from its first use. It is free again when the futures on it are
 * Ready, even if the call that woke them has not returned.
 */
typedef struct async_notify_t {
    async__lock_t lock_;
    bool permit_;
    async__list_t waiters_;
    ASYNC__SPARE(2)
} async_notify_t;

/** See async_notify_wait(). */
typedef struct async_notify_wait_t {
    ASYNC_FUTURE_VOID;
    async_notify_t *notify_;
    async_waiter_t waiter_;
    bool permit_;
} async_notify_wait_t;

/**
 * Takes the stored permit, or else waits in FIFO order from its first poll. Dropped: passes on an
 * async_notify_one() that had chosen it.
 */
ASYNC__API ASYNC__MUST_USE async_notify_wait_t async_notify_wait(async_notify_t *notify);

/**
 * Makes a new `wait` start waiting before its first poll. Call it before checking a condition that
 * another thread announces with async_notify_all(). The future must then stay put until it has been
 * awaited or dropped. One that has started or finished is left alone.
 */
ASYNC__API void async_notify_listen(async_notify_wait_t *wait);

/** Wakes the first waiter. With none it stores a permit for the next; permits do not add up. */
ASYNC__API void async_notify_one(async_notify_t *notify);

/** Wakes all that wait now. It stores no permit, and leaves a stored one alone. */
ASYNC__API void async_notify_all(async_notify_t *notify);

/** @cond PRIVATE */
ASYNC__EXPORTED extern const async_future_ops_t async__ops_async_notify_wait_t;

#if ASYNC__INLINE_FORM || defined(ASYNC__NOTIFY_HOME)
ASYNC__CONSTRUCTOR(ASYNC__NOTIFY_HOME)
async_notify_wait_t async_notify_wait(async_notify_t *notify) {
    return ASYNC_NEW(async_notify_wait_t, .notify_ = notify, .waiter_ = ASYNC__WAITER_INIT,
                     .permit_ = false);
}
#endif
/** @endcond */

ASYNC__END_DECLS

#endif
