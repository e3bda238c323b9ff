/* SPDX-License-Identifier: MIT */
/* Cancel tokens.
 *
 * Any token may be freed while the rest of its tree lives on, so no one lock can guard a tree. Each
 * token's lock guards its flag, its waiters and its list of children; `parent_` changes only under
 * both the child's lock and the parent's. Closing takes both, so whoever holds a token's lock knows
 * that its parent and its children stay alive.
 *
 * Locks are waited for downwards only. Closing, which must go up, tries and backs off.
 *
 * A cancel holds the locks of the whole path from where it began. That path is its stack, and it
 * means that a token found unlocked and cancelled has only cancelled descendants.
 */
#include <libasync/cancel.h>
#include <libasync/internal/wake.h>

static async_token_t *token_of(async__link_t *sibling) {
    return sibling ? ASYNC_CONTAINER_OF(sibling, async_token_t, sibling_) : NULL;
}

static bool flag_is_set(const async_token_t *token) {
    return async__load(&token->cancelled_, ACQUIRE);
}

void async_token_init(async_token_t *token, async_token_t *parent) {
    if (token == parent) ASYNC_PANIC("a token cannot be its own parent: pass NULL for a root");
    *token = (async_token_t){.parent_ = parent};
    if (!parent) return;
    async__lock(&parent->lock_);
    async__store(&token->cancelled_, flag_is_set(parent), RELAXED);
    async__list_push(&parent->children_, &token->sibling_);
    async__unlock(&parent->lock_);
}

/* Locks `token`, and then its parent, if any, which it returns. */
static async_token_t *lock_with_parent(async_token_t *token) {
    for (unsigned attempt = 0;; attempt++) {
        async__lock(&token->lock_);
        async_token_t *parent = token->parent_;
        if (!parent || async__try_lock_nested(&parent->lock_)) return parent;
        async__unlock(&token->lock_);
        async__backoff(attempt);
    }
}

/* Under the locks of `token` and of its parent, old and new. */
static void reparent(async_token_t *token, async_token_t *parent) {
    if (token->parent_) async__list_remove(&token->parent_->children_, &token->sibling_);
    if (parent) async__list_push(&parent->children_, &token->sibling_);
    token->parent_ = parent;
}

void async_token_close(async_token_t *token) {
    async_token_t *parent = lock_with_parent(token);
    for (async_token_t *child; (child = token_of(token->children_.first));) {
        async__lock(&child->lock_);
        reparent(child, parent);
        async__unlock(&child->lock_);
    }
    reparent(token, NULL);
    if (parent) async__unlock(&parent->lock_);
    async__unlock(&token->lock_);
}

/* Locks `token`, and cancels it alone. Returns false if it was cancelled already. */
static bool enter(async_token_t *token, async__wakes_t *wakes) {
    async__lock(&token->lock_);
    if (flag_is_set(token)) return false;
    async__store(&token->cancelled_, true, RELEASE);
    async__wakes_add_all(wakes, &token->waiters_);
    return true;
}

/* Under the lock of `top`. `next` is the child of `at` to visit, or NULL when it has no more. */
static void cancel_descendants(async_token_t *top, async__wakes_t *wakes) {
    async_token_t *at = top;
    async_token_t *next = token_of(top->children_.first);
    while (next || at != top) {
        if (next) {
            at = next;
            next = enter(at, wakes) ? token_of(at->children_.first) : NULL;
        } else {
            async_token_t *done = at;
            next = token_of(done->sibling_.next);
            at = done->parent_;
            async__unlock(&done->lock_);
        }
    }
}

bool async_token_cancel(async_token_t *token) {
    async__wakes_t wakes = {0};
    bool first = enter(token, &wakes);
    if (first) cancel_descendants(token, &wakes);
    async__unlock_and_flush(&token->lock_, &wakes);
    return first;
}

bool async_token_is_cancelled(async_token_t *token) {
    if (!token || !flag_is_set(token)) return false;
    async__lock_barrier(&token->lock_);
    return true;
}

/* A wait's step. */
enum { WAIT_NEW, WAIT_QUEUED, WAIT_YIELDED };

/* Arranges a wake, unless the token is cancelled. `registered_` is the owner's own note of the
 * stored waker, which spares the many tasks under one token from taking its lock at every poll. */
static bool watch(async_token_wait_t *self, async_context_t *cx) {
    async_token_t *token = self->token_;
    if (!token) return true;
    if (async_token_is_cancelled(token)) return false;
    if (self->future.step == WAIT_QUEUED && async_waker_will_wake(self->registered_, cx->waker))
        return true;
    self->future.step = WAIT_QUEUED;
    self->registered_ = cx->waker;

    async_waker_t spare = async__clone_and_lock(&token->lock_, cx->waker);
    bool live = !flag_is_set(token);
    if (live) async__waiter_enqueue(&token->waiters_, &self->waiter_, &spare);
    async__unlock_and_drop(&token->lock_, &spare);
    return live;
}

static void unwatch(async_token_wait_t *self) {
    if (self->future.step != WAIT_QUEUED) return;
    self->future.step = WAIT_YIELDED;
    async__drop_waiter(&self->token_->lock_, &self->token_->waiters_, &self->waiter_);
}

/* A token that is cancelled from the start spends a unit, so that a loop over it yields. The budget
 * holds back nothing else, and this only once: a busy sibling cannot hide a cancellation. */
static bool must_yield(async_token_wait_t *self, async_context_t *cx) {
    if (self->future.step != WAIT_NEW) return false;
    self->future.step = WAIT_YIELDED;
    return !async_context_spend(cx);
}

static async_poll_t wait_poll(async_token_wait_t *self, async_context_t *cx) {
    if (watch(self, cx) || must_yield(self, cx)) return ASYNC_PENDING;
    unwatch(self);
    return ASYNC_READY;
}

static async_poll_t wait_drop(async_token_wait_t *self, async_context_t *cx) {
    (void)cx;
    unwatch(self);
    return ASYNC_READY;
}

ASYNC_LEAF(async_token_wait_t, wait_poll, wait_drop);

async_token_wait_t async_token_wait(async_token_t *token) {
    return ASYNC_NEW(async_token_wait_t, .token_ = token);
}

static async_poll_t with_drop(async_with_token_t *self, async_context_t *cx) {
    unwatch(&self->wait_);
    if (async_future_drop(&self->child_.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    return async_future_finish(&self->future, self->child_.error);
}

/* A cancelled token stays so, and thus a child that is being dropped is never polled again. */
static async_poll_t with_poll(async_with_token_t *self, async_context_t *cx) {
    if (async_token_is_cancelled(self->wait_.token_))
        return must_yield(&self->wait_, cx) ? ASYNC_PENDING : with_drop(self, cx);
    if (async_future_poll(&self->child_.future, cx) == ASYNC_PENDING && watch(&self->wait_, cx))
        return ASYNC_PENDING;
    return with_drop(self, cx);
}

ASYNC_WRAPPER(async_with_token_t, with_poll, with_drop, child_.child_);

static const char token_key = 0;

async_with_token_t async_with_token(async_token_t *token, async_future_t *child) {
    return ASYNC_NEW(async_with_token_t, .child_ = async_bind(&token_key, token, child),
                     .wait_ = async_token_wait(token));
}

async_token_t *async_context_token(const async_context_t *cx) {
    return async_context_lookup(cx, &token_key);
}
