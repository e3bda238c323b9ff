/* SPDX-License-Identifier: MIT */
#define ASYNC__SEMAPHORE_HOME ASYNC__HERE
#include "permits.h"

/* What a zeroed semaphore holds. */
#define BASE 0

void async_semaphore_init(async_semaphore_t *semaphore, size_t permits) {
    *semaphore = (async_semaphore_t)ASYNC_SEMAPHORE_INIT(permits);
}

int async_semaphore_try_acquire(async_semaphore_t *semaphore, size_t count) {
    return permits_try_acquire(semaphore, BASE, count) ? 0 : ASYNC_EAGAIN;
}

int async_semaphore_release(async_semaphore_t *semaphore, size_t count) {
    return permits_release(semaphore, BASE, count) ? 0 : ASYNC_EINVAL;
}

size_t async_semaphore_available(async_semaphore_t *semaphore) {
    async__lock(&semaphore->lock_);
    size_t available = permits_available(semaphore, BASE);
    async__unlock(&semaphore->lock_);
    return available;
}

static async_poll_t acquire_poll(async_semaphore_acquire_t *self, async_context_t *cx) {
    return permits_poll(&self->future, &self->request_, BASE, cx);
}

static async_poll_t acquire_drop(async_semaphore_acquire_t *self, async_context_t *cx) {
    (void)cx;
    return permits_drop(&self->future, &self->request_, BASE);
}

ASYNC__EXPORTED_LEAF(async_semaphore_acquire_t, acquire_poll, acquire_drop);
