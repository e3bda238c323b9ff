/* SPDX-License-Identifier: MIT */
#define ASYNC__ADAPTERS_HOME ASYNC__HERE
#include <libasync/adapters.h>

/* async_future_poll() or async_future_drop(), for wrappers that treat both alike. */
typedef async_poll_t advance_t(async_future_t *future, async_context_t *cx);

/* The step keeps the code, since `error` must read as in progress until the poll. */
static async_poll_t ready_poll(async_ready_t *self, async_context_t *cx) {
    (void)cx;
    return async_future_finish(&self->future, -(int)self->future.step);
}

ASYNC_LEAF(async_ready_t, ready_poll, async_no_drop);

async_ready_t async_ready(int error) {
    async_ready_t ready = ASYNC_NEW(async_ready_t);
    ready.future.step = 0U - (uint32_t)async__final_error(error);
    return ready;
}

async_future_t async__ready_header(int error) { return async_ready(error).future; }

static async_poll_t pending_poll(async_pending_t *self, async_context_t *cx) {
    (void)self;
    (void)cx;
    return ASYNC_PENDING;
}

ASYNC_LEAF(async_pending_t, pending_poll, async_no_drop);

async_pending_t async_pending(void) { return ASYNC_NEW(async_pending_t); }

static async_poll_t yield_poll(async_yield_t *self, async_context_t *cx) {
    if (self->future.step++ > 0) return ASYNC_READY;
    async_waker_wake_by_ref(cx->waker);
    return ASYNC_PENDING;
}

ASYNC__EXPORTED_LEAF(async_yield_t, yield_poll, async_no_drop);

static async_poll_t poll_fn_poll(async_poll_fn_t *self, async_context_t *cx) {
    int error = self->poll_(self->data_, cx);
    return error == ASYNC_EINPROGRESS ? ASYNC_PENDING : async_future_finish(&self->future, error);
}

static async_poll_t poll_fn_drop(async_poll_fn_t *self, async_context_t *cx) {
    (void)cx;
    if (self->drop_) self->drop_(self->data_);
    return ASYNC_READY;
}

ASYNC_LEAF(async_poll_fn_t, poll_fn_poll, poll_fn_drop);

async_poll_fn_t async_poll_fn(async_poll_callback_t *poll, void (*drop)(void *data), void *data) {
    return ASYNC_NEW(async_poll_fn_t, .poll_ = poll, .drop_ = drop, .data_ = data);
}

static async_poll_t map_advance(async_map_t *self, advance_t *advance, async_context_t *cx) {
    if (advance(self->child_, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    int error = self->child_->error;
    return async_future_finish(&self->future,
                               error ? error : self->map_(self->child_, self->data_));
}

static async_poll_t map_poll(async_map_t *self, async_context_t *cx) {
    return map_advance(self, async_future_poll, cx);
}

static async_poll_t map_drop(async_map_t *self, async_context_t *cx) {
    return map_advance(self, async_future_drop, cx);
}

ASYNC_WRAPPER(async_map_t, map_poll, map_drop, child_);

async_map_t async_map(async_future_t *child, async_map_callback_t *map, void *data) {
    return ASYNC_NEW(async_map_t, .child_ = child, .map_ = map, .data_ = data);
}

/* `then_` is cleared once it has been called. */
static async_poll_t and_then_poll(async_and_then_t *self, async_context_t *cx) {
    while (async_future_poll(self->child_, cx) == ASYNC_READY) {
        if (self->child_->error || !self->then_)
            return async_future_finish(&self->future, self->child_->error);
        self->child_ = self->then_(self->child_, self->data_);
        self->then_ = NULL;
        if (!self->child_) return ASYNC_READY;
    }
    return ASYNC_PENDING;
}

static async_poll_t and_then_drop(async_and_then_t *self, async_context_t *cx) {
    if (async_future_drop(self->child_, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    int error = self->child_->error;
    return async_future_finish(&self->future, !error && self->then_ ? ASYNC_ECANCELED : error);
}

ASYNC_WRAPPER(async_and_then_t, and_then_poll, and_then_drop, child_);

async_and_then_t async_and_then(async_future_t *first, async_then_callback_t *then, void *data) {
    return ASYNC_NEW(async_and_then_t, .child_ = first, .then_ = then, .data_ = data);
}

static async_poll_t shield_poll(async_shield_t *self, async_context_t *cx) {
    if (async_future_poll(self->child_, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    return async_future_finish(&self->future, self->child_->error);
}

/* A drop is always allowed, so a child that cannot be polled is passed the drop instead. */
static async_poll_t shield_drop(async_shield_t *self, async_context_t *cx) {
    if (self->child_->ops && !async_future_is_done(self->child_)) return shield_poll(self, cx);
    (void)async_future_drop(self->child_, cx);
    return async_future_finish(&self->future, self->child_->error);
}

ASYNC_WRAPPER(async_shield_t, shield_poll, shield_drop, child_);

async_shield_t async_shield(async_future_t *child) {
    return ASYNC_NEW(async_shield_t, .child_ = child);
}

static async_poll_t bind_advance(async_bind_t *self, advance_t *advance, async_context_t *cx) {
    const async__binding_t *outer = cx->locals_;
    /* A child that runs on another thread may be reading the chain, which rarely changes. */
    if (self->binding_.outer != outer) self->binding_.outer = outer;
    cx->locals_ = &self->binding_;
    async_poll_t poll = advance(self->child_, cx);
    cx->locals_ = outer;
    if (poll == ASYNC_READY) self->error = self->child_->error;
    return poll;
}

static async_poll_t bind_poll(async_bind_t *self, async_context_t *cx) {
    return bind_advance(self, async_future_poll, cx);
}

static async_poll_t bind_drop(async_bind_t *self, async_context_t *cx) {
    return bind_advance(self, async_future_drop, cx);
}

ASYNC_WRAPPER(async_bind_t, bind_poll, bind_drop, child_);

async_bind_t async_bind(const void *key, void *value, async_future_t *child) {
    return ASYNC_NEW(async_bind_t, .child_ = child, .binding_ = {.key = key, .value = value});
}

void *async_context_lookup(const async_context_t *cx, const void *key) {
    for (const async__binding_t *binding = cx->locals_; binding; binding = binding->outer)
        if (binding->key == key) return binding->value;
    return NULL;
}
