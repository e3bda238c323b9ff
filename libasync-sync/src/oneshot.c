/* SPDX-License-Identifier: MIT */
/* Oneshots. `typed` is the user's struct: the value, and then the state, all under its lock.
 *
 *     OPEN --send--> SENT --receive--> TAKEN
 *       `---close--> CLOSED
 *
 * `awaited` is set from a receive's first Pending poll until it is Ready or dropped.
 */
#define ASYNC__ONESHOT_HOME ASYNC__HERE
#include "item.h"
#include <libasync/internal/wake.h>
#include <libasync/oneshot.h>

enum { OPEN, SENT, TAKEN, CLOSED };

/* A receive's `step`. */
enum { FRESH, WAITING };

static async__oneshot_t *lock_state(void *typed, size_t size) {
    async__oneshot_t *oneshot = after_item(typed, size, _Alignof(async__oneshot_t));
    async__lock(&oneshot->lock);
    return oneshot;
}

/* Returns whether it was open. */
static bool settle_and_unlock(async__oneshot_t *oneshot, uint8_t state) {
    bool open = oneshot->state == OPEN;
    if (open) oneshot->state = state;
    async_waker_t after = async__waker_mark(&oneshot->waker);
    async__unlock_and_wake(&oneshot->lock, after);
    return open;
}

int async__oneshot_send(void *typed, const void *value, size_t size) {
    async__oneshot_t *oneshot = lock_state(typed, size);
    if (oneshot->state == OPEN) copy_item(typed, value, size);
    return settle_and_unlock(oneshot, SENT) ? 0 : ASYNC_ECLOSED;
}

bool async__oneshot_close(async__oneshot_t *oneshot) {
    async__lock(&oneshot->lock);
    return settle_and_unlock(oneshot, CLOSED);
}

static int take(async__oneshot_t *oneshot, const void *typed, void *value, size_t size) {
    if (oneshot->awaited) return ASYNC_EBUSY;
    if (oneshot->state == OPEN) return ASYNC_EEMPTY;
    if (oneshot->state != SENT) return oneshot->state == TAKEN ? ASYNC_ECONSUMED : ASYNC_ECLOSED;
    copy_item(value, typed, size);
    oneshot->state = TAKEN;
    return 0;
}

int async__oneshot_try_receive(void *typed, void *value, size_t size) {
    async__oneshot_t *oneshot = lock_state(typed, size);
    int error = take(oneshot, typed, value, size);
    async__unlock(&oneshot->lock);
    return error;
}

static async_poll_t receive_poll(async_oneshot_receive_t *self, async_context_t *cx) {
    if (!async_context_spend(cx)) return ASYNC_PENDING;
    async_waker_t spare = async_waker_clone(cx->waker);
    async__oneshot_t *oneshot = lock_state(self->oneshot_, self->size_);
    if (self->future.step == WAITING) oneshot->awaited = false;
    int error = take(oneshot, self->oneshot_, self->value_, self->size_);
    if (error == ASYNC_EEMPTY) {
        self->future.step = WAITING;
        oneshot->awaited = true;
        async__waker_swap(&oneshot->waker, &spare);
    }
    async__unlock_and_drop(&oneshot->lock, &spare);
    return error == ASYNC_EEMPTY ? ASYNC_PENDING : async_future_finish(&self->future, error);
}

static async_poll_t receive_drop(async_oneshot_receive_t *self, async_context_t *cx) {
    (void)cx;
    if (self->future.step == FRESH) return ASYNC_READY;
    async__oneshot_t *oneshot = lock_state(self->oneshot_, self->size_);
    ASYNC__ASSERT(oneshot->awaited);
    oneshot->awaited = false;
    async_waker_t waker = async__waker_take(&oneshot->waker);
    async__unlock_and_drop(&oneshot->lock, &waker);
    return ASYNC_READY;
}

ASYNC__EXPORTED_LEAF(async_oneshot_receive_t, receive_poll, receive_drop);
