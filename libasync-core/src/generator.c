/* SPDX-License-Identifier: MIT */
/* A request to a generator.
 *
 * What the body awaits outlives the request that started it, and perhaps that request's task. So it
 * must keep nothing of the task's. It is given a waker that points at the generator, which holds
 * the task's waker only while a request is pending. A wake with no request is not remembered,
 * because each request begins by polling the body.
 *
 * The lock guards `asked` and `waker`. The rest belongs to the request that set `asked`.
 */
#include "generator.h"
#include <libasync/adapters.h>
#include <libasync/generator.h>
#include <libasync/internal/wake.h>

enum { NEXT_NEW, NEXT_ASKING };

/* It runs under the lock of what the body awaits, which keeps the generator alive. */
static async_waker_t relay_mark(uintptr_t tag) {
    async__generator_t *generator = (async__generator_t *)tag;
    async__lock(&generator->lock);
    async_waker_t after = async__waker_mark(&generator->waker);
    async__unlock(&generator->lock);
    return after;
}

static const async_wake_target_t relay = {.mark = relay_mark};

/* Has wakes passed to `waker`, unless another request is pending. */
static bool ask(async_generator_next_t *self, async_waker_t waker) {
    async__generator_t *generator = self->generator_;
    async_waker_t spare = async__clone_and_lock(&generator->lock, waker);
    bool ours = self->future.step == NEXT_ASKING || !generator->asked;
    if (ours) {
        self->future.step = NEXT_ASKING;
        generator->asked = true;
        async__waker_swap(&generator->waker, &spare);
    }
    async__unlock_and_drop(&generator->lock, &spare);
    return ours;
}

static void leave(async__generator_t *generator) {
    async__lock(&generator->lock);
    generator->asked = false;
    async_waker_t spare = async__waker_take(&generator->waker);
    async__unlock_and_drop(&generator->lock, &spare);
}

/* Polls the body, and returns whether it emitted. */
static bool run(async_generator_next_t *self, async_context_t *cx) {
    async__generator_t *generator = self->generator_;
    async_waker_t waker = cx->waker;
    async__binding_t mark = {.key = &async__in_generator, .value = generator, .outer = cx->locals_};
    cx->waker = async_waker(&relay, (uintptr_t)generator);
    cx->locals_ = &mark;
    generator->item = self->item_;
    (void)async_future_poll(self->body_, cx);
    bool emitted = !generator->item;
    generator->item = NULL;
    cx->locals_ = mark.outer;
    cx->waker = waker;
    return emitted;
}

/* An answer is paid for afterwards, so that nested generators leave the innermost some budget. */
static async_poll_t next_poll(async_generator_next_t *self, async_context_t *cx) {
    if (cx->budget == 0) {
        async_waker_wake_by_ref(cx->waker);
        return ASYNC_PENDING;
    }
    int error = ASYNC_EBUSY;
    if (ask(self, cx->waker)) {
        self->out = !async_future_is_done(self->body_) && run(self, cx);
        if (!self->out && !async_future_is_done(self->body_)) return ASYNC_PENDING;
        error = self->out ? 0 : self->body_->error;
        leave(self->generator_);
    }
    if (cx->budget > 0) async__context_charge(cx);
    return async_future_finish(&self->future, error);
}

static async_poll_t next_drop(async_generator_next_t *self, async_context_t *cx) {
    (void)cx;
    if (self->future.step == NEXT_ASKING) leave(self->generator_);
    return ASYNC_READY;
}

ASYNC_WRAPPER(async_generator_next_t, next_poll, next_drop, body_);

async_generator_next_t async__generator_next(async_future_t *body, async__generator_t *generator,
                                             void *item) {
    return ASYNC_NEW(async_generator_next_t, .body_ = body, .generator_ = generator, .item_ = item);
}
