/* SPDX-License-Identifier: MIT */
/* Notifications. The permit of an async_notify_one() is in the notify, or in the future that it
 * chose, until a poll uses it up or a drop offers it again. The notify's lock guards both places.
 */
#define ASYNC__NOTIFY_HOME ASYNC__HERE
#include <libasync/internal/wake.h>
#include <libasync/notify.h>

/* A future's step. NOTIFIED is out of the queue, and has yet to report it. */
enum { WAIT_NEW, WAIT_QUEUED, WAIT_NOTIFIED };

#if ASYNC__BOARD
/* Under the lock. The permit is the last that it touches of the future, or of the notify, so a poll
 * that finds the permit need not take the lock. */
static ASYNC__INLINE_ON_BOARDS async_waker_t offer_permit(async_notify_t *notify) {
    async_waiter_t *waiter = async__waiter_first(&notify->waiters_);
    if (!waiter) {
        notify->permit_ = true;
        return async_waker_noop();
    }
    ASYNC__ASSERT(!notify->permit_);
    async__list_remove_first(&notify->waiters_);
    async__store(&waiter->place_, ASYNC__WAITER_WOKEN, RELAXED);
    async_waker_t after = async__waker_mark_in_line(&waiter->waker_);
    async__store(&ASYNC_CONTAINER_OF(waiter, async_notify_wait_t, waiter_)->permit_, true, RELEASE);
    return after;
}
#else
/* Under the lock. */
static async_waker_t offer_permit(async_notify_t *notify) {
    async_waiter_t *waiter = async__waiter_first(&notify->waiters_);
    if (!waiter) {
        notify->permit_ = true;
        return async_waker_noop();
    }
    ASYNC__ASSERT(!notify->permit_);
    ASYNC_CONTAINER_OF(waiter, async_notify_wait_t, waiter_)->permit_ = true;
    return async__waiter_wake(&notify->waiters_, waiter);
}
#endif

void async_notify_one(async_notify_t *notify) {
#if ASYNC__BOARD
    async__lock_t section; /* any lock will do, and the notify may be gone before the unlock */
    async__lock_t *lock = &section;
#else
    async__lock_t *lock = &notify->lock_;
#endif
    async__lock(lock);
    async_waker_t after = offer_permit(notify);
    async__unlock_and_wake(lock, after);
}

void async_notify_all(async_notify_t *notify) {
    async__wakes_t wakes = {0};
    async__lock(&notify->lock_);
    async__wakes_add_all(&wakes, &notify->waiters_);
    async__unlock_and_flush(&notify->lock_, &wakes);
}

/* Under the lock: whether the future has been notified. */
static bool take_notification(async_notify_wait_t *self) {
    if (self->future.step == WAIT_QUEUED) return async__waiter_take_wake(&self->waiter_);
    self->permit_ = self->notify_->permit_;
    self->notify_->permit_ = false;
    return self->permit_;
}

static void advance(async_notify_wait_t *self, async_waker_t waker) {
    async_notify_t *notify = self->notify_;
    async_waker_t spare = async__clone_and_lock(&notify->lock_, waker);
    bool notified = take_notification(self);
    self->future.step = notified ? WAIT_NOTIFIED : WAIT_QUEUED;
    async__end_poll(&notify->lock_, notified, &notify->waiters_, &self->waiter_, &spare);
}

void async_notify_listen(async_notify_wait_t *wait) {
    if (!wait->future.ops) async__future_misused(&wait->future);
    if (wait->future.step == WAIT_NEW) advance(wait, async_waker_noop());
}

/* The budget delays only the report, so that no async_notify_all() is missed for want of it. */
static ASYNC__NOINLINE_ON_BOARDS async_poll_t poll_locked(async_notify_wait_t *self,
                                                          async_context_t *cx) {
    if (self->future.step != WAIT_NOTIFIED) advance(self, cx->waker);
    return self->future.step == WAIT_NOTIFIED && async_context_spend(cx) ? ASYNC_READY
                                                                         : ASYNC_PENDING;
}

static async_poll_t wait_poll(async_notify_wait_t *self, async_context_t *cx) {
#if ASYNC__BOARD
    if (async__load(&self->permit_, ACQUIRE) && cx->budget > 0) {
        async__context_charge(cx);
        return ASYNC_READY;
    }
#endif
    return poll_locked(self, cx);
}

static async_poll_t wait_drop(async_notify_wait_t *self, async_context_t *cx) {
    async_notify_t *notify = self->notify_;
    (void)cx;
    if (self->future.step == WAIT_NEW) return ASYNC_READY;
    async__lock_and_leave(&notify->lock_, &notify->waiters_, &self->waiter_);
    async_waker_t after = self->permit_ ? offer_permit(notify) : async_waker_noop();
    async__end_drop(&notify->lock_, &self->waiter_, after);
    return ASYNC_READY;
}

ASYNC__EXPORTED_LEAF(async_notify_wait_t, wait_poll, wait_drop);
