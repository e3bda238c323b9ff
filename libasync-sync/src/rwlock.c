/* SPDX-License-Identifier: MIT */
/* The read-write lock: a semaphore from which a reader takes one share, and a writer all. */
#include "permits.h"
#include <libasync/rwlock.h>

#define ALL SIZE_MAX

static int try_lock(async_rwlock_t *rwlock, size_t count, async_rwlock_guard_t *guard) {
    if (!permits_try_acquire(&rwlock->shares_, ALL, count)) return ASYNC_EAGAIN;
    *guard = (async_rwlock_guard_t){&rwlock->shares_, count};
    return 0;
}

int async_rwlock_try_read(async_rwlock_t *rwlock, async_rwlock_guard_t *guard) {
    return try_lock(rwlock, 1, guard);
}

int async_rwlock_try_write(async_rwlock_t *rwlock, async_rwlock_guard_t *guard) {
    return try_lock(rwlock, ALL, guard);
}

void async_rwlock_unlock(async_rwlock_guard_t *guard) {
    async_rwlock_guard_t held = *guard;
    if (!held.shares_) return;
    *guard = (async_rwlock_guard_t){0};
    if (!permits_release(held.shares_, ALL, held.count_))
        ASYNC_PANIC("the read-write lock is not locked: unlock only one copy of a guard");
}

static async_poll_t lock_poll(async_future_t *future, async__permit_request_t *request,
                              async_rwlock_guard_t *guard, async_context_t *cx) {
    if (permits_poll(future, request, ALL, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    *guard = (async_rwlock_guard_t){request->semaphore, request->count};
    return ASYNC_READY;
}

static async_poll_t read_poll(async_rwlock_read_t *self, async_context_t *cx) {
    return lock_poll(&self->future, &self->request_, &self->out, cx);
}

static async_poll_t read_drop(async_rwlock_read_t *self, async_context_t *cx) {
    (void)cx;
    return permits_drop(&self->future, &self->request_, ALL);
}

ASYNC_LEAF(async_rwlock_read_t, read_poll, read_drop);

async_rwlock_read_t async_rwlock_read(async_rwlock_t *rwlock) {
    return ASYNC_NEW(async_rwlock_read_t, .out = {NULL, 0},
                     .request_ = {&rwlock->shares_, 1, ASYNC__WAITER_INIT});
}

static async_poll_t write_poll(async_rwlock_write_t *self, async_context_t *cx) {
    return lock_poll(&self->future, &self->request_, &self->out, cx);
}

static async_poll_t write_drop(async_rwlock_write_t *self, async_context_t *cx) {
    (void)cx;
    return permits_drop(&self->future, &self->request_, ALL);
}

ASYNC_LEAF(async_rwlock_write_t, write_poll, write_drop);

async_rwlock_write_t async_rwlock_write(async_rwlock_t *rwlock) {
    return ASYNC_NEW(async_rwlock_write_t, .out = {NULL, 0},
                     .request_ = {&rwlock->shares_, ALL, ASYNC__WAITER_INIT});
}
